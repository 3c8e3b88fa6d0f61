#include "replication/table_changes.h"

#include <algorithm>
#include <utility>

#include "core/text.h"
#include "platform/failpoint.h"
#include "replication/audit.h"
#include "replication/outdated_target.h"
#include "replication/table_plan.h"

namespace millrace {
namespace {

bool is_stored_alike(const TableSchema& before, const TableSchema& after,
                     const std::vector<ColumnOrigin>& origins) {
  if (before.columns.size() != after.columns.size()) return false;
  for (std::size_t i = 0; i < after.columns.size(); ++i) {
    const Column& now = after.columns[i];
    if (origins[i].was != now.name) return false;
    // A bag's rows are found by a hash of their values in order.
    if (after.key.empty() && before.columns[i].name != now.name) return false;
    // A destination may keep more of a type than its kind, such as a length.
    const Column& old = *before.source_column(now.name);
    if (old.type != now.type || old.source_type != now.source_type) return false;
  }
  return true;
}

void begin_transition(const TableSchema& before, const LogPosition& until, FollowedTable& table) {
  const std::vector<const Column*> columns = before.source_columns();
  if (!table.transition) table.transition = {.last_old_number = columns.back()->number};
  table.transition->until = until;
  for (const Column* column : columns) {
    const std::pair former(column->name, column->number);
    if (std::ranges::count(table.transition->former_columns, former) == 0) {
      table.transition->former_columns.push_back(former);
    }
  }
}

}  // namespace

FollowedTable TableChanges::redefined(const FollowedTable& stored, const SchemaChange& change,
                                      Findings& findings) const {
  FollowedTable table = stored;
  if (is_revision(stored.schema, change)) ++table.revision;
  table.arrivals.clear();
  table.outdated_columns = trace_columns(stored, change);
  std::int64_t last_arrival = 0;
  for (const auto& [name, arrival] : stored.arrivals)
    last_arrival = std::max(last_arrival, arrival);
  if (!change.origins.empty()) {
    table.known_as.clear();
    table.listed_as.clear();
    table.ignored_columns.clear();
  }
  for (std::size_t i = 0; i < change.schema.columns.size(); ++i) {
    const std::string& name = change.schema.columns[i].name;
    const std::string& was = change.origins.empty() ? name : change.origins[i].was;
    const bool is_new = stored.schema.source_column(was) == nullptr;
    if (std::ranges::count(change.schema.key, i) != 0) {
      std::erase(table.ignored_columns, name);
    } else if (is_new ? options_.on_schema_change == OnSchemaChange::kIgnore
                      : std::ranges::count(stored.ignored_columns, was) != 0) {
      if (std::ranges::count(table.ignored_columns, name) == 0)
        table.ignored_columns.push_back(name);
    }
    const ColumnIdentity identity =
        is_new ? ColumnIdentity{name, last_arrival + 1} : stored.identity_of(was);
    if (identity.first_name != name) table.known_as[name] = identity.first_name;
    if (identity.arrival != 0) table.arrivals[name] = identity.arrival;
    if (is_new) continue;
    if (stored.listed_as.contains(was)) table.listed_as[name] = stored.listed_as.at(was);
    if (was != name) table.list_as(name, options_.selection.listings_of(stored.schema.name, was));
  }
  table.schema = options_.selection.project(change.schema, findings, table);
  return table;
}

void TableChanges::apply(const FollowedTable& stored, const SchemaChange& change, bool early) {
  Findings findings;
  FollowedTable table = redefined(stored, change, findings);
  if (!findings.problems().empty())
    return set_aside(stored, change, TableState::kSkipped, join(findings.problems(), " "));
  approvals_.seek(stored, change, table);

  std::string why = change.copy_again;
  if (why.empty() && change.may_zero_dates &&
      replica_.flush(stored).may_hold_impossible_date(stored))
    why = "it was altered under a sql_mode that zeroes impossible dates";
  if (why.empty()) why = change_in_place(stored, change, table);
  if (!why.empty()) return copy_again(stored, std::move(table), why, /*asked=*/false);
  if (table.shadowed) {
    erase_left_out(table, options_.selection, replica_);
  } else {
    table.outdated_columns.clear();
  }
  if (takes_changes(table.state)) {
    if (early && changes_columns(stored.schema, change)) {
      const LogPosition until = source_.watermark();
      begin_transition(stored.schema, until, table);
      // Its columns are ahead of its rows. But a stream counts every change only while it is LIVE.
      if (!options_.keeps_every_change) table.fall_behind(until);
    }
    reader_.follow(table);
  }
  replica_.put(std::move(table));
}

// Returns why it cannot be done after all. Rows may then have gone that the source has lost.
std::string TableChanges::change_in_place(const FollowedTable& stored, const SchemaChange& change,
                                          FollowedTable& table) {
  std::vector<ColumnOrigin> origins;
  for (const Column& column : table.schema.columns) {
    const ColumnOrigin& origin =
        origins.emplace_back(change.origins.at(change.schema.find_column(column.name).value()));
    if (origin.backfill.view().is_absent())
      return fmt::format("the column {} was added with values that the log lacks", column.name);
    const auto old = stored.schema.find_column(origin.was);
    if (!old && !origin.was.empty())
      return fmt::format("the job now follows the column {}", column.name);
    if (old ? stored.schema.columns[*old].own_type.has_value() != column.own_type.has_value()
            : column.own_type && !origin.backfill.view().is_null()) {
      return fmt::format("the column {} is stored in another form", column.name);
    }
  }
  const bool alike = is_stored_alike(stored.schema, table.schema, origins);
  if (alike && change.emptied.empty() && change.to_copy.empty()) {
    // Buffered rows are in the old order of columns.
    if (stored.schema.columns != table.schema.columns) replica_.flush(stored);
    return "";
  }
  if (table.is_bag() && !change.to_copy.empty())
    return "a partition was added, and the table has no key";

  DestinationTransaction& transaction = replica_.flush(stored);
  if (stored.audit) transaction.abandon_audit(stored);
  FollowedTable before = stored;
  forget_audit(before);
  forget_audit(table);
  for (const Partition& partition : change.emptied) {
    if (partition.bounds.empty() || !transaction.remove_within(before, partition.bounds)) {
      return fmt::format(
          "the partition {} was emptied or rewritten, and its bounds cannot tell its rows apart",
          partition.name.table);
    }
  }
  if (!alike && !transaction.alter_table(before, table, origins))
    return "the destination cannot change its table in place";
  failpoint("job.table-altered");
  // A table that is WAITING has all its partitions read in any case.
  if (takes_changes(table.state)) plan_partition_copies(stored, change, table);
  return "";
}

void TableChanges::plan_partition_copies(const FollowedTable& stored, const SchemaChange& change,
                                         FollowedTable& table) {
  const auto has = [](const std::vector<Partition>& list, const Partition& partition) {
    return std::ranges::count(list, partition.id, &Partition::id) != 0;
  };
  std::erase_if(table.copies, [&](const Copy& copy) {
    return copy.partition &&
           (!has(table.schema.partitions, *copy.partition) || has(change.to_copy, *copy.partition));
  });
  const std::vector<Partition> followed = stored.admitted_schema().partitions;
  for (const Partition& partition : change.to_copy) {
    table.copies.push_back(
        {.generation = replica_.take_id(),
         .partition = partition,
         .already_followed = has(followed, partition) && !has(change.emptied, partition)});
  }
  if (!table.copies.empty()) {
    table.state = TableState::kCopying;
  } else if (table.state == TableState::kCopying) {
    // The chunks of a copy that was given up may have been ahead of the log.
    table.state = TableState::kCatchingUp;
    raise_to(table.watermark, source_.watermark());
  }
}

void TableChanges::approve(TableId id, std::string_view what) {
  if (!approvals_.seek_for(*replica_.table(id), what)) return;
  FollowedTable table = *replica_.table(id);
  ++table.revision;
  replica_.put(std::move(table));
}

void TableChanges::forget_unlisted_names(TableId id) {
  if (replica_.table(id)->listed_as.empty()) return;
  FollowedTable table = *replica_.table(id);
  for (auto& [column, names] : table.listed_as) {
    std::erase_if(names, [&](const ColumnAlias& alias) {
      return std::ranges::count(options_.selection.listings_of(table.schema.name, alias.name),
                                alias) == 0;
    });
  }
  std::erase_if(table.listed_as, [](const auto& entry) { return entry.second.empty(); });
  replica_.put(std::move(table));
}

void TableChanges::purge_outdated(FollowedTable table, const SchemaChange& unseen) {
  if (table.has_target && !is_followed(table.state))
    choose_columns(table, unseen, options_.selection);
  erase_left_out(table, options_.selection, replica_);
  replica_.put(std::move(table));
}

void TableChanges::resync(const FollowedTable& stored, const SchemaChange& change) {
  Findings findings;
  FollowedTable table = redefined(stored, change, findings);
  if (!findings.problems().empty())
    return set_aside(stored, change, TableState::kSkipped, join(findings.problems(), " "));
  approvals_.seek_for_left_out(stored, change, table);
  copy_again(stored, std::move(table), "", /*asked=*/true);
}

// `table`, with nothing under way.
FollowedTable TableChanges::stopped(const FollowedTable& stored, FollowedTable table) {
  reader_.forget(stored.id);
  DestinationTransaction& transaction = replica_.flush(stored);
  if (stored.audit) transaction.abandon_audit(stored);
  if (stored.shadowed) transaction.drop_shadow(stored);
  table.audit.reset();
  table.copies.clear();
  table.watermark.reset();
  table.reread_watermark.reset();
  table.transition.reset();
  table.defined_at.reset();
  table.snapshot.clear();
  table.shadowed = false;
  return table;
}

void TableChanges::copy_again(const FollowedTable& stored, FollowedTable table,
                              std::string_view why, bool asked) {
  table = stopped(stored, std::move(table));
  erase_left_out(table, options_.selection, replica_);
  table.estimate = source_.estimate({&table.schema}).at(0);
  // One that was still being copied whole had leave to be.
  const bool was_copying = std::ranges::any_of(
      stored.copies, [&](const Copy& copy) { return !copy.partition && !stored.audit; });
  std::string obstacle = oversized_bag(table, options_);
  table.state = obstacle.empty() ? TableState::kWaiting : TableState::kSkipped;
  if (obstacle.empty() && !asked && !was_copying &&
      table.estimate.bytes > options_.auto_resync_max_bytes) {
    table.state = TableState::kNeedsResync;
    obstacle = fmt::format(
        "It must be copied again, because {}, and is larger than auto_resync_max_bytes. "
        "Run RESYNC JOB with TABLE {}.",
        why, table.schema.name.table);
  }
  table.shadowed = obstacle.empty();
  if (table.shadowed) obstacle = conflict_of([&] { replica_.transaction().create_shadow(table); });
  if (obstacle.empty()) {
    table.copies = {{.generation = replica_.take_id()}};
    table.whole = true;
    table.history_note = why.empty() ? "" : fmt::format("Copied again because {}.", why);
    if (!is_followed(stored.state)) table.note.clear();
  } else {
    if (std::exchange(table.shadowed, false)) table.state = TableState::kSkipped;
    table.note = std::move(obstacle);
  }
  replica_.put(std::move(table));
}

void TableChanges::set_aside(const FollowedTable& stored, const SchemaChange& unseen,
                             TableState state, std::string note) {
  FollowedTable table = stored.has_target ? stopped(stored, stored) : stored;
  table.state = state;
  table.note = std::move(note);
  table.history_note.clear();
  if (stored.state != state) reader_.release(stored.schema);
  purge_outdated(std::move(table), unseen);
}

void TableChanges::remove(const FollowedTable& stored) {
  reader_.forget(stored.id);
  reader_.release(stored.schema);
  replica_.remove(stored);
}

}  // namespace millrace
