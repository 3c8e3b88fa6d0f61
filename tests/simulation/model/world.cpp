#include "simulation/model/world.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace millrace::simulation {

World::~World() {
  for (Actor& actor : spawned_) actor.thread.join();
}

UnixMillis World::calendar_time() const {
  return std::chrono::duration_cast<std::chrono::milliseconds>(now_.time_since_epoch()).count();
}

void World::wait(Duration patience, std::function<bool()> ready) {
  Actor& self = *running_;
  self.until = now_ + patience;
  self.ready = std::move(ready);
  parked_.push_back(&self);
  Actor& next = choose_next();
  if (&next == &self) return;
  pass_baton(next);
  await_baton(self);
}

void World::spawn(std::function<void()> work) {
  spawned_.remove_if([](Actor& actor) {
    if (actor.finished) actor.thread.join();
    return actor.finished;
  });
  Actor& actor = spawned_.emplace_back();
  parked_.push_back(&actor);
  ++unfinished_;
  actor.thread = std::thread([this, &actor, work = std::move(work)]() mutable {
    await_baton(actor);
    work();
    work = nullptr;  // what it owns must go while the baton is ours
    --unfinished_;
    Actor& next = choose_next();
    actor.finished = true;
    pass_baton(next);
  });
}

void World::after(Duration delay, std::function<void()> event) {
  events_.emplace(now_ + delay, std::move(event));
}

// Runs events and moves the clock until some thread is to go on.
World::Actor& World::choose_next() {
  for (std::vector<Actor*> runnable;; runnable.clear()) {
    const Instant next_event = events_.empty() ? Instant::max() : events_.begin()->first;
    Instant soonest = next_event;
    for (Actor* actor : parked_) {
      if (actor->until <= now_ || (actor->ready && actor->ready())) runnable.push_back(actor);
      soonest = std::min(soonest, actor->until);
    }
    if (next_event <= now_ && (runnable.empty() || random.one_in(2))) {
      run_first_event();
    } else if (runnable.empty()) {
      now_ = soonest;
    } else {
      Actor* chosen = runnable[random.below(runnable.size())];
      std::erase(parked_, chosen);
      return *chosen;
    }
  }
}

void World::run_first_event() {
  try {
    events_.extract(events_.begin()).mapped()();
  } catch (const std::exception& error) {
    violate(fmt::format("an event threw: {}", error.what()));
  }
}

void World::pass_baton(Actor& next) {
  const std::lock_guard lock(mutex_);
  running_ = &next;
  next.baton.notify_one();
}

void World::await_baton(Actor& self) {
  std::unique_lock lock(mutex_);
  self.baton.wait(lock, [&] { return running_ == &self; });
}

void World::note(std::string_view what) { trace_ += fmt::format("{} {}\n", calendar_time(), what); }

void World::violate(std::string_view invariant) {
  note(invariant);
  if (violation_.empty()) violation_ = invariant;
}

}  // namespace millrace::simulation
