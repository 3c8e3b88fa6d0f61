#include "scheduler/scheduler_thread.h"

#include <condition_variable>
#include <future>
#include <list>
#include <mutex>
#include <thread>
#include <utility>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include "platform/log.h"
#include "platform/thread_pool.h"
#include "scheduler/worker_pool.h"

namespace millrace {
namespace {

namespace asio = boost::asio;

// A task that outlives this is stuck in a call that cannot be interrupted. It is left behind, as a
// crash would leave it.
constexpr Duration kShutdownPatience = std::chrono::seconds(2);

struct Waiter {
  const std::function<bool(const Scheduler&)>& condition;
  std::mutex mutex;
  std::condition_variable_any changed;
  bool satisfied = false;
  std::exception_ptr error;
};

}  // namespace

struct SchedulerThread::Loop {
  Loop(JobStore& store, Connectors& connectors, Scheduler::MakeSpec make_spec)
      : workers(
            std::in_place, connectors, system_clock(),
            [this](std::function<void()> work) { threads.run(std::move(work)); },
            // Once the loop has stopped, its context runs no more handlers.
            [this, context = context](TaskResult result) {
              asio::post(*context, [this, result = std::move(result)] {
                scheduler.take_result(result);
                advance_soon();
              });
            }),
        scheduler(store, *workers, system_clock(), std::move(make_spec)) {}

  // Behind the handlers that are ready, so that their edits share a sync.
  void advance_soon() {
    if (std::exchange(advance_posted, true)) return;
    asio::post(*context, [this] {
      advance_posted = false;
      timer.expires_at(scheduler.advance());
      timer.async_wait([this](const boost::system::error_code& canceled) {
        if (!canceled) advance_soon();
      });
      waiters.remove_if([&](Waiter* waiter) { return test(*waiter); });
    });
  }

  bool test(Waiter& waiter) const {
    const std::lock_guard lock(waiter.mutex);
    try {
      if (!waiter.condition(scheduler)) return false;
    } catch (...) {
      waiter.error = std::current_exception();
    }
    waiter.satisfied = true;
    waiter.changed.notify_all();
    return true;
  }

  std::shared_ptr<asio::io_context> context = std::make_shared<asio::io_context>(1);
  asio::steady_timer timer{*context};
  ThreadPool threads;
  std::optional<WorkerPool> workers;
  Scheduler scheduler;
  std::list<Waiter*> waiters;
  bool advance_posted = false;
  std::thread thread;
};

SchedulerThread::SchedulerThread(JobStore& store, Connectors& connectors,
                                 Scheduler::MakeSpec make_spec)
    : loop_(std::make_unique<Loop>(store, connectors, std::move(make_spec))) {
  loop_->advance_soon();
  loop_->thread = std::thread([this] {
    const auto stay = asio::make_work_guard(*loop_->context);
    loop_->context->run();
  });
}

SchedulerThread::~SchedulerThread() {
  loop_->context->stop();
  loop_->thread.join();
  loop_->scheduler.flush();
  loop_->workers.reset();
  if (!loop_->threads.wait_until_idle(kShutdownPatience)) {
    log::warning("stopping without waiting for a task that does not answer");
  }
}

void SchedulerThread::run(const std::function<void(Scheduler&)>& function) {
  std::packaged_task<void()> task([&] {
    loop_->advance_soon();
    loop_->scheduler.flush();
    function(loop_->scheduler);
  });
  std::future<void> done = task.get_future();
  asio::post(*loop_->context, [task = std::move(task)]() mutable { task(); });
  done.get();
}

bool SchedulerThread::wait_until(const std::function<bool(const Scheduler&)>& condition,
                                 std::optional<Duration> timeout, const std::stop_token& stop) {
  const Instant deadline = timeout ? system_clock().now() + *timeout : Instant::max();
  Waiter waiter{condition};
  run([&](Scheduler&) {
    if (!loop_->test(waiter)) loop_->waiters.push_back(&waiter);
  });
  {
    std::unique_lock lock(waiter.mutex);
    waiter.changed.wait_until(lock, stop, deadline, [&] { return waiter.satisfied; });
  }
  run([&](Scheduler&) { loop_->waiters.remove(&waiter); });
  if (waiter.error) std::rethrow_exception(waiter.error);
  if (!waiter.satisfied && stop.stop_requested()) {
    throw Error(Reason::kCanceled, "the statement was canceled.");
  }
  return waiter.satisfied;
}

}  // namespace millrace
