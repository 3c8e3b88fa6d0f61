#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "stats/summary.h"

namespace millrace::stats {

// Some changes to rows, all within a range.
struct Touch {
  RowRange range;
  std::int64_t changes = 0;
};

// What the store must do to a table's chunks, in this order.
struct ChunkEdits {
  bool clear = false;
  std::vector<std::int64_t> removed;  // by the first row id
  std::vector<ChunkSummary> added;
};

// One table's chunks, which never overlap, and which of them are out of date. No I/O.
//
// A sketch cannot forget a value, so a change only marks its chunk. A survey then reads that range
// of the table again, and its summary takes the place of those that it covers.
class Ledger {
 public:
  // Beyond this many, chunks that the store has yet to take are left to a survey.
  static constexpr std::size_t kUnsavedChunksMax = 256;

  // One that the store has.
  void restore(ChunkSummary chunk);
  // Of rows that are all new.
  void add(ChunkSummary chunk);
  void touch(const Touch& touch);
  // Anything may have changed. The chunks serve until a survey finds another checksum.
  void doubt();
  // Forgets all, as for an empty table.
  void clear();

  // The next range to read. While the table is being written, only much change is worth that.
  std::optional<RowRange> begin_survey(std::int64_t table_rows, bool at_rest);
  // `chunk` is what summarize_stored gave. Ignored after `clear` or `doubt`.
  void end_survey(ChunkSummary chunk);
  bool is_settled(std::int64_t table_rows) const;

  bool has_edits() const { return cleared_ || !removed_.empty() || unsaved_ > 0; }
  ChunkEdits take_edits();

  std::int64_t rows() const;
  std::int64_t bytes() const;
  // Neighbours are joined so that there are at most `count`.
  std::vector<TimeSpan> time_spans(std::size_t count) const;

 private:
  struct Entry {
    ChunkSummary chunk;
    std::int64_t changes = 0;
    bool saved = false;
  };
  using Entries = std::map<std::int64_t, Entry>;  // by the first row id

  // The first entry that does not end below `rowid`.
  Entries::iterator reaching(std::int64_t rowid);
  void insert(ChunkSummary chunk, std::int64_t changes);
  void erase_within(RowRange range);
  void add_strays(const Touch& touch);
  std::optional<RowRange> take_stray_gap();
  RowRange with_small_neighbours(RowRange range);

  Entries entries_;
  std::optional<Touch> strays_;  // changes that may lie outside every chunk
  std::optional<Touch> survey_;  // under way, and the changes to its range since it began
  std::vector<std::int64_t> removed_;
  std::size_t unsaved_ = 0;
  bool cleared_ = false;
};

}  // namespace millrace::stats
