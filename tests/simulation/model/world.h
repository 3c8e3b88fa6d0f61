#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "platform/clock.h"
#include "simulation/model/random.h"

namespace millrace::simulation {

// Time, chance and concurrency, all decided by one seed.
//
// Blocking work gets a real thread, but only the holder of a baton runs, and it gives the baton up
// only in `wait`. So the models need no locks, and nobody may wait while holding a real mutex.
class World final : public Clock {
 public:
  explicit World(std::uint64_t seed) : random(seed) {}
  // Every spawned piece of work must have ended.
  ~World() override;

  Instant now() const override { return now_; }
  UnixMillis calendar_time() const override;
  void sleep(Duration duration) override { wait(duration, {}); }

  // Lets everyone else run until `ready` holds or the time is up.
  void wait(Duration patience, std::function<bool()> ready);
  void spawn(std::function<void()> work);
  // `event` must not wait: it runs on whichever thread is passing the baton.
  void after(Duration delay, std::function<void()> event);
  bool has_work() const { return unfinished_ > 0; }

  void note(std::string_view what);
  const std::string& trace() const { return trace_; }
  // Keeps the first. It does not throw, since the engine would catch that and try again.
  void violate(std::string_view invariant);
  const std::string& violation() const { return violation_; }

  Random random;

 private:
  struct Actor {
    std::condition_variable baton;
    Instant until;
    std::function<bool()> ready;
    std::thread thread;
    bool finished = false;
  };

  Actor& choose_next();
  void run_first_event();
  void pass_baton(Actor& next);
  void await_baton(Actor& self);

  Instant now_ = Instant() + std::chrono::hours(1);
  std::multimap<Instant, std::function<void()>> events_;
  Actor main_;
  std::list<Actor> spawned_;
  std::vector<Actor*> parked_;
  int unfinished_ = 0;
  std::mutex mutex_;  // for running_
  Actor* running_ = &main_;
  std::string trace_;
  std::string violation_;
};

}  // namespace millrace::simulation
