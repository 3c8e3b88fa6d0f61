#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/position.h"
#include "core/schema.h"

namespace millrace {

using TableId = std::int64_t;

enum class TableState : std::uint8_t {
  kWaiting,     // the log does not carry all its changes yet, so none is applied
  kCopying,     // chunks are being copied, and changes applied
  kCatchingUp,  // copied, but some rows are newer than the applied position
  kLive,        // equal to the source at the applied position
  kNeedsResync,
  kSkipped,
  kDropped,
};

std::string_view to_string(TableState state);

inline bool takes_changes(TableState state) {
  return state == TableState::kCopying || state == TableState::kCatchingUp ||
         state == TableState::kLive;
}

inline bool is_followed(TableState state) {
  return state == TableState::kWaiting || takes_changes(state);
}

// Whether the table is on its way to being LIVE.
inline bool is_loading(TableState state) {
  return state == TableState::kWaiting || state == TableState::kCopying ||
         state == TableState::kCatchingUp;
}

struct TableSize {
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
  bool operator==(const TableSize&) const = default;
};

// One pass over a table, or over one partition of it.
struct Copy {
  std::int64_t generation = 0;  // never used twice in a job
  std::optional<Partition> partition;
  bool admitted = false;  // chunks may be read: they will see all that the log will not bring
  bool already_followed = false;  // the partition's changes are applied also before that
  bool operator==(const Copy&) const = default;
};

struct CopyId {
  TableId table = 0;
  std::int64_t generation = 0;
  auto operator<=>(const CopyId&) const = default;
};

// How the copy of a table differs from its source.
struct Verdict {
  static constexpr std::size_t kSamplesMax = 5;
  static constexpr std::size_t kSampleValueLengthMax = 100;

  std::int64_t rows_checked = 0;
  std::int64_t missing = 0;
  std::int64_t extra = 0;
  std::int64_t different = 0;
  std::vector<std::string> sample_keys;  // a few, for people

  bool is_equal() const { return missing == 0 && extra == 0 && different == 0; }
  bool operator==(const Verdict&) const = default;
};

// A comparison of a LIVE table with its source. Its chunks are compared in place of being written.
struct Audit {
  std::int64_t request = 0;
  bool repair = false;
  bool operator==(const Audit&) const = default;
};

// The table has taken on a definition from the catalog before the log has reached it.
struct Transition {
  LogPosition until;
  std::vector<std::pair<std::string, int>>
      former_columns;       // the names and numbers that rows may have
  int last_old_number = 0;  // rows may lack the columns above it
  bool operator==(const Transition&) const = default;
};

// Tells a column from the others that have had its name, however it is renamed or moved.
struct ColumnIdentity {
  std::string first_name;
  std::int64_t arrival = 0;  // 0 if the job began with it, else above that of each older column
  bool operator==(const ColumnIdentity&) const = default;
};

// A name that stands for a column in the job's properties.
struct ColumnAlias {
  std::string name;
  std::string list;  // such as exclude_columns; empty if it does so in all of them
  bool operator==(const ColumnAlias&) const = default;
};

// A column of a target that is out of date.
struct OutdatedColumn {
  std::string name;         // in the target
  std::string source_name;  // in the table's schema; empty if it is gone
  // Of one that is gone: those that it answered to, and those that it may have been given, where
  // the source cannot say.
  std::vector<ColumnAlias> last_names;
  std::vector<std::string> possible_names;
  bool is_left_out = false;  // but would not go
  bool operator==(const OutdatedColumn&) const = default;
};

// A table of a job, as the destination keeps it beside the rows and in the same commits.
struct FollowedTable {
  TableId id = 0;
  TableSchema schema;  // at the applied position
  std::string target;  // its name in the destination
  TableState state = TableState::kWaiting;
  std::string note;
  std::string destination_note;
  TableSize estimate;
  std::vector<Copy> copies;  // those not finished
  // The table is not LIVE before the applied position covers this.
  std::optional<LogPosition> watermark;
  // The same for rows that were read again. These hold up neither a swap nor a verdict, since under
  // steady writes there may always be some.
  std::optional<LogPosition> reread_watermark;
  bool has_target = false;  // the destination's table exists and is this job's
  bool whole = true;        // false if it was never copied, so that older rows may be missing

  bool chunks_ahead = false;  // it has not been LIVE since its last chunk
  // While it is copied again, rows go to a table beside the old one, which then takes its place.
  bool shadowed = false;
  // A bag of rows is read at once. Until its watermark, the transactions that the read saw are
  // passed over; the source's connector can tell them by this.
  std::string snapshot;
  std::int64_t rows_read_at_once = 0;
  std::optional<Transition> transition;
  // `schema` may be from this later place in the log, so an ALTER before it cannot be replayed.
  std::optional<LogPosition> defined_at;
  std::int64_t revision = 0;  // counts the schema changes followed
  // For a renamed column, its first name, and the others that lists of columns have for it.
  std::map<std::string, std::string> known_as;
  std::map<std::string, std::vector<ColumnAlias>> listed_as;
  // Empty while the target has the columns of `schema`.
  std::vector<OutdatedColumn> outdated_columns;
  std::map<std::string, std::int64_t> arrivals;  // of the columns that the job did not begin with
  std::vector<std::string> ignored_columns;      // new ones, under schema_change_behavior = ignore
  std::string history_note;                      // why it was last copied again
  std::int64_t resync_request = 0;               // the last that was taken up
  std::optional<Audit> audit;                    // under way
  std::int64_t verdict_request = 0;              // the audit that `verdict` is of
  Verdict verdict;

  bool operator==(const FollowedTable&) const = default;
  bool is_bag() const { return schema.key.empty(); }
  // Whether it is being read from the source, or waits for the log to catch up with such a read.
  bool is_being_read() const { return is_loading(state) || audit; }
  bool is_being_repaired() const { return audit && audit->repair; }
  // Whether it is being compared chunk by chunk, so that changes from the log must be noted.
  bool has_keyed_audit() const { return audit && !is_bag() && !shadowed; }
  // It will not be LIVE before the log has reached `position`.
  void fall_behind(const LogPosition& position);
  ColumnIdentity identity_of(const std::string& column) const;
  // All that it answers to in the job's properties, starting with its present name.
  std::vector<ColumnAlias> names_of(const std::string& column) const;
  void list_as(const std::string& column, const std::vector<ColumnAlias>& aliases);
  const Copy* find_copy(std::int64_t generation) const;
  bool awaits_admission() const;
  // The schema without the partitions that are not admitted. Their changes are dropped, as a
  // WAITING table's are: until the log reaches the moment they were attached, they are other
  // tables.
  TableSchema admitted_schema() const;
};

using TablePtr = std::shared_ptr<const FollowedTable>;

}  // namespace millrace
