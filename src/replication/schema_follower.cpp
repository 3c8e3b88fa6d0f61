#include "replication/schema_follower.h"

#include <algorithm>
#include <utility>

#include "core/text.h"
#include "replication/table_lifecycle.h"
#include "replication/table_plan.h"

namespace millrace {
namespace {

std::map<TableName, TablePtr> by_name(const Replica& replica) {
  std::map<TableName, TablePtr> tables;
  for (const auto& [id, table] : replica.tables()) tables[table->schema.name] = table;
  return tables;
}

bool fell_out_of_log(const FollowedTable& stored, const TableSchema& now) {
  if (!takes_changes(stored.state)) return false;
  return now.membership == kNotInLog ||
         (stored.schema.membership != kNotInLog && stored.schema.membership != now.membership);
}

}  // namespace

bool SchemaFollower::looks_the_same(const FollowedTable& stored, const SourceTable& now) const {
  if (stored.state == TableState::kNeedsResync) return true;
  if (stored.state == TableState::kDropped) return false;
  Findings findings;
  if (stored.state == TableState::kSkipped) {
    if (!now.obstacle.empty()) return stored.note == now.obstacle;
    options_.selection.project(now.schema, findings, stored);
    return stored.note == join(findings.problems(), " ") ||
           (now.schema.key.empty() && stored.note == oversized_bag(stored, options_));
  }
  return now.obstacle.empty() && !fell_out_of_log(stored, now.schema) && stored.note == now.note &&
         stored.schema == options_.selection.project(now.schema, findings, stored);
}

void SchemaFollower::apply_selection() {
  for (const auto& entry : std::map(replica_.tables())) {
    changes_.forget_unlisted_names(entry.first);
    const TablePtr table = replica_.table(entry.first);
    Findings findings;
    if (!options_.selection.includes(table->schema.name)) {
      changes_.remove(*table);
      continue;
    }
    if (is_followed(table->state) &&
        options_.selection.project(table->schema.unprojected(), findings, *table) !=
            table->schema) {
      changes_.apply(*table, SchemaChange::none(table->schema), /*early=*/false);
    }
  }
  purge_outdated();
}

void SchemaFollower::purge_outdated() {
  std::vector<TablePtr> frozen;
  std::set<TableName> listed;
  for (const auto& [id, table] : std::map(replica_.tables())) {
    if (table->shadowed) changes_.purge_outdated(*table, SchemaChange::none(table->schema));
    if (!table->has_target || is_followed(table->state)) continue;
    frozen.push_back(table);
    // What the source has done to its columns matters only to a choice among them.
    if (!options_.selection.column_choice(table->schema.name).empty())
      listed.insert(table->schema.name);
  }
  std::map<TableName, Sighting> found = look_up(listed);
  for (const TablePtr& table : frozen) {
    const Sighting& now = found[table->schema.name];
    changes_.purge_outdated(*table, now ? source_.compare(table->schema, now->schema)
                                        : SchemaChange::none(table->schema));
  }
}

void SchemaFollower::survey(bool always_wait) {
  const auto wanted = [&](const TableName& name) { return options_.selection.includes(name); };
  std::vector<SourceTable> found = source_.list_tables(wanted);
  std::map<TableName, TablePtr> unseen = by_name(replica_);
  differences_.clear();
  for (SourceTable& now : found) {
    const TableName name = now.schema.name;
    const auto stored = unseen.extract(name);
    if (!stored || !looks_the_same(*stored.mapped(), now)) differences_[name] = std::move(now);
  }
  for (const auto& [name, table] : unseen) {
    if (table->state != TableState::kDropped || !wanted(name)) differences_[name] = std::nullopt;
  }
  due_at_.reset();
  if (always_wait || !differences_.empty()) due_at_ = source_.watermark();
}

void SchemaFollower::catch_up(const LogPosition& applied) {
  if (!due_at_ || !applied.covers(*due_at_)) return;
  due_at_.reset();
  const std::map<TableName, TablePtr> tables = by_name(replica_);
  std::vector<FollowedTable> newcomers;
  for (const auto& [name, now] : std::exchange(differences_, {})) {
    const auto stored = tables.find(name);
    if (stored != tables.end() && (stored->second->has_target || !now)) {
      reconcile(*stored->second, now, "", /*early=*/false);
    } else if (now) {
      newcomers.push_back(plan_table(*now, options_));
      if (stored == tables.end()) continue;
      newcomers.back().id = stored->second->id;
      newcomers.back().resync_request = stored->second->resync_request;
    }
  }
  if (!newcomers.empty()) {
    changes_.approvals().seek_for_new(newcomers);
    adopt_tables(std::move(newcomers), /*copy=*/true, options_, source_, replica_);
  }
  // Whoever waits for this survey is owed all that it saw.
  if (std::exchange(incomplete_, false)) {
    survey(/*always_wait=*/false);
    catch_up(applied);
  }
}

void SchemaFollower::disregard(TableId id) {
  incomplete_ = differences_.erase(replica_.table(id)->schema.name) != 0 || incomplete_;
}

SchemaFollower::Sighting SchemaFollower::look_up(TableId id) {
  disregard(id);
  const TableName name = replica_.table(id)->schema.name;
  return std::move(look_up(std::set{name})[name]);
}

std::map<TableName, SchemaFollower::Sighting> SchemaFollower::look_up(
    const std::set<TableName>& tables) {
  std::map<TableName, Sighting> found;
  if (tables.empty()) return found;
  for (SourceTable& now :
       source_.list_tables([&](const TableName& name) { return tables.contains(name); })) {
    const TableName name = now.schema.name;
    found[name] = std::move(now);
  }
  return found;
}

bool SchemaFollower::is_followable(const FollowedTable& stored, const Sighting& now, bool asked) {
  if (!options_.selection.includes(stored.schema.name)) {
    changes_.remove(stored);
  } else if (!now) {
    FollowedTable gone = stored;
    if (!asked && stored.state != TableState::kDropped &&
        changes_.approvals().seek_for(stored, "it was dropped or renamed"))
      ++gone.revision;
    changes_.set_aside(gone, SchemaChange::none(stored.schema), TableState::kDropped,
                       "It was dropped or renamed on the source.");
  } else if (!now->obstacle.empty()) {
    changes_.set_aside(stored, source_.compare(stored.schema, now->schema), TableState::kSkipped,
                       now->obstacle);
  } else {
    return true;
  }
  return false;
}

void SchemaFollower::reconcile(const FollowedTable& stored, const Sighting& now, std::string why,
                               bool early) {
  if (!is_followable(stored, now, /*asked=*/false)) return;
  SchemaChange change = source_.compare(stored.schema, now->schema);
  if (stored.state == TableState::kDropped) why = "a table of its name is back";
  if (stored.state == TableState::kSkipped) why = "it was SKIPPED for a while";
  if (change.copy_again.empty() && fell_out_of_log(stored, now->schema)) {
    why = "someone changed the publication, which may have left out some of its changes";
  }
  if (early && !change.emptied.empty() && change.copy_again.empty())
    why = "it lost a partition while the log was behind";
  if (!why.empty()) change.copy_again = std::move(why);
  if (early && change.copy_again.empty()) {
    change.copy_again = reader_.doubt_about_early(stored.schema, now->schema);
    change.is_precaution = !change.copy_again.empty();
  }
  FollowedTable noted = stored;
  if (is_followed(stored.state)) noted.note = now->note;
  changes_.apply(noted, change, early);
}

// Their rows must not go before the log has brought all of them.
bool SchemaFollower::defer_lost_partitions(const FollowedTable& stored, const TableSchema& now) {
  const SchemaChange change = source_.compare(stored.schema, now);
  if (change.emptied.empty() || stored.schema.unprojected().columns != now.columns) return false;
  survey(/*always_wait=*/true);
  // Meanwhile it lacks the rows of any partition that is new.
  FollowedTable behind = stored;
  behind.fall_behind(due_at_.value());
  replica_.put(std::move(behind));
  return true;
}

void SchemaFollower::check_table(TableId id, bool may_defer) {
  if (const TablePtr stored = replica_.table(id); !source_.is_current(stored->schema)) {
    const Sighting now = look_up(id);
    // What the log still has of a table that is gone belongs in its copy. A survey will mark it.
    if (now && !(may_defer && defer_lost_partitions(*stored, now->schema)))
      reconcile(*stored, now, "", /*early=*/true);
  }
  if (replica_.tables().contains(id) && takes_changes(replica_.table(id)->state) &&
      !reader_.fits(id)) {
    copy_again(id, "the log has rows whose columns cannot be matched");
  }
}

void SchemaFollower::alter(TableId id, const SchemaChange& change) {
  disregard(id);
  const TablePtr stored = replica_.table(id);
  if (change.copy_again.empty()) return changes_.apply(*stored, change, /*early=*/false);
  // The new copy has the catalog's columns. The statement says only which of them were renamed.
  const Sighting now = look_up(id);
  if (!is_followable(*stored, now, /*asked=*/false)) return;
  SchemaChange present{change.copy_again, now->schema};
  const auto name_of = &Column::name;
  if (std::ranges::equal(change.schema.columns, now->schema.columns, {}, name_of, name_of)) {
    present.origins = change.origins;
    present.is_precaution = change.is_precaution;
  }
  changes_.apply(*stored, present, /*early=*/false);
}

void SchemaFollower::copy_again(TableId id, std::string_view why) {
  const TablePtr stored = replica_.table(id);
  if (takes_changes(stored->state))
    reconcile(*stored, look_up(id), std::string(why), /*early=*/false);
}

void SchemaFollower::resync(const std::map<TableId, std::int64_t>& requests) {
  std::map<TableName, FollowedTable> asked;
  for (const auto& [id, request] : requests) {
    if (!replica_.tables().contains(id) || replica_.table(id)->resync_request >= request) continue;
    FollowedTable table = *replica_.table(id);
    table.resync_request = request;
    replica_.put(table);
    if (table.has_target) asked.emplace(table.schema.name, std::move(table));
  }
  resync_tables(asked);
}

void SchemaFollower::resync_all() {
  std::map<TableName, FollowedTable> asked;
  for (const auto& [id, table] : replica_.tables()) {
    if (table->has_target) asked.emplace(table->schema.name, *table);
  }
  resync_tables(asked);
}

void SchemaFollower::resync_tables(const std::map<TableName, FollowedTable>& asked) {
  std::set<TableName> names;
  for (const auto& [name, table] : asked) names.insert(name);
  std::map<TableName, Sighting> found = look_up(names);
  for (const auto& [name, table] : asked) {
    disregard(table.id);
    const Sighting& now = found[name];
    if (is_followable(table, now, /*asked=*/true))
      changes_.resync(table, source_.compare(table.schema, now->schema));
  }
}

}  // namespace millrace
