#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/followed_table.h"
#include "core/row_batch.h"
#include "core/schema_change.h"
#include "core/time.h"

namespace millrace {

// The columns that would not go, by name, each with the reason.
using KeptColumns = std::map<std::string, std::string>;

// What to do with a destination table that already holds rows.
enum class ExistingTables : std::uint8_t { kRefuse, kReplace, kMerge };

// A job's progress, as its destination has it. On recovery this is the truth.
struct StoredProgress {
  std::int64_t commits = 0;  // how many the job has made; only a restore makes it fall
  std::optional<LogPosition> position;
  std::optional<LogPosition> watermark;  // the highest of any row stored
  std::int64_t next_id = 1;              // for tables and generations
  std::vector<FollowedTable> tables;
  std::string loss;  // what shows that a table is not as the job left it, where `commits` cannot
};

// Some rows of a batch.
struct RowSelection {
  const RowBatch& rows;
  const std::vector<std::uint32_t>& indexes;
};

// The last value that a source's sequence or auto-increment has given out, by column.
struct TargetCounters {
  std::string target;
  std::map<std::string, std::int64_t> counters;
};

// Writes that become visible and durable together, or not at all. Destroying it rolls it back.
// Rows have the table's followed columns, and are matched by its key alone. In a bag, `upsert` adds
// each row and `remove` takes out one equal row, without a scan. While a table is `shadowed`, all
// that concerns its rows and columns is done to the shadow.
class DestinationTransaction {
 public:
  virtual ~DestinationTransaction() = default;

  // Makes `table.target`, or takes over one that fits. Throws kDestinationConflict, and stays
  // usable, if it may not.
  virtual void create_table(const FollowedTable& table, ExistingTables existing) = 0;
  // Makes an empty shadow, in place of any earlier one. Throws as `create_table` does.
  virtual void create_shadow(const FollowedTable& table) = 0;
  // Puts the shadow in the place of `table.target`, with the indexes that users made on that, as
  // far as their columns are still there.
  virtual void swap_in_shadow(const FollowedTable& table) = 0;
  virtual void drop_shadow(const FollowedTable& table) = 0;
  // Drops, renames, retypes and adds columns; `origins` has one for each of `after`'s. The key
  // stays the same columns. The values of dropped columns are erased. False, with nothing changed,
  // if the table must be copied again instead.
  virtual bool alter_table(const FollowedTable& before, const FollowedTable& after,
                           const std::vector<ColumnOrigin>& origins) = 0;
  // Erases the columns of these names from `table.target`, which is out of date and takes no more
  // rows. Passes over those that it lacks.
  virtual KeptColumns erase_columns(const FollowedTable& table,
                                    const std::vector<std::string>& names) = 0;
  // Gives up the table and keeps its rows. Its shadow and its audit go.
  virtual void forget_table(const FollowedTable& table) = 0;

  virtual void truncate(const FollowedTable& table) = 0;
  // Removes the rows that meet all of `bounds`. False, with nothing changed, if it cannot tell
  // them.
  virtual bool remove_within(const FollowedTable& table, const std::vector<Bound>& bounds) = 0;

  // Inserts or overwrites. No value is absent, and no key comes twice.
  virtual void upsert(const FollowedTable& table, const RowSelection& rows) = 0;
  virtual void remove(const FollowedTable& table, const RowSelection& rows) = 0;
  // Sets the values that `after` has, key included, in the row with the key of `before`.
  // Does nothing if there is no such row. Not for a bag.
  virtual void update(const FollowedTable& table, RowView before, RowView after) = 0;
  // The same for rows that keep their keys. No key comes twice.
  virtual void patch(const FollowedTable& table, const RowSelection& rows) {
    for (const std::uint32_t index : rows.indexes)
      update(table, rows.rows[index], rows.rows[index]);
  }
  virtual bool contains(const FollowedTable& table, RowView row) = 0;
  // Such as 2024-02-31. May scan the table. A destination with a type for dates has them only as
  // text.
  virtual bool may_hold_impossible_date(const FollowedTable& table) {
    return std::ranges::any_of(table.schema.columns, [](const Column& column) {
      return column.own_type && column.has_local_date();
    });
  }

  // Passes on, in bounded batches and without a scan, the rows that have the values of `pattern` in
  // the columns that it does not lack. Text matches whatever its letter case and trailing spaces.
  // `take` may write to the table. Only the key and the integers, text and bytes among the values
  // need be exactly as they were given; others must equal them as a key. Not for a bag.
  virtual void find_rows(const FollowedTable& table, RowView pattern,
                         const std::function<void(const RowBatch&)>& take) = 0;

  // An audit is given every row of the source, each from some moment at or after the position that
  // is applied, and sees every write to the table while `table.audit` is set. Once the position has
  // passed the last of those moments, it can say exactly where the table is wrong.
  //
  // For a bag the source's rows are put in its shadow instead, as if `shadowed` were set, and kept
  // up to date there. `audit_rows` is not called, and `finish_audit` compares and drops the shadow.

  // Starts afresh, in place of any earlier audit.
  virtual void begin_audit(const FollowedTable& table) = 0;
  // Giving a row twice does no harm.
  virtual void audit_rows(const FollowedTable& table, const RowSelection& rows) = 0;
  // With `table.audit->repair`, also writes the rows that are wrong, and no others.
  virtual Verdict finish_audit(const FollowedTable& table) = 0;
  virtual void abandon_audit(const FollowedTable& table) = 0;

  // Remarks on how values were stored, for the tables whose remarks may have changed.
  virtual std::map<TableId, std::string> take_notes() = 0;

  virtual void store_table(const FollowedTable& table) = 0;
  virtual void store_position(const LogPosition& position, std::int64_t next_id) = 0;
  virtual void raise_watermark(const LogPosition& watermark) = 0;
  // For when the job starts on another log.
  virtual void forget_watermark() = 0;

  // Durable when it returns; gives the new count of commits. After a failure the outcome is
  // unknown: claim the destination again to learn it.
  virtual std::int64_t commit() = 0;
  // The same. It may call `written` when all that is left is to commit and sync.
  virtual std::int64_t commit_chunk(const std::function<void()>& /*written*/) { return commit(); }
};

// Where one job writes. Making one does no I/O. Threads may share it.
class Destination {
 public:
  virtual ~Destination() = default;

  // Makes every call that waits, and every later commit, fail.
  virtual void interrupt() = 0;

  // How much of the log to gather before writing it. While more is gathered, it stands idle.
  virtual std::size_t change_buffer_bytes() const { return std::size_t{4} << 20U; }
  // Whether it writes changes faster than a source streams them.
  virtual bool outruns_log() const { return false; }

  // Reports why `create_table` would refuse any of these. Changes nothing.
  virtual void check(const std::vector<FollowedTable>& tables, ExistingTables existing,
                     Findings& findings) = 0;
  // Raises the job's epoch, so that no earlier claimant can commit again, and reads its progress.
  virtual StoredProgress claim() = 0;
  // Needs a claim. May wait for other transactions, so a thread must hold only one. While it waits
  // for another job's, or for a long statement of its own, it calls `while_waiting` now and then.
  virtual std::unique_ptr<DestinationTransaction> begin(
      const std::function<void()>& while_waiting) = 0;
  // The same for a chunk. Readers may see its rows a moment before they are durable and, while the
  // table is COPYING, beside those of the same claim that they overwrite.
  virtual std::unique_ptr<DestinationTransaction> begin_chunk(
      const std::function<void()>& while_waiting) {
    return begin(while_waiting);
  }
  // For one whose commits readers see only later: shows them if that is due, and says when it next
  // will be. No transaction may be open, on any thread.
  virtual Instant publish(bool /*at_once*/, const std::function<void()>& /*working*/) {
    return Instant::max();
  }
  // Throws unless the destination still holds all that was committed under the claim. One that is
  // restored while the job has nothing to write would otherwise go unnoticed.
  virtual void check_claim() {}
  // Readies the job's tables to be written by others: the counters behind their columns move past
  // the values that they hold, and past those given. Needs no claim, and may be repeated.
  virtual void advance_counters(const std::vector<TargetCounters>& /*tables*/) {}
  // Forgets the job and keeps its tables.
  virtual void release() = 0;
  // The same for a job that has finished, whose tables others will write. `while_waiting` is as in
  // `begin`.
  virtual void hand_over(const std::function<void()>& /*while_waiting*/) { release(); }
};

}  // namespace millrace
