#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/collator.h"
#include "core/error.h"
#include "core/followed_table.h"
#include "core/log_reader.h"
#include "core/row_batch.h"
#include "core/split.h"
#include "core/task_control.h"

namespace millrace {

struct TableExtras;

// A table as the source's catalog has it now, with no column left out.
struct SourceTable {
  TableSchema schema;
  std::string note;
  // Why it cannot be followed, with the remedy. Empty if it can.
  std::string obstacle;
  // The obstacle is someone else's to remove, so it need not refuse a whole job.
  bool skippable = false;
};

// The rows that a read covers: a table, or one partition of it.
struct Scan {
  const TableSchema& schema;
  const std::optional<Partition>& partition;
};

// The smallest and the largest key of a table whose key is one integer.
struct IntegerKeys {
  std::int64_t min = 0;
  std::int64_t max = 0;
  std::int64_t estimated_rows = 0;
};

struct ChunkLimits {
  std::int64_t rows = 0;
  std::size_t bytes = 0;
};

struct ChunkRead {
  // The read saw no transaction after this, and none that a crash of the source could undo.
  LogPosition watermark;
  bool stopped_at_limit = false;
};

struct WholeRead {
  LogPosition watermark;
  std::string snapshot;  // for LogReader::is_seen_by; not empty
};

struct LogStatus {
  LogPosition end;
  std::optional<std::int64_t> bytes_behind;
  std::optional<std::int64_t> bytes_retained;
};

// How much of a re-read is held before it is passed on.
inline constexpr std::size_t kRereadBytesMax = std::size_t{4} << 20U;

using TableFilter = std::function<bool(const TableName&)>;

// The database that a job copies from. Making one does no I/O.
//
// Threads may share it. Every method blocks, and throws Error on failure. Reads of a table throw
// kTableBusy rather than wait long for a lock, and kStaleSchema if its shape is not the one given.
class Source {
 public:
  virtual ~Source() = default;

  // Makes every call, under way or later, fail soon. That includes its log readers.
  virtual void interrupt() = 0;
  // Closes the connections that only copying needs.
  virtual void rest() = 0;

  // The catalog. None of these waits for a lock on a table.

  // Reports the settings and rights that stand in the job's way. Changes nothing.
  virtual void check(Findings& findings) = 0;
  // Warns of settings under which a long pause would lose the log, or fill the source's disk.
  virtual void warn_of_retention(Findings& findings) = 0;
  virtual std::vector<SourceTable> list_tables(const TableFilter& wanted) = 0;
  virtual std::vector<TableSize> estimate(const std::vector<const TableSchema*>& tables) = 0;
  // A quick test that the table's definition is still this one.
  virtual bool is_current(const TableSchema& schema) = 0;
  // `before` may have columns left out; `after` is as the catalog has it. Does no I/O.
  virtual SchemaChange compare(const TableSchema& before, const TableSchema& after) const = 0;
  // What the table's definition holds besides its columns and key, and where its counters stand.
  // Unlike the others, it throws kTableBusy if the table is locked.
  virtual TableExtras read_extras(const TableSchema& schema) = 0;

  // The log.

  // Makes the source keep its log for the job, and returns where the job's offset says to start.
  // May be repeated until that position has been stored.
  virtual LogPosition start_log(const std::vector<const TableSchema*>& tables,
                                TaskControl& control) = 0;
  // Throws unless the log can be read from the position that the job's offset gives. Leaves nothing
  // on the source.
  virtual void check_start() = 0;
  // Throws unless the server's history contains `position`.
  virtual void check_history(const LogPosition& position) = 0;
  // Throws unless the source still has everything after `position`.
  virtual std::unique_ptr<LogReader> open_log(const LogPosition& position,
                                              LogDelivery delivery) = 0;
  // Removes what `start_log` made, if it is there.
  virtual void drop_log() = 0;
  // The statements that do the same by hand. Does no I/O.
  virtual std::vector<std::string> drop_log_sql() const = 0;
  // Roughly where the log ends. Quick.
  virtual LogPosition log_end() = 0;
  // A position that the log will reach, after every transaction that is visible now.
  virtual LogPosition watermark() = 0;
  virtual LogStatus log_status(const LogPosition& applied) = 0;

  // The rows. Only the source knows the order of keys.

  // Nothing if the key is of another kind or there are no rows.
  virtual std::optional<IntegerKeys> integer_keys(const Scan& scan) = 0;
  // The `count`-th key above `after`, or from the start; nothing if there are fewer.
  virtual std::optional<Key> nth_key(const Scan& scan, const std::optional<Key>& after,
                                     std::int64_t count) = 0;
  // Appends the rows in `range`, in key order and from one snapshot, until a limit is reached.
  virtual ChunkRead read_chunk(const Scan& scan, const KeyRange& range, const ChunkLimits& limits,
                               RowBatch& rows) = 0;
  // Appends to `rows` those that have one of `values` in `columns`, and returns the read's
  // watermark. Passes `rows` to `drain`, which empties it, whenever it grows large.
  virtual LogPosition read_rows(const TableSchema& schema, const std::vector<std::size_t>& columns,
                                const std::vector<Key>& values, RowBatch& rows,
                                const std::function<void()>& drain) = 0;
  // The same for all rows of a bag, from one snapshot.
  virtual WholeRead read_whole(const TableSchema& schema, RowBatch& rows,
                               const std::function<void()>& drain) = 0;
  // For a column of a `Cascade`. Null if equal values differ at most by trailing spaces.
  virtual std::unique_ptr<Collator> open_collator(const Column& /*column*/) { return nullptr; }
};

[[noreturn]] inline void throw_stale_schema(const TableSchema& schema) {
  throw Error(Reason::kStaleSchema, "the log has yet to reach a change to the definition of {}.",
              schema.name.qualified());
}

// For connectors: runs a read, and puts its failure down to the table where that is the cause.
template <typename Read>
auto blame_table(Source& source, const TableSchema& schema, Read read) {
  try {
    return read();
  } catch (const Error& error) {
    if (error.reason() == Reason::kTableBusy) {
      throw Error(Reason::kTableBusy, "another session on the source has locked {}.",
                  schema.name.qualified());
    }
    const bool may_be_shape =
        error.reason() == Reason::kSourceError || error.reason() == Reason::kBadLog;
    if (may_be_shape && !source.is_current(schema)) throw_stale_schema(schema);
    throw;
  }
}

}  // namespace millrace
