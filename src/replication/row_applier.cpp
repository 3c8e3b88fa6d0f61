#include "replication/row_applier.h"

#include <utility>

#include "replication/audit.h"
#include "replication/cascades.h"

namespace millrace {
namespace {

using EventKind = LogEvent::Kind;
using Action = ChangeSet::Action;

bool moves_key(const LogEvent& event, const FollowedTable& table) {
  return event.before && event.after && !same_key(event.before, event.after, table.schema.key);
}

}  // namespace

bool RowApplier::apply(const LogEvent& event) {
  const FollowedTable& table = *replica_.tables().at(event.table);
  // A run of inserts is the only one that neither collapses nor changes its order.
  const bool insert = event.kind == EventKind::kInsert;
  if (options_.keeps_every_change && !(std::exchange(last_was_insert_, insert) && insert))
    replica_.flush(table);
  if (table.is_bag()) {
    apply_to_bag(table, event);
  } else if (event.kind == EventKind::kTruncate) {
    replica_.truncate(table);
  } else if (event.after && (hangs_on_rows_ahead(table, replica_) ||
                             hangs_on_row_ahead(table, event.after, replica_, rereads_))) {
    return false;
  } else if (event.after && event.after.has_absent()) {
    return !insert && !event.must_reread &&
           apply_partial_update(table, event, moves_key(event, table));
  } else {
    buffer(table, event, !event.after || moves_key(event, table));
  }
  return true;
}

void RowApplier::buffer(const FollowedTable& table, const LogEvent& event, bool removes_old) {
  if (removes_old) replica_.buffer(table, Action::kRemove, event.before);
  if (event.after) replica_.buffer(table, Action::kUpsert, event.after);
}

void RowApplier::apply_to_bag(const FollowedTable& bag, const LogEvent& event) {
  const bool already_read = !bag.snapshot.empty() && reader_.is_seen_by(bag.snapshot);
  if (already_read && !bag.audit) return;
  if (event.kind == EventKind::kTruncate) {
    replica_.truncate(bag);
  } else if (!bag.whole && event.before) {
    // Taken out last, a row that was never copied would cancel a later one that equals it.
    replica_.buffer(bag, Action::kRemove, event.before);
    replica_.flush(bag);
    buffer(bag, event, /*removes_old=*/false);
  } else {
    buffer(bag, event, static_cast<bool>(event.before));
  }
  if (!bag.audit || bag.snapshot.empty() || already_read) return;
  const FollowedTable twin = audit_twin(bag);
  if (event.kind == EventKind::kTruncate) return replica_.transaction().truncate(twin);
  ChangeSet changes(twin.schema);
  if (event.before) changes.add(Action::kRemove, event.before);
  if (event.after) changes.add(Action::kUpsert, event.after);
  changes.write_to(replica_.transaction(), twin);
}

bool RowApplier::apply_partial_update(const FollowedTable& table, const LogEvent& event,
                                      bool moved) {
  const RowView before = moved ? event.before : event.after;
  if (moved && table.state != TableState::kLive && options_.rules.reread_moved_rows) return false;
  if (!table.whole && !replica_.flush(table).contains(table, before)) return false;
  if (moved) {
    replica_.flush(table).update(table, before, event.after);
  } else {
    replica_.buffer(table, Action::kPatch, event.after);
  }
  return true;
}

void RowApplier::queue_reread(const LogEvent& event) {
  const TablePtr table = replica_.table(event.table);
  if (moves_key(event, *table)) replica_.buffer(*table, Action::kRemove, event.before);
  rereads_.by_key(event.table, event.after);
}

}  // namespace millrace
