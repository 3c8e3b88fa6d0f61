#include "connectors/iceberg/destination/publisher.h"

#include <algorithm>

#include "connectors/iceberg/destination/delete_files.h"
#include "connectors/iceberg/destination/reconciliation.h"
#include "connectors/iceberg/destination/sheet_rows.h"
#include "connectors/iceberg/expiry.h"
#include "connectors/lake/impatience.h"
#include "core/encoding.h"
#include "platform/failpoint.h"
#include "platform/random.h"

namespace millrace::iceberg::destination {
namespace {

constexpr int kCommitAttempts = 12;
// A file of at least this weight is written anew once a quarter of its rows are dead.
constexpr std::int64_t kWeightWorthPurging = std::int64_t{384} << 10U;

void pause_after_race(int attempt, const TableName& name, const Patience& patience) {
  if (attempt == kCommitAttempts) {
    throw Error(Reason::kDestinationError,
                "other writers of the table {} committed first, {} times in a row.",
                name.qualified(), attempt);
  }
  lake::pause_within(patience,
                     std::chrono::microseconds(random_id() % (1000 << std::min(attempt, 9))));
}

Properties marks_of(const JobSpec& job) {
  return {{std::string(kOwnerProperty), job.uid},
          {std::string(kOwnerNameProperty), job.definition.name}};
}

std::vector<DataFile> files_to_compact(const std::vector<DataFile>& files) {
  std::vector<std::int64_t> weights;
  for (const DataFile& file : files) {
    if (file.weight >= kWeightWorthPurging && file.dead * 4 > file.rows) return {file};
    weights.push_back(file.weight);
  }
  std::vector<DataFile> chosen;
  for (const std::size_t index : crowded_tier(weights)) chosen.push_back(files[index]);
  return chosen;
}

// Gives the id that the schema will have.
int add_schema_updates(const Target& target, const Table& table, Json& updates) {
  const Schema& schema = target.rows.schema;
  if (schema == table.schema()) return table.schema_id;
  const auto known = std::ranges::find_if(
      table.schemas, [&](const auto& entry) { return entry.second == schema; });
  const bool is_new = known == table.schemas.end();
  const int id = is_new ? table.schemas.rbegin()->first + 1 : known->first;
  if (is_new)
    updates.push_back({{"action", "add-schema"},
                       {"schema", schema_json(schema, id)},
                       {"last-column-id", target.last_column_id}});
  updates.push_back({{"action", "set-current-schema"}, {"schema-id", is_new ? -1 : id}});
  return id;
}

}  // namespace

void Publisher::publish(bool every_table, bool minds_losses, const std::function<void()>& working) {
  working_ = working;
  minds_losses_ = minds_losses;
  for (const TableName& name : Turn(staging_, working_).target_names(!every_table)) {
    const bool has_committed = publish_table(name) == Outcome::kCommitted;
    if (has_committed && stage_compaction(name)) publish_table(name);
    if (has_committed) upkeep_.after_commit(name, working_);
    let_go(name);
  }
  Turn turn(staging_, working_);
  turn.sql("PRAGMA incremental_vacuum").run();
  turn.commit();
  staging_.set_due(Instant::max());
}

Publisher::Outcome Publisher::publish_table(const TableName& name) try {
  for (int attempts = 1;; ++attempts) {
    working_();
    const Outcome outcome = attempt(name);
    if (outcome != Outcome::kOvertaken) return outcome;
    pause_after_race(attempts, name, site_.patience());
  }
} catch (const Error& error) {
  if (error.reason() != Reason::kDamaged) throw;
  throw Error(Reason::kDamaged, "{} If it cannot be mended, drop the table {}, and run RESYNC JOB.",
              error.what(), name.qualified());
}

// Gives the table if there is something to commit.
LoadedTable Publisher::prepare(const TableName& name) {
  LoadedTable table = site_.load(name);
  Turn turn(staging_, working_);
  Target& target = *turn.find_target(name);
  if (target.replaces_all) check_staged_files(turn, target, table.get());
  if (minds_losses_ && target.table && target.is_followed)
    require_not_lost(target, table.get(), site_.job());
  if (target.is_frozen || !why_lost(target, table.get(), site_.job()).empty()) return nullptr;
  if (target.uuid.empty()) table = create(target);
  if (publications_of(*table) > target.publications || target.publications == 0) {
    site_.directory().complete(*table, site_.patience());
    changed_(name);
  }
  reconcile(turn, target, table);
  const bool is_dirty = target.is_dirty;
  if (is_dirty) {
    SheetRows(turn, target, target.rows).flush();
    target.intended = {random_id(), table->last_sequence + 1};
    if (target.attempt.empty()) target.attempt = random_uuid();
  }
  turn.commit();
  return is_dirty ? table : nullptr;
}

LoadedTable Publisher::create(Target& target) {
  site_.directory().create(target.name, target.rows.schema, marks_of(site_.job()),
                           site_.patience());
  failpoint("iceberg.table-created");
  LoadedTable table = site_.load(target.name);
  if (!table)
    throw Error(Reason::kDestinationError, "the catalog did not make the table {}.",
                target.name.qualified());
  const std::string owner = table->property(kOwnerProperty);
  if (table->current_snapshot || table->format != 2 || !table->unpartitioned_spec() ||
      (!owner.empty() && owner != site_.job().uid)) {
    throw Error(Reason::kDestinationConflict,
                "someone else has just made the table {}. Drop it, then resume the job.",
                target.name.qualified());
  }
  target.uuid = table->uuid;
  return table;
}

Publisher::Outcome Publisher::attempt(const TableName& name) {
  const LoadedTable table = prepare(name);
  if (!table) return Outcome::kNothingToDo;
  failpoint("iceberg.commit-intended");
  Turn turn(staging_, working_);
  Target& target = *turn.find_target(name);
  const Json updates = updates_for(turn, target, *table);
  if (!updates.empty()) {
    failpoint("iceberg.manifests-written");
    if (!site_.directory().commit(*table, updates, site_.patience())) return Outcome::kOvertaken;
    failpoint("iceberg.committed");
    changed_(name);
    ++target.publications;
    if (target.rows.schema != table->schema()) target.last_table_column_id = target.last_column_id;
  }
  mark_published(turn, target);
  turn.commit();
  return updates.empty() ? Outcome::kNothingToDo : Outcome::kCommitted;
}

// Empty if the table already shows all that is staged.
Json Publisher::updates_for(Turn& turn, Target& target, const Table& table) {
  Json updates = Json::array();
  const Json snapshot =
      snapshot_for(turn, target, table, add_schema_updates(target, table, updates));
  if (snapshot.is_null()) {
    target.intended = target.head;
  } else {
    updates.push_back({{"action", "add-snapshot"}, {"snapshot", snapshot}});
    updates.push_back({{"action", "set-snapshot-ref"},
                       {"ref-name", "main"},
                       {"type", "branch"},
                       {"snapshot-id", snapshot.at("snapshot-id")}});
  }
  if (updates.empty() && table.property(kOwnerProperty) == site_.job().uid) return updates;
  Properties marks = marks_of(site_.job());
  marks[std::string(kPublicationProperty)] = std::to_string(target.publications + 1);
  marks[std::string(kAttemptProperty)] = target.attempt;
  updates.push_back({{"action", "set-properties"}, {"updates", marks}});
  // Only with a snapshot: the expiry of its parent will remove the files, if nothing does before.
  const std::vector<std::int64_t> expired = expired_snapshots(table, upkeep_.cutoff());
  if (!snapshot.is_null() && !expired.empty()) updates.push_back(removal_of(expired));
  return updates;
}

// Null if no file comes or goes.
Json Publisher::snapshot_for(Turn& turn, Target& target, const Table& table, int schema_id) {
  const std::vector<ManifestRecord> list =
      read_manifest_list(table, table.current(), site_.patience());
  const LiveFiles live(table, list, site_.patience());
  NextSnapshot next{.id = target.intended.snapshot.value(),
                    .schema = target.rows.schema,
                    .schema_id = schema_id,
                    .keeps_rows = target.only_compacts,
                    .summary = marks_of(site_.job())};
  std::vector<DataFile> kept = list_files(turn, target.rows);
  std::erase_if(kept, [](const DataFile& file) { return file.dead == file.rows; });
  std::set<std::string_view> paths;
  for (const DataFile& file : kept) {
    paths.insert(file.path);
    if (file.unpublished) next.added.push_back({Content::kData, file.path, *file.unpublished});
  }
  for (const ContentFile* file : live.data) {
    if (!paths.contains(file->path)) next.removed.insert(file);
  }
  write_delete_files(turn, target, table, live, kept, next);
  if (next.added.empty() && next.removed.empty()) return {};
  next.summary[std::string(kPublicationProperty)] = std::to_string(target.publications + 1);
  if (const auto position = turn.job_position("SELECT position FROM job"))
    next.summary["millrace.position"] = encode(*position);
  return write_snapshot(table, list, live, next, site_.patience());
}

// A table that is being copied, or just was, is spared: someone is waiting for it.
bool Publisher::stage_compaction(const TableName& name) {
  Turn turn(staging_, working_);
  Target& target = *turn.find_target(name);
  const bool is_spared =
      target.is_loading || !target.table || std::exchange(target.was_just_loaded, false);
  const std::vector<DataFile> chosen =
      is_spared ? std::vector<DataFile>() : files_to_compact(list_files(turn, target.rows));
  if (!chosen.empty()) {
    SheetRows(turn, target, target.rows).rewrite(chosen);
    target.is_dirty = target.only_compacts = true;
  }
  turn.commit();
  return !chosen.empty();
}

void Publisher::let_go(const TableName& name) {
  if (Turn(staging_, working_).find_target(name)->table) return;
  // While the table is still ours: afterwards its files may be another job's.
  const LoadedTable table = site_.load(name);
  if (table && table->property(kOwnerProperty) == site_.job().uid) upkeep_.tidy(name, working_);
  disown(site_, name);
  failpoint("iceberg.disowned");
  Turn turn(staging_, working_);
  const Target& target = *turn.find_target(name);
  SheetRows(turn, target, target.rows).clear();
  turn.remove_target(name);
  turn.commit();
}

void disown(Site& site, const TableName& name) {
  const Json updates = {
      {{"action", "remove-properties"},
       {"removals", {kOwnerProperty, kOwnerNameProperty, kPublicationProperty, kAttemptProperty}}}};
  for (int attempts = 1;; ++attempts) {
    const LoadedTable table = site.load(name);
    if (!table || table->property(kOwnerProperty) != site.job().uid) return;
    if (site.directory().commit(*table, updates, site.patience())) return;
    pause_after_race(attempts, name, site.patience());
  }
}

}  // namespace millrace::iceberg::destination
