#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <type_traits>

#include "core/connector.h"
#include "scheduler/scheduler.h"

namespace millrace {

// The scheduler on a thread of its own, with a timer and workers. It ticks on the timer, and at
// once when a statement or a result arrives. Any thread may call it.
class SchedulerThread {
 public:
  SchedulerThread(JobStore& store, Connectors& connectors, Scheduler::MakeSpec make_spec);
  // Interrupts all tasks, and waits a short while for them to end.
  ~SchedulerThread();

  // Runs `function(scheduler)` on the thread, and returns what it returns or throws.
  template <typename Function>
  auto call(Function function) {
    using Result = std::invoke_result_t<Function, Scheduler&>;
    if constexpr (std::is_void_v<Result>) {
      run(function);
    } else {
      std::optional<Result> result;
      run([&](Scheduler& scheduler) { result.emplace(function(scheduler)); });
      return std::move(result).value();
    }
  }

  // Tests `condition` on the thread after every change. False if the time ran out first.
  // Throws what it throws, or kCanceled.
  bool wait_until(const std::function<bool(const Scheduler&)>& condition,
                  std::optional<Duration> timeout, const std::stop_token& stop = {});

 private:
  void run(const std::function<void(Scheduler&)>& function);

  struct Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace millrace
