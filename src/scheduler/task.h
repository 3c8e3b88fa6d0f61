#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "core/job_options.h"
#include "persist/job_record.h"
#include "replication/chunk_copy.h"
#include "replication/log_applier.h"
#include "splitter/splitter.h"

// Work and its results, as plain data.
namespace millrace {

using TaskId = std::int64_t;

// A job's connections, from one start to the next failure or pause.
using SessionId = std::int64_t;

struct FetchSplits {
  struct Wanted {
    TablePtr table;
    std::int64_t generation = 0;
    SplitProgress progress;
    std::int64_t rows_per_split = 0;
  };
  std::vector<Wanted> copies;  // in order, as far as the batch reaches
  std::size_t batch_size = 0;
};

struct KeepLogAlive {};

struct ProbeSource {
  LogPosition applied;
};

// Gives up the source's log and the claim on the destination.
struct ReleaseJob {};

// Shows readers what a job had committed when it was paused.
struct PublishCommits {};

using Work = std::variant<StartJob, FetchSplits, CopyChunk, ApplyLog, KeepLogAlive, ProbeSource,
                          ReleaseJob, PublishCommits>;

struct Task {
  TaskId id = 0;
  JobId job = 0;
  SessionId session = 0;
  std::shared_ptr<const JobSpec> spec;
  Work work;
};

// A table that cannot be read just now. The rest of the job goes on.
struct Setback {
  TableId table = 0;
  Failure failure;
};

struct SplitsOutcome {
  std::vector<std::pair<CopyId, SplitBatch>> batches;
  std::optional<Setback> setback;
};

struct Done {};

// News ahead of a chunk's result: only its commit is left, so another may take its place.
struct ChunkWritten {};

struct TaskResult {
  TaskId task = 0;
  JobId job = 0;
  std::variant<Done, Failure, Setback, SplitsOutcome, ChunkWritten, ChunkOutcome, LogOutcome,
               LogStatus>
      outcome;
};

// Carries out tasks. No call blocks.
class Workers {
 public:
  virtual ~Workers() = default;
  // Exactly one result follows, besides any ChunkWritten, also if the session is ended meanwhile.
  virtual void start(Task task, std::shared_ptr<TaskControl> control) = 0;
  // Makes the session's log turn look at its TaskControl.
  virtual void wake_log(SessionId session) = 0;
  // Interrupts the session's tasks and closes its connections.
  virtual void end_session(SessionId session) = 0;
};

}  // namespace millrace
