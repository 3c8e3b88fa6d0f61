#pragma once

#include <functional>
#include <memory>

#include "core/time.h"

namespace millrace {

// Runs blocking work at once, on an idle thread or a new one, so no piece waits behind another.
// The callers bound how much there is. Threads end after a while with nothing to do.
class ThreadPool {
 public:
  ThreadPool();

  // `work` must not throw, and must own what it uses: it may outlive the pool.
  void run(std::function<void()> work);
  // Whether all work ended in time.
  bool wait_until_idle(Duration patience);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace millrace
