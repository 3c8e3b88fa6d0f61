#include "replication/row_applier.h"

#include <utility>

#include "replication/chunk_copy.h"

namespace millrace {
namespace {

constexpr std::size_t kBufferedBytesMax = std::size_t{4} << 20U;
constexpr std::size_t kRereadKeysMax = 500;

bool moves_key(const LogEvent& event, const FollowedTable& table) {
  return event.before && !same_key(event.before, event.after, table.schema.key);
}

}  // namespace

bool RowApplier::apply(const LogEvent& event) {
  const FollowedTable& table = *replica_.tables().at(event.table);
  if (event.kind == LogEvent::Kind::kTruncate) {
    replica_.changes(table).clear();
    replica_.transaction().truncate(table);
    return true;
  }
  buffered_bytes_ += (event.after ? event.after : event.before).memory_bytes();
  if (event.kind == LogEvent::Kind::kDelete) {
    replica_.changes(table).remove(event.before);
    return true;
  }
  const bool moved = moves_key(event, table);
  if (event.after.has_absent()) {
    return event.kind == LogEvent::Kind::kUpdate && !event.must_reread &&
           apply_partial_update(table, event, moved);
  }
  ChangeSet& changes = replica_.changes(table);
  if (moved) changes.remove(event.before);
  changes.upsert(event.after);
  return true;
}

bool RowApplier::apply_partial_update(const FollowedTable& table, const LogEvent& event,
                                      bool moved) {
  const RowView before = moved ? event.before : event.after;
  if (moved && table.state != TableState::kLive && rules_.reread_moved_rows) return false;
  if (!table.whole && !replica_.flush(table).contains(table, before)) return false;
  if (moved) {
    replica_.flush(table).update(table, before, event.after);
  } else {
    // Merging copies the earlier row, large values and all.
    ChangeSet& changes = replica_.changes(table);
    const std::size_t bytes_before = changes.memory_bytes();
    changes.patch(event.after);
    buffered_bytes_ += changes.memory_bytes() - bytes_before;
  }
  return true;
}

void RowApplier::queue_reread(const LogEvent& event) {
  const TablePtr table = replica_.table(event.table);
  ChangeSet& changes = replica_.changes(*table);
  if (moves_key(event, *table)) changes.remove(event.before);
  changes.remove(event.after);
  rereads_[event.table].push_back(event.after.pick(table->schema.key));
  ++reread_count_;
  if (table->state == TableState::kLive) {
    FollowedTable behind = *table;
    behind.state = TableState::kCatchingUp;
    replica_.put(std::move(behind));
  }
}

void RowApplier::flush_if_large() {
  if (reread_count_ >= kRereadKeysMax) reread();
  if (buffered_bytes_ < kBufferedBytesMax) return;
  replica_.flush_all();
  buffered_bytes_ = 0;
}

void RowApplier::reread() {
  reread_count_ = 0;
  for (const auto& [id, keys] : std::exchange(rereads_, {})) {
    try {
      reread(id, keys);
    } catch (const Error& error) {
      if (error.reason() != Reason::kStaleSchema) throw;
      check_table_(id);
      reread(id, keys);
    }
  }
}

void RowApplier::reread(TableId id, const std::vector<Key>& keys) {
  FollowedTable table = *replica_.table(id);
  if (!takes_changes(table.state)) return;
  RowBatch rows(table.schema.columns.size());
  const auto write = [&] {
    upsert_all(replica_.flush(table), table, rows);
    rows.clear();
  };
  const LogPosition watermark = source_.read_rows(table.schema, keys, rows, write);
  write();
  replica_.transaction().raise_watermark(watermark);
  raise_to(table.watermark, watermark);
  replica_.put(std::move(table));
}

}  // namespace millrace
