#pragma once

#include <functional>
#include <map>
#include <memory>

#include "core/connector.h"
#include "platform/clock.h"
#include "scheduler/task.h"

namespace millrace {

// Workers in this process. They hold connections, and nothing that recovery needs.
class WorkerPool final : public Workers {
 public:
  // Runs blocking work elsewhere, without delay.
  using Executor = std::function<void(std::function<void()>)>;
  // Called from the executor's threads.
  using Deliver = std::function<void(TaskResult)>;

  WorkerPool(Connectors& connectors, Clock& clock, Executor executor, Deliver deliver);
  ~WorkerPool() override;

  void start(Task task, std::shared_ptr<TaskControl> control) override;
  void wake_log(SessionId session) override;
  void end_session(SessionId session) override;

 private:
  class Session;

  Connectors& connectors_;
  Clock& clock_;
  Executor executor_;
  Deliver deliver_;
  std::map<SessionId, std::shared_ptr<Session>> sessions_;
};

}  // namespace millrace
