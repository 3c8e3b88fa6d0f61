#include "replication/table_lifecycle.h"

#include <algorithm>
#include <utility>

#include "platform/failpoint.h"
#include "replication/audit.h"
#include "replication/table_plan.h"

namespace millrace {
namespace {

void make_target(FollowedTable& table, bool copy, const JobOptions& options, Replica& replica) {
  std::string obstacle = copy ? oversized_bag(table, options) : "";
  if (obstacle.empty())
    obstacle =
        conflict_of([&] { replica.transaction().create_table(table, options.existing_tables); });
  table.has_target = obstacle.empty();
  if (table.has_target) return;
  table.state = TableState::kSkipped;
  table.note = std::move(obstacle);
}

}  // namespace

void adopt_tables(std::vector<FollowedTable> planned, bool copy, const JobOptions& options,
                  Source& source, Replica& replica) {
  estimate_sizes(planned, source);
  for (FollowedTable& table : planned) {
    if (table.id == 0) table.id = replica.take_id();
    table.whole = copy;
    if (table.state != TableState::kSkipped) make_target(table, copy, options, replica);
    if (table.state != TableState::kSkipped) {
      table.state = copy ? TableState::kWaiting : TableState::kLive;
      if (copy) table.copies = {{.generation = replica.take_id()}};
    }
    replica.put(std::move(table));
  }
}

std::vector<TablePtr> awaiting_admission(const Replica& replica) {
  std::vector<TablePtr> waiting;
  for (const TableId id : replica.loading()) {
    if (TablePtr table = replica.table(id); table->awaits_admission())
      waiting.push_back(std::move(table));
  }
  return waiting;
}

void mark_admitted(FollowedTable& table) {
  for (Copy& copy : table.copies) copy.admitted = true;
  if (table.audit) return;
  table.state = TableState::kCopying;
  // It is in the log now, under a membership that the next survey will tell.
  if (table.copies.front().partition || table.schema.membership.empty()) return;
  table.schema.membership = kNotInLog;
}

void finish_copy(const FinishedCopy& finished, Replica& replica) {
  if (!replica.tables().contains(finished.id.table)) return;
  FollowedTable table = *replica.table(finished.id.table);
  const auto is_it = [&](const Copy& copy) { return copy.generation == finished.id.generation; };
  if (std::erase_if(table.copies, is_it) == 0) return;
  raise_to(table.watermark, finished.watermark);
  if (table.copies.empty() && table.state == TableState::kCopying) {
    table.state = TableState::kCatchingUp;
    table.chunks_ahead = true;
  }
  replica.put(std::move(table));
}

void mark_ahead_of_log(const LogPosition& watermark, Replica& replica) {
  for (const auto& [id, stored] : std::map(replica.tables())) {
    if (stored->is_bag() || !takes_changes(stored->state)) continue;
    FollowedTable table = *stored;
    table.fall_behind(watermark);
    table.defined_at = watermark;
    if (table.state != TableState::kCopying) table.chunks_ahead = true;
    replica.put(std::move(table));
  }
}

void promote_tables(const LogPosition& applied, const Rules& rules, Replica& replica) {
  const auto has_passed = [&](const std::optional<LogPosition>& watermark) {
    return !rules.wait_for_the_watermark || !watermark || applied.covers(*watermark);
  };
  const std::set<TableId> loading = replica.loading();
  for (const TableId id : loading) {
    const TablePtr stored = replica.table(id);
    const bool audited = stored->audit && stored->copies.empty();
    if ((stored->state != TableState::kCatchingUp && !audited) || !has_passed(stored->watermark))
      continue;
    FollowedTable table = *stored;
    table.watermark.reset();
    if (table.shadowed) {
      replica.flush(table).swap_in_shadow(table);
      table.outdated_columns.clear();
      failpoint("job.shadow-swapped");
    }
    table.shadowed = table.chunks_ahead = false;
    if (audited) finish_audit(table, replica);
    table.snapshot.clear();
    if (has_passed(table.reread_watermark)) {
      table.reread_watermark.reset();
      table.state = TableState::kLive;
    }
    replica.put(std::move(table));
  }
}

void end_transitions(const LogPosition& applied, Replica& replica, LogReader& reader) {
  const std::set<TableId> ids = replica.in_transition();
  for (const TableId id : ids) {
    if (!applied.covers(replica.table(id)->transition.value().until)) continue;
    FollowedTable table = *replica.table(id);
    table.transition.reset();
    reader.follow(table);
    replica.put(std::move(table));
  }
}

}  // namespace millrace
