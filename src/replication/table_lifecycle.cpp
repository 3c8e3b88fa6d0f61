#include "replication/table_lifecycle.h"

#include <algorithm>
#include <utility>

namespace millrace {
namespace {

void make_target(FollowedTable& table, ExistingTables existing, Replica& replica) {
  try {
    replica.transaction().create_table(table, existing);
    table.has_target = true;
  } catch (const Error& error) {
    if (error.reason() != Reason::kDestinationConflict) throw;
    table.state = TableState::kSkipped;
    table.note = error.what();
  }
}

}  // namespace

void adopt_tables(std::vector<FollowedTable> planned, bool copy, const JobOptions& options,
                  Source& source, Replica& replica) {
  std::vector<const TableSchema*> schemas;
  schemas.reserve(planned.size());
  for (const FollowedTable& table : planned) schemas.push_back(&table.schema);
  const std::vector<TableSize> sizes = source.estimate(schemas);

  for (std::size_t i = 0; i < planned.size(); ++i) {
    FollowedTable& table = planned[i];
    if (table.id == 0) table.id = replica.take_id();
    if (table.state != TableState::kSkipped) make_target(table, options.existing_tables, replica);
    if (table.state != TableState::kSkipped) {
      table.estimate = sizes[i];
      table.whole = copy;
      table.state = copy ? TableState::kWaiting : TableState::kLive;
      if (copy) table.copies = {{.generation = replica.take_id()}};
    }
    replica.put(std::move(table));
  }
}

bool admit_copies(Replica& replica, LogReader& reader, TaskControl& control) {
  std::vector<TablePtr> waiting;
  for (const TableId id : replica.loading()) {
    TablePtr table = replica.table(id);
    if (table->awaits_admission()) waiting.push_back(std::move(table));
  }
  if (waiting.empty()) return false;
  const std::vector<TableId> admitted = reader.admit(waiting, control);
  for (const TableId id : admitted) {
    FollowedTable table = *replica.table(id);
    for (Copy& copy : table.copies) copy.admitted = true;
    table.state = TableState::kCopying;
    reader.follow(id, table.schema);
    replica.put(std::move(table));
  }
  return admitted.size() < waiting.size();
}

void finish_copy(const FinishedCopy& finished, Replica& replica) {
  FollowedTable table = *replica.table(finished.id.table);
  const auto is_it = [&](const Copy& copy) { return copy.generation == finished.id.generation; };
  if (std::erase_if(table.copies, is_it) == 0) return;
  raise_to(table.watermark, finished.watermark);
  if (table.copies.empty()) table.state = TableState::kCatchingUp;
  replica.put(std::move(table));
}

void promote_tables(const LogPosition& applied, const Rules& rules, Replica& replica) {
  const std::set<TableId> loading = replica.loading();
  for (const TableId id : loading) {
    const TablePtr stored = replica.table(id);
    if (stored->state != TableState::kCatchingUp) continue;
    if (rules.wait_for_the_watermark && stored->watermark && !applied.covers(*stored->watermark)) {
      continue;
    }
    FollowedTable table = *stored;
    table.state = TableState::kLive;
    table.watermark.reset();
    replica.put(std::move(table));
  }
}

}  // namespace millrace
