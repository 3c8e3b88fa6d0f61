#include "simulation/process.h"

#include <utility>

namespace millrace::simulation {
namespace {

constexpr int kTicksPerInstantMax = 1000;

}  // namespace

Process::Process(World& world, Folder& folder, Connectors& connectors,
                 std::shared_ptr<const JobSpec> spec, std::function<void(const Scheduler&)> on_tick)
    : world_(world),
      on_tick_(std::move(on_tick)),
      log_(open_edit_log(folder)),
      store_(*log_, observer_),
      workers_(
          connectors, world, [&world](std::function<void()> work) { world.spawn(std::move(work)); },
          deliverer()),
      scheduler_(store_, workers_, world,
                 [spec = std::move(spec)](const JobRecord&) { return spec; }) {
  tick_after({});
}

WorkerPool::Deliver Process::deliverer() {
  return [this, alive = std::weak_ptr(planned_tick_)](TaskResult result) {
    if (alive.expired()) return;
    world_.after({}, [this, alive, result = std::move(result)] {
      if (alive.expired()) return;
      scheduler_.take_result(result);
      tick_after({});
    });
  };
}

void Process::run(const std::function<void(Scheduler&)>& statement) {
  tick_after({});
  scheduler_.flush();
  statement(scheduler_);
}

void Process::tick_after(Duration delay) {
  world_.after(delay, [this, alive = std::weak_ptr(planned_tick_), number = ++*planned_tick_] {
    if (!alive.expired() && *planned_tick_ == number) tick();
  });
}

void Process::tick() {
  if (std::exchange(ticked_at_, world_.now()) != world_.now()) ticks_this_instant_ = 0;
  if (++ticks_this_instant_ > kTicksPerInstantMax) return world_.violate("the scheduler spins");
  const Instant wake_at = scheduler_.advance();
  if (wake_at != Instant::max()) tick_after(wake_at - world_.now());
  on_tick_(scheduler_);
}

}  // namespace millrace::simulation
