#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <utility>

#include "core/time.h"

namespace millrace {

// The little that a running task and the scheduler tell each other before the task's result.
class TaskControl {
 public:
  // A sign of life. A task that gives none for too long is canceled.
  void beat() { beats_.fetch_add(1, std::memory_order_relaxed); }
  std::uint64_t beats() const { return beats_.load(std::memory_order_relaxed); }

  // What the task is waiting for, in words for the user; empty when it is not. Counts as a beat.
  void set_waiting_for(std::string words) {
    beat();
    const std::lock_guard lock(mutex_);
    waiting_for_ = std::move(words);
  }
  std::string waiting_for() const {
    const std::lock_guard lock(mutex_);
    return waiting_for_;
  }

  // When the source committed the oldest transaction that is read but not stored; else 0.
  void set_oldest_pending(UnixMillis time) { oldest_pending_ = time; }
  UnixMillis oldest_pending() const { return oldest_pending_; }

  // Asks the log's turn to end once it has caught up.
  void request_yield() { yield_requested_ = true; }
  bool yield_requested() const { return yield_requested_; }

 private:
  std::atomic<std::uint64_t> beats_ = 0;
  std::atomic<UnixMillis> oldest_pending_ = 0;
  std::atomic<bool> yield_requested_ = false;
  mutable std::mutex mutex_;
  std::string waiting_for_;
};

}  // namespace millrace
