#pragma once

#include <exception>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace millrace {

// Keeps things that are costly to make, such as connections, for the next thread that needs one.
template <typename T>
class Pool {
 public:
  // Gives the thing back when it ends, unless an exception ends it: its state is then unknown.
  class Lease {
   public:
    Lease(Pool& pool, std::unique_ptr<T> item) : pool_(pool), item_(std::move(item)) {}
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() {
      if (!item_ || std::uncaught_exceptions() > exceptions_) return;
      const std::lock_guard lock(pool_.mutex_);
      pool_.idle_.push_back(std::move(item_));
    }

    T& operator*() const { return *item_; }
    T* operator->() const { return item_.get(); }
    void discard() { item_.reset(); }

   private:
    Pool& pool_;
    std::unique_ptr<T> item_;
    int exceptions_ = std::uncaught_exceptions();
  };

  explicit Pool(std::function<std::unique_ptr<T>()> make) : make_(std::move(make)) {}

  Lease take() { return Lease(*this, take_for_good()); }

  std::unique_ptr<T> take_for_good() {
    std::unique_lock lock(mutex_);
    if (!idle_.empty()) return pop(idle_);
    std::future<std::unique_ptr<T>> coming;
    if (!coming_.empty()) coming = pop(coming_);
    lock.unlock();
    return coming.valid() ? coming.get() : make_();
  }

  // Starts to make one more on another thread. If that fails, the one who takes it gets the error.
  void make_ahead() {
    const std::lock_guard lock(mutex_);
    coming_.push_back(std::async(std::launch::async, make_));
  }

  // Destroys all but `keep` of those not in use.
  void trim(std::size_t keep = 0) {
    std::vector<std::unique_ptr<T>> surplus;
    std::vector<std::future<std::unique_ptr<T>>> unwanted;
    const std::lock_guard lock(mutex_);
    unwanted.swap(coming_);
    for (; idle_.size() > keep; idle_.pop_back()) surplus.push_back(std::move(idle_.back()));
  }

 private:
  template <typename Item>
  static Item pop(std::vector<Item>& items) {
    Item last = std::move(items.back());
    items.pop_back();
    return last;
  }

  std::function<std::unique_ptr<T>()> make_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<T>> idle_;
  std::vector<std::future<std::unique_ptr<T>>> coming_;
};

}  // namespace millrace
