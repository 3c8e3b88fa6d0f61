#include "scheduler/tick.h"

#include <gmock/gmock.h>

#include "platform/log.h"
#include "scheduler/job_control.h"
#include "simulation/model/memory_folder.h"
#include "simulation/model/world.h"

namespace millrace {
namespace {

using namespace std::chrono_literals;

constexpr CopyId kCopy{1, 2};

template <typename What>
std::ptrdiff_t planned(const Plan& plan) {
  return std::ranges::count_if(plan.work,
                               [](const Work& w) { return std::holds_alternative<What>(w); });
}

// A running job with one table, which has had a turn of the log and has ten chunks waiting.
class Tick : public testing::Test, public Workers, public EditObserver {
 protected:
  Tick() {
    log::set_level(log::Level::kOff);
    options_.parallelism = 3;
    options_.split_size = 100;
    record_.status = JobStatus::kRunning;
    copy_.progress.done = true;
    set_waiting(10);
    job_.session = {
        .phase = JobSession::Phase::kRunning,
        .tables = {{kCopy.table, std::make_shared<FollowedTable>(FollowedTable{kCopy.table})}},
        .copies = {kCopy},
        .log_attended = clock_.now(),
        .had_log_turn = true};
  }

  void start(Task /*task*/, std::shared_ptr<TaskControl> /*control*/) override {}
  void wake_log(SessionId /*session*/) override {}
  void end_session(SessionId /*session*/) override {}
  void observe(const std::vector<Edit>& /*edits*/) override {}
  void sync() override {}

  void set_waiting(std::size_t count) {
    copy_.waiting.clear();
    while (copy_.waiting.size() < count) copy_.waiting[{std::ssize(copy_.waiting)}] = {};
  }
  Plan plan() const { return tick(job_, clock_.now(), 1); }
  Plan dispatch() {
    Plan made = plan();
    for (const Work& work : made.work) control_.dispatch(job_, work, made.yield_log);
    return made;
  }
  void end_oldest_task() { job_.session.tasks.erase(job_.session.tasks.begin()); }

  simulation::World clock_{0};
  simulation::MemoryFolder folder_;
  std::unique_ptr<EditLog> log_ = open_edit_log(folder_);
  JobStore store_{*log_, *this};
  JobControl control_{store_, *this, clock_};
  std::shared_ptr<JobSpec> spec_ = std::make_shared<JobSpec>();
  JobOptions& options_ = spec_->options;
  JobRecord record_;
  CopyRecord& copy_ = record_.tables[kCopy.table].copies[kCopy.generation];
  Job job_{&record_, spec_};
};

TEST_F(Tick, ChunksAndTheLogTakeTurns) {
  EXPECT_EQ(planned<CopyChunk>(dispatch()), 3);
  EXPECT_TRUE(plan().work.empty());
  end_oldest_task();
  EXPECT_EQ(planned<CopyChunk>(dispatch()), 1);

  clock_.sleep(kRoundLength);
  while (!job_.session.tasks.empty()) {
    EXPECT_TRUE(plan().work.empty());
    end_oldest_task();
  }
  const Plan turn = dispatch();
  EXPECT_EQ(planned<ApplyLog>(turn), 1);
  EXPECT_TRUE(turn.yield_log);
  EXPECT_TRUE(plan().work.empty());
  end_oldest_task();
  EXPECT_EQ(planned<CopyChunk>(plan()), 3);
}

TEST_F(Tick, OneChunkThatWaitsForTheDiskGivesUpItsPlaceButStillHoldsTheLog) {
  dispatch();
  for (const auto& [id, task] : job_.session.tasks)
    control_.take_result(job_, {id, 0, ChunkWritten()});
  EXPECT_EQ(planned<CopyChunk>(dispatch()), 1);
  EXPECT_TRUE(plan().work.empty());
  job_.session.tasks.erase(std::prev(job_.session.tasks.end()));
  clock_.sleep(kRoundLength);
  EXPECT_TRUE(plan().work.empty());
}

TEST_F(Tick, ASnapshotJobIsNotFinishedWhileAResyncAwaitsTheLog) {
  options_.start = StartMode::kSnapshot;
  TableRecord& table = record_.tables[kCopy.table];
  table.summary.state = TableState::kNeedsResync;
  EXPECT_FALSE(plan().finish);
  table.resync_requested = 1;
  EXPECT_FALSE(plan().finish);
  table.summary.resync_request = 1;
  table.summary.state = TableState::kLive;
  EXPECT_TRUE(plan().finish);
}

TEST_F(Tick, RowsEstimatedToBeWideMakeSmallerChunks) {
  job_.session.tables[kCopy.table] = std::make_shared<FollowedTable>(
      FollowedTable{.id = kCopy.table, .estimate = {.rows = 1000, .bytes = 999'999'000}});
  EXPECT_EQ(std::get<CopyChunk>(plan().work.at(0)).limits.rows, 12);
}

TEST_F(Tick, NewChunksMakeAnIdleLogYield) {
  set_waiting(0);
  EXPECT_FALSE(dispatch().yield_log);
  set_waiting(1);
  EXPECT_TRUE(plan().yield_log);
  EXPECT_TRUE(plan().work.empty());
}

TEST_F(Tick, KeepsTheHeldLogAlive) {
  dispatch();
  clock_.sleep(plan().wake_at - clock_.now());
  EXPECT_EQ(planned<KeepLogAlive>(dispatch()), 1);
  EXPECT_TRUE(plan().work.empty());
}

TEST_F(Tick, CutsOneBatchAtATimeUntilEnoughSplitsWait) {
  copy_.progress.done = false;
  set_waiting(512);
  EXPECT_EQ(planned<FetchSplits>(plan()), 0);
  set_waiting(511);
  EXPECT_EQ(std::get<FetchSplits>(dispatch().work.at(0)).batch_size, 100);
  EXPECT_EQ(planned<FetchSplits>(plan()), 0);
}

TEST_F(Tick, WaitsOutTheRateLimitWhileTheLogRuns) {
  options_.rows_per_second = 50;
  const Plan first = dispatch();
  ASSERT_EQ(first.work.size(), 1);
  EXPECT_EQ(std::get<CopyChunk>(first.work[0]).limits.rows, 50);
  end_oldest_task();
  const Plan turn = dispatch();
  EXPECT_EQ(planned<ApplyLog>(turn), 1);
  EXPECT_FALSE(turn.yield_log);

  const Duration wait = plan().wake_at - clock_.now();
  EXPECT_THAT(to_seconds(wait), testing::DoubleNear(1, 0.25));
  clock_.sleep(wait);
  EXPECT_TRUE(plan().yield_log);
}

TEST_F(Tick, ATaskStallsByLackOfProgressNotByAge) {
  set_waiting(0);
  dispatch();
  clock_.sleep(10 * kStallTimeout);
  job_.session.tasks.begin()->second.last_progress = clock_.now();
  EXPECT_FALSE(plan().stalled);
  EXPECT_EQ(plan().wake_at, clock_.now() + kStallTimeout);
  clock_.sleep(kStallTimeout);
  EXPECT_TRUE(plan().stalled);
}

TEST_F(Tick, BacksOffByDoublingUpToALimit) {
  for (Duration delay = 100ms; delay < 5min; delay *= 2) {
    control_.fail(job_, {Reason::kSourceUnreachable});
    EXPECT_TRUE(plan().work.empty());
    EXPECT_EQ(plan().wake_at - clock_.now(), std::min<Duration>(delay, 30s));
    clock_.sleep(plan().wake_at - clock_.now());
    EXPECT_EQ(planned<StartJob>(dispatch()), 1);
  }
}

TEST_F(Tick, AStoppedJobIsNotTriedAgain) {
  control_.end_session(job_);
  record_.status = JobStatus::kPaused;
  record_.failure = {Reason::kSlotLost};
  EXPECT_TRUE(plan().work.empty());
  EXPECT_EQ(plan().wake_at, Instant::max());
}

}  // namespace
}  // namespace millrace
