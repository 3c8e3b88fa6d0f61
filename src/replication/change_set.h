#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "core/destination.h"
#include "core/row_batch.h"

namespace millrace {

// Changes to one table that are not written yet, collapsed to one for each key. Those to a bag of
// rows all stay.
class ChangeSet {
 public:
  enum class Action : std::uint8_t {
    kUpsert,
    kRemove,
    kPatch,  // sets the values that the row has; does nothing to a row that is not there
  };

  // With `keeps_order`, rows are written in the order in which they came.
  explicit ChangeSet(const TableSchema& schema, bool keeps_order = false)
      : key_(schema.key),
        rows_(schema.columns.size()),
        merged_(schema.columns.size()),
        keeps_order_(keeps_order) {}

  void add(Action action, RowView row);

  std::size_t memory_bytes() const {
    return rows_.memory_bytes() + actions_.size() * kIndexBytesPerRow;
  }
  // Empties it. Calls `working` between slices of a few megabytes.
  void write_to(
      DestinationTransaction& transaction, const FollowedTable& table,
      const std::function<void()>& working = [] {});

 private:
  // Its action, its slots, and its place while it is sorted.
  static constexpr std::size_t kIndexBytesPerRow = 48;
  static constexpr std::uint32_t kFree = UINT32_MAX;

  std::uint32_t& slot_for(RowView row);
  std::uint32_t& probe(RowView row);
  void put(std::uint32_t& slot, RowView row, Action action);
  const std::vector<std::uint32_t>& select(Action action);
  void sort_selected();

  std::vector<std::size_t> key_;
  RowBatch rows_;
  std::vector<std::optional<Action>> actions_;  // one for each row; none if it is superseded
  std::vector<std::uint32_t> slots_;            // open addressing: each key's latest row
  RowBatch merged_;
  std::vector<std::uint32_t> selected_;
  bool keeps_order_;
  std::uint32_t no_slot_ = kFree;
};

bool same_key(RowView a, RowView b, const std::vector<std::size_t>& key);

}  // namespace millrace
