#pragma once

#include <functional>
#include <memory>

#include "scheduler/scheduler.h"
#include "scheduler/worker_pool.h"
#include "simulation/model/world.h"

namespace millrace::simulation {

// The real engine, from a start to a crash, with the world in place of SchedulerThread.
// Destroying it is the crash: nothing is flushed, and no result that is under way arrives.
class Process {
 public:
  // `on_tick` follows each of the scheduler's ticks.
  Process(World& world, Folder& folder, Connectors& connectors, std::shared_ptr<const JobSpec> spec,
          std::function<void(const Scheduler&)> on_tick);

  // Throws what the statement throws.
  void run(const std::function<void(Scheduler&)>& statement);

 private:
  struct NoObserver final : EditObserver {
    void observe(const std::vector<Edit>& /*edits*/) override {}
    void sync() override {}
  };

  WorkerPool::Deliver deliverer();
  // Replaces the tick that was planned.
  void tick_after(Duration delay);
  void tick();

  World& world_;
  std::function<void(const Scheduler&)> on_tick_;
  // Events outlive the process, and learn from this that it has gone.
  std::shared_ptr<std::int64_t> planned_tick_ = std::make_shared<std::int64_t>();
  Instant ticked_at_;
  int ticks_this_instant_ = 0;
  NoObserver observer_;
  std::unique_ptr<EditLog> log_;
  JobStore store_;
  WorkerPool workers_;
  Scheduler scheduler_;
};

}  // namespace millrace::simulation
