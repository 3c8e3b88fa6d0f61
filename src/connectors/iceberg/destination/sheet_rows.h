#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "connectors/iceberg/destination/data_files.h"
#include "core/destination.h"

namespace millrace::iceberg::destination {

// Where the rows of a batch are.
struct Origin {
  std::int64_t file = 0;                       // 0 for pending rows
  const std::vector<std::int64_t>& positions;  // for those, the numbers of their keys
};
using TakeRows = std::function<void(const RowBatch&, const Origin&)>;

// In a bag, the number that the row at this place has.
inline std::int64_t bag_number(std::int64_t file, std::int64_t position) {
  return (file << 32U) + position;
}

// The rows of one sheet, within a turn. Each is either pending in the staging file, or live in a
// data file, published or not. DestinationTransaction has the contracts of the writes.
class SheetRows {
 public:
  SheetRows(Turn& turn, const Target& target, const Sheet& sheet);

  // Whether so many rows go straight to a data file.
  static bool deserve_a_file(const Target& target, const Sheet& sheet, const RowSelection& rows);
  RowCodec& codec() { return codec_; }

  void upsert(const RowSelection& rows);
  void upsert(RowView row);
  // Its rows take the place of any others with their keys.
  void add_file(NewFile made);
  // False if there was none.
  bool remove(RowView row);
  // The same for just this row of a bag.
  void remove_at(const RowBatch& rows, std::size_t index, const Origin& origin);
  void clear();

  bool contains(RowView row);
  bool is_empty();
  std::int64_t pending_count();
  // Passes on the stored rows that have these keys, each with its index in the batch. It reads each
  // file that has one. `take` may write to the sheet.
  void fetch(const RowSelection& keys, const std::function<void(std::uint32_t, RowView)>& take);
  // `take` may write to the sheet. Rows that it adds are not passed on.
  void scan(const TakeRows& take);

  // Adds the rows that `produce` passes to its argument, in files that are as large as can be.
  void add_in_bulk(const std::function<void(const std::function<void(const RowBatch&)>&)>& produce);
  // Moves the pending rows to files.
  void flush();
  // Moves these files' live rows to new ones.
  void rewrite(const std::vector<DataFile>& files);

 private:
  bool is_bag() const { return sheet_.key.empty(); }
  std::pair<std::int64_t, std::int64_t> numbers_of(const RowKey& key) const;
  bool remove_pending(const std::string& prefix, std::int64_t first, std::int64_t last);
  void doom_all(const std::string& prefix, std::int64_t first, std::int64_t last);
  void scan_pending(const TakeRows& take);
  void scan_file(const DataFile& file, const std::vector<bool>& wanted, const TakeRows& take);

  Turn& turn_;
  const Target& target_;
  const Sheet& sheet_;
  RowCodec codec_;
  KeyIndex index_;
  RowKey key_;
};

}  // namespace millrace::iceberg::destination
