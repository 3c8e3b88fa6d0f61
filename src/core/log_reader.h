#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/followed_table.h"
#include "core/position.h"
#include "core/row_batch.h"
#include "core/schema_change.h"
#include "core/task_control.h"
#include "core/time.h"

namespace millrace {

// Rows have the table's followed columns, and last until the reader's next event.
struct LogEvent {
  enum class Kind : std::uint8_t {
    kNone,        // nothing came in time
    kBegin,       // of a transaction that the source has committed
    kInsert,      // `after`
    kUpdate,      // `after`, which has the whole key; and `before` if the key may have changed
    kDelete,      // `before`, which has at least the key; in a bag, `before` is always whole
    kTruncate,    // all of `table`
    kCascade,     // a foreign key may have changed the rows of `table` that have the values of
                  // `before`; if their parent was updated, they may now have those of `after`
    kAltered,     // exactly here, `table` went through `change`
    kCheckTable,  // the definition of `table` may have changed
    kCopyAgain,   // `table` has changed in a way that the log does not spell out; see `why`
    kCommit,
  };

  Kind kind = Kind::kNone;
  TableId table = 0;
  RowView before;
  RowView after;
  bool must_reread = false;  // a value that `after` lacks has changed
  std::string_view why;
  const SchemaChange* change = nullptr;
};

// How a reader is to get what the log holds when it is opened. In bulk, which a source may decline,
// the first change comes later and the last one sooner.
enum class LogDelivery : std::uint8_t { kStreamed, kInBulk };

// A source's log, as whole transactions in commit order.
//
// One thread at a time may use it, except for `wake`. After any exception it must be discarded.
class LogReader {
 public:
  virtual ~LogReader() = default;

  // From now on, reports this table's changes in the shape of its admitted schema.
  virtual void follow(const FollowedTable& table) = 0;
  virtual void forget(TableId table) = 0;
  // Undoes what `admit` did on the source, if anything, as far as it can without waiting.
  virtual void release(const TableSchema& /*table*/) {}

  // Waits at most `patience` for an event, and less if woken.
  virtual LogEvent next(Duration patience) = 0;
  // Ends the present or the next wait. Any thread may call it.
  virtual void wake() = 0;

  // After the last whole transaction. It also moves past what concerns no followed table.
  virtual LogPosition position() const = 0;

  // These four describe the transaction that has begun.
  virtual UnixMillis commit_time() const = 0;
  // Whether a read of the source that starts now sees it.
  virtual bool is_visible() = 0;
  // Whether a read of a whole table, which gave this snapshot, saw it.
  virtual bool is_seen_by(const std::string& snapshot) const = 0;
  // After kCheckTable: whether its rows can be given in the shape that was passed to `follow`.
  virtual bool fits(TableId table) const = 0;
  // For a definition that the log has not reached: why it may misread rows that fit it, if it may.
  virtual std::string doubt_about_early(const TableSchema& /*before*/,
                                        const TableSchema& /*after*/) const {
    return "";
  }

  // Makes the log carry these tables, and returns the ones that may now be copied: a read that
  // starts later sees each of their changes that `next` will not report. Does not block; the caller
  // asks again, between transactions, and meanwhile passes only visible ones.
  virtual std::vector<TableId> admit(const std::vector<TablePtr>& tables, TaskControl& control) = 0;

  // Lets the source discard the log before `position`. Between transactions only.
  virtual void acknowledge(const LogPosition& position) = 0;
  // Keeps the connection open while `next` is not being called.
  virtual void keep_alive() = 0;
};

}  // namespace millrace
