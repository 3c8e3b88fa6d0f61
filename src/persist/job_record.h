#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/followed_table.h"
#include "core/job_definition.h"
#include "core/split.h"
#include "core/time.h"

// What the edit log remembers of a job. Only edits change it.
namespace millrace {

using JobId = std::int64_t;

enum class JobStatus : std::uint8_t { kPending, kRunning, kPaused, kFinished };

std::string_view to_string(JobStatus status);

// The part of a FollowedTable that is shown to users or steers copying. The destination has the
// original, which wins.
struct TableSummary {
  TableId id = 0;
  TableName name;
  std::string target;
  TableState state = TableState::kWaiting;
  std::string note;
  TableSize estimate;
  std::vector<std::string> key;
  std::vector<std::int64_t> generations;  // of the copies that are admitted and not finished
  std::int64_t whole_generation = 0;      // of an unfinished copy of the whole table; else 0

  bool auditing = false;  // its one copy compares, and so does not count as copying
  std::int64_t rows_read_at_once = 0;
  std::int64_t resync_request = 0;  // the last that was taken up

  static TableSummary of(const FollowedTable& table);
  bool operator==(const TableSummary&) const = default;
};

struct CopyRecord {
  SplitProgress progress;
  std::map<SplitId, KeyRange> waiting;   // cut, and not known to be copied
  std::optional<LogPosition> watermark;  // the highest of the chunks copied

  bool finished() const { return progress.done && waiting.empty(); }
  bool operator==(const CopyRecord&) const = default;
};

struct TableRecord {
  TableSummary summary;
  std::map<std::int64_t, CopyRecord> copies;  // by generation
  // The counts start again with each copy of the whole table.
  std::int64_t counted_from_generation = 0;
  std::int64_t chunks_known = 0;
  std::int64_t chunks_done = 0;
  std::int64_t rows_copied = 0;
  std::int64_t resync_requested = 0;
  bool operator==(const TableRecord&) const = default;
};

struct JobCounts {
  std::int64_t succeeded = 0;
  std::int64_t failed = 0;
  std::int64_t canceled = 0;
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
  bool operator==(const JobCounts&) const = default;
};

struct LastSplit {
  TableId table = 0;
  Split split;
  bool operator==(const LastSplit&) const = default;
};

// Something of a source table's definition that its copy did not get, as FINISH JOB lists it.
struct Leftover {
  TableName table;
  std::string target;
  std::string kind;
  std::string name;
  std::string definition;
  bool operator==(const Leftover&) const = default;
};

struct JobRecord {
  JobId id = 0;
  std::string uid;
  JobDefinition definition;
  UnixMillis created = 0;
  JobStatus status = JobStatus::kPending;
  std::optional<Failure> failure;       // why it is paused
  bool finishing = false;               // all is copied; what remains is to let go of both ends
  std::optional<LogPosition> position;  // at or behind the destination's
  std::int64_t commits = 0;             // likewise
  std::map<TableId, TableRecord> tables;
  JobCounts counts;
  std::optional<LastSplit> last_split;
  UnixMillis last_event_time = 0;
  UnixMillis last_success_time = 0;
  // The next start begins the log afresh: at this offset, or, if it is empty, with new copies.
  std::optional<std::string> restart_at;
  std::vector<std::string> approved_changes;  // the messages of the last stops that RESUME ended
  std::int64_t highest_id = 0;                // of any table or generation
  std::optional<std::vector<Leftover>> leftovers;  // set by FINISH JOB
  bool from_backup = false;  // and not resumed since, so its slot may be the original's

  bool operator==(const JobRecord&) const = default;
  // Paused, and not going to resume by itself.
  bool stopped() const { return status == JobStatus::kPaused && failure && !failure->passing(); }
  bool is_loading() const;
  // Whether it has yet to take up a RESYNC or a new offset.
  bool awaits_resync() const;
  // A table in that state that no one has asked to be copied again, if there is one.
  const TableSummary* needing_resync() const;
  const CopyRecord* find_copy(const CopyId& copy) const;
};

}  // namespace millrace
