#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "persist/job_record.h"
#include "scheduler/task.h"

// What the scheduler knows of a job beyond its record. All of it is rebuilt after a restart.
namespace millrace {

struct RunningTask {
  Work work;
  std::shared_ptr<TaskControl> control;
  UnixMillis started = 0;
  std::uint64_t beats_seen = 0;
  Instant last_progress;
  bool asked_to_yield = false;
  bool written = false;  // see ChunkWritten
};

struct PostponedTable {
  Instant until;
  std::string why;
};

struct JobSession {
  enum class Phase : std::uint8_t { kIdle, kStarting, kRunning };

  SessionId id = 0;
  Phase phase = Phase::kIdle;
  std::map<TaskId, RunningTask> tasks;
  std::map<TableId, TablePtr> tables;
  std::vector<CopyId> copies;  // with chunks to cut or copy, the smallest table first
  std::vector<FinishedCopy> finished_copies;  // the log has yet to hear of them
  std::map<TableId, PostponedTable> postponed;
  // Set from a round's first chunk until the log's next turn.
  std::optional<Instant> round_ends;
  Instant log_attended;
  bool had_log_turn = false;
};

inline constexpr std::size_t kTasksKept = 100;

enum class TaskStatus : std::uint8_t { kRunning, kSuccess, kFailed, kCanceled };

// A task as users see it: one that copied a chunk, applied changes, or failed.
struct TaskReport {
  TaskId id = 0;
  TaskStatus status = TaskStatus::kRunning;
  std::string error;
  UnixMillis started = 0;
  UnixMillis finished = 0;
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
  std::optional<LastSplit> split;
  std::optional<LogPosition> position;
};

// How fast a table is being copied, for its ETA.
struct CopyPace {
  Instant since;
  std::int64_t rows = 0;
};

struct Job {
  const JobRecord* record = nullptr;
  std::shared_ptr<const JobSpec> spec;
  JobSession session;
  bool suspended = false;            // by a statement that is working on it
  std::int64_t abandoned_tasks = 0;  // of ended sessions, and still running
  // From PAUSE until readers see its last commits, or one attempt at that has failed.
  bool owes_publication = false;

  Instant retry_at;
  Duration retry_delay{};
  std::size_t failed_work = 0;  // the index in Work of what failed last

  std::map<TableId, Audit> audits;      // that a VERIFY is waiting for
  std::map<TableId, Verdict> verdicts;  // of those
  std::int64_t sync_requested = 0;
  std::int64_t sync_done = 0;
  Instant next_chunk_at;                       // under the rate limit
  std::map<TableId, std::int64_t> row_limits;  // for tables whose rows proved wide
  std::map<TableId, CopyPace> paces;

  Instant next_probe_at;
  std::optional<LogStatus> log_status;
  bool caught_up = false;
  UnixMillis caught_up_at = 0;
  std::deque<TaskReport> history;

  template <typename What>
  const RunningTask* find_running() const {
    for (const auto& [id, task] : session.tasks) {
      if (std::holds_alternative<What>(task.work)) return &task;
    }
    return nullptr;
  }
};

}  // namespace millrace
