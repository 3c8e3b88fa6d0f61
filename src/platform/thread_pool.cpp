#include "platform/thread_pool.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace millrace {

struct ThreadPool::State {
  static constexpr auto kIdleLifetime = std::chrono::seconds(15);

  void serve() {
    std::unique_lock lock(mutex);
    while (has_work.wait_for(lock, kIdleLifetime, [&] { return !queue.empty(); })) {
      std::function<void()> work = std::move(queue.front());
      queue.pop_front();
      lock.unlock();
      work();
      work = nullptr;
      lock.lock();
      if (--unfinished == 0) idle.notify_all();
    }
    --threads;
  }

  std::mutex mutex;
  std::condition_variable has_work;
  std::condition_variable idle;
  std::deque<std::function<void()>> queue;
  std::size_t threads = 0;
  std::size_t unfinished = 0;
};

ThreadPool::ThreadPool() : state_(std::make_shared<State>()) {}

void ThreadPool::run(std::function<void()> work) {
  const std::lock_guard lock(state_->mutex);
  if (state_->unfinished >= state_->threads) {
    std::thread([state = state_] { state->serve(); }).detach();
    ++state_->threads;
  }
  ++state_->unfinished;
  state_->queue.push_back(std::move(work));
  state_->has_work.notify_one();
}

bool ThreadPool::wait_until_idle(Duration patience) {
  std::unique_lock lock(state_->mutex);
  return state_->idle.wait_for(lock, patience, [&] { return state_->unfinished == 0; });
}

}  // namespace millrace
