#include "replication/change_set.h"

#include <algorithm>
#include <utility>

namespace millrace {

bool same_key(RowView a, RowView b, const std::vector<std::size_t>& key) {
  return std::ranges::all_of(key, [&](std::size_t column) { return a[column] == b[column]; });
}

void ChangeSet::add(Action action, RowView row) {
  std::uint32_t& slot = slot_for(row);
  if (action != Action::kPatch || slot == kFree) return put(slot, row, action);
  const Action earlier = actions_[slot].value();
  if (earlier == Action::kRemove) return;
  merged_.clear();
  merged_.append_patched(rows_[slot], row);
  put(slot, merged_[0], earlier);
}

std::uint32_t& ChangeSet::slot_for(RowView row) {
  constexpr std::size_t kSlotsMin = 16;
  if (key_.empty()) return no_slot_ = kFree;
  if (actions_.size() * 2 >= slots_.size()) {
    slots_.assign(std::max(kSlotsMin, slots_.size() * 4), kFree);
    for (std::uint32_t index = 0; index < actions_.size(); ++index) probe(rows_[index]) = index;
  }
  return probe(row);
}

std::uint32_t& ChangeSet::probe(RowView row) {
  for (std::uint64_t hash = row.hash(key_);; ++hash) {
    std::uint32_t& slot = slots_[hash & (slots_.size() - 1)];
    if (slot == kFree || same_key(rows_[slot], row, key_)) return slot;
  }
}

void ChangeSet::put(std::uint32_t& slot, RowView row, Action action) {
  if (slot != kFree) actions_[slot].reset();
  slot = static_cast<std::uint32_t>(actions_.size());
  rows_.append_row(row);
  actions_.emplace_back(action);
}

const std::vector<std::uint32_t>& ChangeSet::select(Action action) {
  selected_.clear();
  for (std::uint32_t index = 0; index < actions_.size(); ++index) {
    if (actions_[index] == action) selected_.push_back(index);
  }
  if (!keeps_order_ && !key_.empty()) sort_selected();
  return selected_;
}

// So that the destination visits each of its pages once. Only integers have an order here.
void ChangeSet::sort_selected() {
  std::vector<std::pair<std::int64_t, std::uint32_t>> keyed;
  keyed.reserve(selected_.size());
  for (const std::uint32_t index : selected_)
    keyed.emplace_back(rows_.at(index, key_.front()).as_integer(), index);
  if (std::ranges::is_sorted(keyed)) return;
  std::ranges::sort(keyed);
  std::ranges::transform(keyed, selected_.begin(), [](const auto& entry) { return entry.second; });
}

void ChangeSet::write_to(DestinationTransaction& transaction, const FollowedTable& table,
                         const std::function<void()>& working) {
  constexpr std::size_t kSliceBytes = std::size_t{4} << 20U;
  const std::size_t slice_rows = 1 + rows_.size() / (1 + memory_bytes() / kSliceBytes);
  const auto write = [&](Action action, auto method) {
    for (std::span<const std::uint32_t> rest = select(action); !rest.empty();) {
      const auto slice = rest.first(std::min(rest.size(), slice_rows));
      (transaction.*method)(table, {rows_, {slice.begin(), slice.end()}});
      rest = rest.subspan(slice.size());
      if (!rest.empty()) working();
    }
  };
  // Removals go first: two spellings of a key, such as 1.0 and 1.00, may be one key to the
  // destination, and the source can have held at most one of them in the end. In a bag they go
  // last, when every row that they take out is there.
  if (!key_.empty()) write(Action::kRemove, &DestinationTransaction::remove);
  write(Action::kUpsert, &DestinationTransaction::upsert);
  if (key_.empty()) write(Action::kRemove, &DestinationTransaction::remove);
  write(Action::kPatch, &DestinationTransaction::patch);
  rows_.clear();
  actions_.clear();
  slots_.clear();
}

}  // namespace millrace
