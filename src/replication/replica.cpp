#include "replication/replica.h"

#include <utility>

#include "platform/failpoint.h"

namespace millrace {

Replica::Replica(Destination& destination, StoredProgress progress, bool keeps_order)
    : destination_(destination),
      position_(std::move(progress.position)),
      next_id_(progress.next_id),
      commits_(progress.commits),
      keeps_order_(keeps_order),
      buffered_bytes_max_(destination.change_buffer_bytes()) {
  for (FollowedTable& table : progress.tables) put(std::move(table));
  unreported_.swap(unstored_);
}

void Replica::put(FollowedTable table) {
  TablePtr& slot = tables_[table.id];
  if (slot && *slot == table) return;
  loading_.erase(table.id);
  in_transition_.erase(table.id);
  if (table.is_being_read()) loading_.insert(table.id);
  if (table.transition) in_transition_.insert(table.id);
  unstored_.insert(table.id);
  slot = std::make_shared<const FollowedTable>(std::move(table));
}

void Replica::remove(const FollowedTable& table) {
  const TableId id = table.id;
  flush(table).forget_table(table);
  for (std::set<TableId>* ids : {&loading_, &in_transition_, &unstored_, &unreported_})
    ids->erase(id);
  tables_.erase(id);
  removed_.push_back(id);
}

void Replica::buffer(const FollowedTable& table, ChangeSet::Action action, RowView row) {
  ChangeSet& changes = changes_.try_emplace(table.id, table.schema, keeps_order_).first->second;
  buffered_bytes_ -= changes.memory_bytes();
  changes.add(action, row);
  buffered_bytes_ += changes.memory_bytes();
}

std::map<TableId, ChangeSet>::node_type Replica::take_changes(TableId id) {
  auto taken = changes_.extract(id);
  if (taken) buffered_bytes_ -= taken.mapped().memory_bytes();
  return taken;
}

void Replica::truncate(const FollowedTable& table) {
  take_changes(table.id);
  transaction().truncate(table);
}

DestinationTransaction& Replica::transaction() {
  if (!transaction_) transaction_ = destination_.begin(while_waiting_);
  return *transaction_;
}

DestinationTransaction& Replica::flush(const FollowedTable& table) {
  if (auto buffered = take_changes(table.id))
    buffered.mapped().write_to(transaction(), table, while_waiting_);
  return transaction();
}

void Replica::flush_all() {
  while (!changes_.empty()) flush(*tables_.at(changes_.begin()->first));
}

void Replica::commit(const LogPosition& position) {
  flush_all();
  for (auto& [id, note] : transaction().take_notes()) {
    if (!tables_.contains(id)) continue;
    FollowedTable noted = *tables_.at(id);
    noted.destination_note = std::move(note);
    put(std::move(noted));
  }
  for (const TableId id : unstored_) transaction().store_table(*tables_.at(id));
  transaction().store_position(position, next_id_);
  failpoint("job.changes-written");
  commits_ = std::exchange(transaction_, nullptr)->commit();
  failpoint("job.changes-committed");
  position_ = position;
  unreported_.merge(unstored_);
  unstored_.clear();
}

std::vector<TablePtr> Replica::take_unreported() {
  std::vector<TablePtr> tables;
  for (const TableId id : std::exchange(unreported_, {})) tables.push_back(tables_.at(id));
  return tables;
}

}  // namespace millrace
