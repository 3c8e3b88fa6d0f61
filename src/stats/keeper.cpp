#include "stats/keeper.h"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "core/text.h"
#include "platform/log.h"
#include "stats/archive.h"
#include "stats/recorder.h"
#include "stats/surveyor.h"

namespace millrace::stats {
namespace {

using std::chrono::milliseconds;

constexpr Duration kSurveySlice = milliseconds(50);
constexpr Duration kPauseMin = milliseconds(100);
constexpr Duration kPauseMinWhileWritten = milliseconds(250);
// Each round merges a growing table's sketches anew, and that takes processor time from its copy.
constexpr Duration kPauseMinWhileLoading = std::chrono::seconds(1);
constexpr Duration kPauseMax = std::chrono::seconds(5);
// While jobs write, the thread pauses so many times as long as it worked.
constexpr int kPauseWhileWritten = 30;
constexpr Duration kRetryMax = std::chrono::minutes(10);

bool needs_tending(const Tally::State& state) {
  return !state.listed || !state.dropped.empty() ||
         std::ranges::any_of(state.tables, [](const auto& named) {
           const TableTally& table = named.second;
           if (!table.layout || !table.counted || table.profile_due) return true;
           return !table.layout->rowid.empty() &&
                  (!table.balanced || !table.ledger.is_settled(table.rows.value_or(0)));
         });
}

bool is_loading_much(const Tally::State& state, Instant now) {
  return std::ranges::any_of(state.tables, [&](const auto& named) {
    const TableTally& table = named.second;
    return table.loading && table.rows > kChunkRowsMax && !table.at_rest(now);
  });
}

class ThreadedKeeper final : public Keeper {
 public:
  ThreadedKeeper(std::filesystem::path store, const Clock& clock)
      : clock_(clock), archive_(std::move(store)) {}
  ThreadedKeeper(const ThreadedKeeper&) = delete;
  ThreadedKeeper& operator=(const ThreadedKeeper&) = delete;

  ~ThreadedKeeper() override {
    stop_.request_stop();
    if (thread_.joinable()) thread_.join();
    absorb([&] {
      for (const auto& tally : tallies()) archive_.save(*tally, tally->seal());
    });
  }

  void load(const DatabaseDirectory& directory) override {
    directory_ = &directory;
    absorb([&] {
      for (StoredDatabase& stored : archive_.load()) {
        if (const auto file = directory.find(stored.name)) {
          tally_of(*file)->restore(std::move(stored));
        } else {
          archive_.purge(stored.name);
        }
      }
      for (const std::string& name : directory.names()) find_tally(name);
    });
  }

  void start() override {
    thread_ = std::thread([this] { run(stop_.get_token()); });
  }

  bool tend() override { return run_round().unfinished; }

  StatisticsPtr find(std::string_view database, std::string_view table) const noexcept override {
    StatisticsPtr found = unknown_statistics();
    absorb([&] {
      if (const auto tally = find_tally(database)) found = tally->find(table);
    });
    return found;
  }

  std::unique_ptr<WriteObserver> observe(const std::filesystem::path& file) override {
    return make_recorder(tally_of(file));
  }

  void removed(const std::filesystem::path& file) noexcept override {
    absorb([&] {
      const std::shared_ptr<Tally> tally = tally_of(file);
      tally->with_state([](Tally::State& state) { state.removed = true; });
      archive_.purge(tally->name());
      const std::lock_guard lock(mutex_);
      tallies_.erase(tally->name());
    });
  }

 private:
  struct Round {
    bool unfinished = false;
    bool surveyed = false;
    bool written = false;  // some database is not at rest
    bool loading = false;  // a large table is being copied
    Duration work{};       // without counting, which plans wait for and so is not held back
  };
  struct Retry {
    Instant due;
    Duration delay = kPauseMin;
  };

  template <typename Work>
  static void absorb(const Work& work) noexcept {
    try {
      work();
    } catch (const std::exception& error) {
      log::warning("statistics may be out of date: {}", error.what());
    }
  }

  std::vector<std::shared_ptr<Tally>> tallies() const {
    const std::lock_guard lock(mutex_);
    std::vector<std::shared_ptr<Tally>> all;
    all.reserve(tallies_.size());
    for (const auto& [name, tally] : tallies_) all.push_back(tally);
    return all;
  }

  std::shared_ptr<Tally> tally_of(const std::filesystem::path& file) const {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<Tally>& tally = tallies_[to_lower(file.stem().string())];
    if (tally) return tally;
    tally = std::make_shared<Tally>(file, clock_, [this](Tally& changed, bool erase) {
      if (erase) archive_.save(changed);
      const std::lock_guard woken(mutex_);
      wake();
    });
    wake();
    return tally;
  }

  // Someone may have put a file into the folder since the start.
  std::shared_ptr<Tally> find_tally(std::string_view database) const {
    {
      const std::lock_guard lock(mutex_);
      const auto found = tallies_.find(to_lower(database));
      if (found != tallies_.end()) return found->second;
    }
    const auto file = directory_ != nullptr ? directory_->find(database) : std::nullopt;
    return file ? tally_of(*file) : nullptr;
  }

  // Needs the mutex.
  void wake() const {
    if (!std::exchange(has_work_, true)) work_arrived_.notify_one();
  }

  void run(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (work_arrived_.wait(lock, stop, [&] { return has_work_; }) && !stop.stop_requested()) {
      has_work_ = false;
      lock.unlock();
      Round round{.unfinished = true, .written = true, .work = kPauseMax};
      absorb([&] { round = run_round(); });
      lock.lock();
      has_work_ |= round.unfinished;
      Duration pause =
          std::clamp(round.work * kPauseWhileWritten,
                     round.loading ? kPauseMinWhileLoading : kPauseMinWhileWritten, kPauseMax);
      if (!round.written) pause = round.surveyed ? std::min(round.work, kPauseMin) : kPauseMin;
      work_arrived_.wait_for(lock, stop, pause, [] { return false; });
    }
  }

  Round run_round() {
    if (archive_.take_loss()) forget_stored_chunks();
    Round round;
    for (const std::shared_ptr<Tally>& tally : tallies()) {
      if (!std::filesystem::exists(tally->file())) {
        removed(tally->file());
        continue;
      }
      round.work += survey(*tally, round);
      const Instant began = clock_.now();
      archive_.update_profiles(*tally);
      round.work += clock_.now() - began;
      tally->with_state([&](const Tally::State& state) {
        round.unfinished |= needs_tending(state);
        round.written |= state.written > began - kRestTime;
        round.loading |= is_loading_much(state, began);
      });
    }
    if (archive_.take_loss()) {
      forget_stored_chunks();
      round.unfinished = true;
    }
    return round;
  }

  // Gives the time spent on chunks. A file that cannot be read is tried ever less often.
  Duration survey(Tally& tally, Round& round) {
    const auto retry = retries_.find(tally.name());
    if (retry != retries_.end() && clock_.now() < retry->second.due) return {};
    try {
      Surveyor surveyor(tally, stop_.get_token());
      surveyor.count_tables();
      const Instant began = clock_.now();
      round.surveyed |= surveyor.survey_chunks(began + kSurveySlice);
      retries_.erase(tally.name());
      return clock_.now() - began;
    } catch (const std::exception& error) {
      Retry& next = retries_[tally.name()];
      // The first few may only have met a change of schema, or another program's lock.
      if (next.delay > kPauseMax) log::warning("cannot take statistics: {}", error.what());
      next = {clock_.now() + next.delay, std::min(next.delay * 2, kRetryMax)};
      return {};
    }
  }

  void forget_stored_chunks() {
    for (const std::shared_ptr<Tally>& tally : tallies()) {
      tally->with_state([](Tally::State& state) {
        for (auto& [name, table] : state.tables) {
          table.saved.reset();
          table.forget_chunks();
        }
      });
    }
  }

  const Clock& clock_;
  const DatabaseDirectory* directory_ = nullptr;
  mutable Archive archive_;
  std::map<std::string, Retry> retries_;  // the thread's alone

  mutable std::mutex mutex_;  // guards the next three, and is taken last
  mutable std::condition_variable_any work_arrived_;
  mutable std::map<std::string, std::shared_ptr<Tally>> tallies_;
  mutable bool has_work_ = false;

  std::stop_source stop_;
  std::thread thread_;
};

}  // namespace

std::unique_ptr<Keeper> make_keeper(std::filesystem::path store, const Clock& clock) {
  return std::make_unique<ThreadedKeeper>(std::move(store), clock);
}

}  // namespace millrace::stats
