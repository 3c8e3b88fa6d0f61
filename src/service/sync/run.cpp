#include "service/sync/run.h"

#include <algorithm>
#include <future>
#include <iostream>
#include <thread>

#include "core/text.h"
#include "platform/clock.h"
#include "service/sync/job.h"
#include "service/sync/progress.h"

namespace millrace::sync {
namespace {

constexpr Duration kFrameInterval = std::chrono::milliseconds(250);
// With many tables, frames are spaced out so that they take no more than this share of a core.
constexpr int kFrameTimeShare = 25;

// The engine's remedies are statements, which nobody can send here.
constexpr std::string_view kHowToGoOn =
    "With millrace sync, run the same command to resume the job. Add --resync for RESYNC JOB, or "
    "--set KEY=VALUE for a property.";

void print_warnings(const Warnings& warnings) {
  for (const std::string& warning : warnings) std::cerr << "warning: " << warning << '\n';
}

class Run {
 public:
  Run(const Options& options, const std::stop_token& stop)
      : options_(options), stop_(stop), job_(make_plan(options), !options.data_dir.empty()) {}

  // False if it was stopped.
  bool copy() {
    try {
      print_warnings(job_.start(options_.resync, stop_));
      if (follow()) return true;
    } catch (const Error& error) {
      if (!stop_.stop_requested()) {
        if (!job_.exists()) throw;
        throw Error(error.reason(), "{}\n{}\n{}", error.what(), kHowToGoOn, what_stays());
      }
    }
    if (job_.exists())
      std::cout << "Stopped. Run the same command to go on.\n" << what_stays() << '\n';
    return false;
  }

  void drop() {
    const auto left_behind = job_.exists() ? drop_own() : job_.drop_lost(options_.force, stop_);
    if (!left_behind) {
      std::cout << "There is nothing to drop: no unfinished sync of this database to this target "
                   "is known.\n";
      return;
    }
    std::cout << "Dropped the job. The copy stays, and is no longer kept current.\n";
    if (left_behind->empty()) return;
    std::cout << "Run this on the source:\n" << join(*left_behind, "\n") << '\n';
  }

 private:
  std::vector<std::string> drop_own() {
    try {
      return job_.drop(options_.force, stop_);
    } catch (const Error& error) {
      throw Error(error.reason(), "{}\nWith millrace sync, that is --drop --force.", error.what());
    }
  }

  std::string what_stays() {
    const std::string slot = job_.status().slot;
    std::string text = fmt::format("The job's state is in {}.\n", job_.folder().string());
    if (!slot.empty()) {
      text += fmt::format(
          "The slot {} stays on the source, which keeps its log for it and can run out of disk.\n",
          slot);
    }
    return text + "To end it for good: " + drop_command(options_);
  }

  // Shows progress until the job is FINISHED, or else until a stop.
  bool follow() {
    std::future<FinishedJob> finishing;
    std::jthread finisher;
    if (options_.once) {
      std::packaged_task<FinishedJob(std::stop_token)> task(
          [this](const std::stop_token& stop) { return job_.finish(stop); });
      finishing = task.get_future();
      finisher = std::jthread(std::move(task));
    }
    while (!stop_.stop_requested()) {
      const Instant began = system_clock().now();
      const Status status = show_status();
      // With no error, it is a table that needs a resync, and the others go on.
      if (status.health == "NEEDS_ACTION" && !status.error.empty())
        throw Error(Reason::kInvalid, "{}", status.error);
      if (status.finished && !options_.once) return conclude({});
      const Duration pause =
          std::max(kFrameInterval, (system_clock().now() - began) * kFrameTimeShare);
      if (!options_.once) {
        sleep_unless_stopped(pause, stop_);
      } else if (finishing.wait_for(pause) == std::future_status::ready) {
        return conclude(finishing.get());
      }
    }
    return false;
  }

  Status show_status() {
    Status status = job_.status();
    const Instant now = system_clock().now();
    Frame frame = progress_.next(status, now, screen_->size());
    if (status.finished) frame.current.clear();
    screen_->show(frame, now);
    return status;
  }

  bool conclude(const FinishedJob& finished) {
    const Status status = show_status();
    job_.drop(/*force=*/false, {});
    print_warnings(finished.warnings);
    if (!finished.leftovers.empty() && aims_at_postgres(options_)) {
      std::cout << "The source's tables also have these, which were not copied:\n";
      for (const Leftover& leftover : finished.leftovers) std::cout << leftover.definition << '\n';
    }
    const auto skipped = std::ranges::count(status.tables, "SKIPPED", &TableStatus::state);
    if (skipped > 0) {
      throw Error(Reason::kInvalid, "the copy lacks the {} of {} tables that are SKIPPED.", skipped,
                  status.tables.size());
    }
    std::cout << fmt::format("Done in {:.1f} s. Nothing is left on the source.\n",
                             to_seconds(system_clock().now() - started_));
    return true;
  }

  const Options& options_;
  const std::stop_token& stop_;
  Instant started_ = system_clock().now();
  SyncJob job_;
  std::unique_ptr<Screen> screen_ = open_standard_output();
  Progress progress_{terminal_has_utf8()};
};

}  // namespace

bool run(const Options& options, const std::stop_token& stop) {
  Run command(options, stop);
  if (!options.drop) return command.copy() || !options.once;
  command.drop();
  return true;
}

}  // namespace millrace::sync
