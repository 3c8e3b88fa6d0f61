#include "replication/schema_follower.h"

#include <utility>
#include <vector>

#include "replication/table_lifecycle.h"
#include "replication/table_plan.h"

namespace millrace {
namespace {

std::map<TableName, TablePtr> by_name(const Replica& replica) {
  std::map<TableName, TablePtr> tables;
  for (const auto& [id, table] : replica.tables()) tables[table->schema.name] = table;
  return tables;
}

bool looks_the_same(const FollowedTable& stored, const FollowedTable& now) {
  const auto skipped = [](const FollowedTable& t) { return t.state == TableState::kSkipped; };
  return stored.schema == now.schema && stored.note == now.note && skipped(stored) == skipped(now);
}

[[noreturn]] void refuse_change(const FollowedTable& table, std::string_view what) {
  throw Error(Reason::kSchemaChanged,
              "the table {} has changed: {} Schema changes are not followed. {}",
              table.schema.name.qualified(), what, kCopyAgainRemedy);
}

}  // namespace

void SchemaFollower::survey(bool always_wait) {
  std::map<TableName, TablePtr> unseen = by_name(replica_);
  differences_.clear();
  const auto wanted = [&](const TableName& name) { return options_.selection.includes(name); };
  for (const SourceTable& found : source_.list_tables(wanted)) {
    FollowedTable now = plan_table(found, options_);
    const auto stored = unseen.extract(found.schema.name);
    if (!stored || !looks_the_same(*stored.mapped(), now)) {
      differences_[found.schema.name] = std::move(now);
    }
  }
  for (const auto& [name, table] : unseen) {
    if (table->state != TableState::kDropped) differences_[name] = std::nullopt;
  }
  due_at_.reset();
  if (always_wait || !differences_.empty()) due_at_ = source_.watermark();
}

void SchemaFollower::catch_up(const LogPosition& applied) {
  if (!due_at_ || !applied.covers(*due_at_)) return;
  due_at_.reset();
  const std::map<TableName, TablePtr> tables = by_name(replica_);
  std::vector<FollowedTable> newcomers;
  for (auto& [name, now] : std::exchange(differences_, {})) {
    const auto stored = tables.find(name);
    if (stored != tables.end() && stored->second->has_target) {
      follow_change(*stored->second, now);
    } else if (now) {
      if (stored != tables.end()) now->id = stored->second->id;
      newcomers.push_back(std::move(*now));
    } else {
      FollowedTable gone = *stored->second;
      gone.state = TableState::kDropped;
      replica_.put(std::move(gone));
    }
  }
  if (!newcomers.empty()) {
    adopt_tables(std::move(newcomers), /*copy=*/true, options_, source_, replica_);
  }
}

void SchemaFollower::check_table(TableId id) {
  const TablePtr stored = replica_.table(id);
  const TableName& name = stored->schema.name;
  if (!source_.is_current(stored->schema)) {
    const auto found = source_.list_tables([&](const TableName& other) { return other == name; });
    differences_.erase(name);
    follow_change(*stored, found.empty() ? Sighting() : plan_table(found.front(), options_));
  }
  if (!reader_.fits(id)) refuse_change(*stored, "the log has rows with other columns.");
}

void SchemaFollower::copy_again(TableId id, std::string_view why) {
  refuse_change(*replica_.table(id), fmt::format("{}.", why));
}

void SchemaFollower::follow_change(const FollowedTable& stored, const Sighting& now) {
  if (!now) refuse_change(stored, "it was dropped or renamed.");
  if (now->state == TableState::kSkipped) refuse_change(stored, now->note);
  const SchemaChange change = source_.compare(stored.schema, now->schema);
  if (!change.description.empty()) refuse_change(stored, change.description + '.');

  FollowedTable table = stored;
  table.schema = now->schema;
  table.note = now->note;
  if (takes_changes(table.state)) {
    // It may have been attached with rows in it, which the log does not bring.
    for (const Partition& partition : change.new_partitions) {
      table.copies.push_back({.generation = replica_.take_id(), .partition = partition});
      table.state = TableState::kCopying;
    }
    reader_.follow(table.id, table.admitted_schema());
  }
  replica_.put(std::move(table));
}

}  // namespace millrace
