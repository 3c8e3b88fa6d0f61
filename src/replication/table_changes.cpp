#include "replication/table_changes.h"

#include <algorithm>
#include <set>
#include <utility>

#include "core/text.h"
#include "platform/failpoint.h"
#include "replication/audit.h"
#include "replication/table_plan.h"

namespace millrace {
namespace {

const Column* source_column(const TableSchema& schema, std::string_view name) {
  for (const auto* list : {&schema.columns, &schema.left_out}) {
    const auto found = std::ranges::find(*list, name, &Column::name);
    if (found != list->end()) return &*found;
  }
  return nullptr;
}

// What happened to the columns, in words.
struct ColumnChanges {
  std::vector<std::string> added;
  std::vector<std::string> others;
};

ColumnChanges describe_columns(const TableSchema& before, const SchemaChange& change) {
  ColumnChanges words;
  if (!change.copy_again.empty() && !change.is_precaution)
    words.others.push_back(change.copy_again);
  if (change.origins.empty()) return words;
  for (std::size_t i = 0; i < change.origins.size(); ++i) {
    const Column& now = change.schema.columns[i];
    const Column* old = source_column(before, change.origins[i].was);
    if (old == nullptr) {
      words.added.push_back(fmt::format("the column {} was added", now.name));
    } else if (old->name != now.name) {
      words.others.push_back(fmt::format("the column {} was renamed to {}", old->name, now.name));
    } else if (old->own_type.value_or(old->type) != now.type ||
               (old->encoding != now.encoding && old->source_type != now.source_type)) {
      words.others.push_back(fmt::format("the column {} became {}", now.name, now.source_type));
    }
  }
  for (const Column* old : before.source_columns()) {
    if (std::ranges::count(change.origins, old->name, &ColumnOrigin::was) == 0) {
      words.others.push_back(fmt::format("the column {} was dropped", old->name));
    }
  }
  return words;
}

// The partitions of `from` that `in` lacks, in words.
std::vector<std::string> describe_partitions(const TableSchema& from, const TableSchema& in,
                                             std::string_view how) {
  std::set<std::string_view> known;
  for (const Partition& partition : in.partitions) known.insert(partition.id);
  std::vector<std::string> words;
  for (const Partition& partition : from.partitions) {
    if (!known.contains(partition.id))
      words.push_back(fmt::format("the partition {} was {}", partition.name.table, how));
  }
  return words;
}

// Of the columns that the job's properties keep out of `known`, one that `newcomer` would bring in,
// if it looks like that table under another name: renamed, detached or rebuilt.
const Column* column_exposed_by(const TableSchema& newcomer, const FollowedTable& known) {
  const auto is_brought = [&](const Column& column) {
    return newcomer.find_column(column.name) &&
           std::ranges::count(known.ignored_columns, column.name) == 0;
  };
  const auto exposed = std::ranges::find_if(known.schema.left_out, is_brought);
  const bool is_alike = exposed != known.schema.left_out.end() &&
                        2 * std::ranges::count_if(known.schema.columns, is_brought) >
                            std::ssize(known.schema.columns);
  return is_alike ? &*exposed : nullptr;
}

// With no word of which column became which, a left-out one may be back under another name.
bool may_expose_left_out(const TableSchema& before, const TableSchema& after) {
  const auto is_gone = [&](const Column& column) {
    return source_column(after, column.name) == nullptr;
  };
  const auto is_new = [&](const Column& column) {
    return source_column(before, column.name) == nullptr;
  };
  return std::ranges::any_of(before.left_out, is_gone) &&
         std::ranges::any_of(after.columns, is_new);
}

bool is_stored_alike(const TableSchema& before, const TableSchema& after,
                     const std::vector<ColumnOrigin>& origins) {
  if (before.columns.size() != after.columns.size()) return false;
  for (std::size_t i = 0; i < after.columns.size(); ++i) {
    const Column& now = after.columns[i];
    if (origins[i].was != now.name) return false;
    // A bag's rows are found by a hash of their values in order.
    if (after.key.empty() && before.columns[i].name != now.name) return false;
    // A destination may keep more of a type than its kind, such as a length.
    const Column& old = *source_column(before, now.name);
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

TableSchema TableChanges::project(const FollowedTable& table, const TableSchema& schema,
                                  Findings& findings) const {
  return options_.selection.project(schema, findings, table.known_as, table.ignored_columns);
}

FollowedTable TableChanges::redefined(const FollowedTable& stored, const SchemaChange& change,
                                      Findings& findings) const {
  FollowedTable table = stored;
  table.arrivals.clear();
  std::int64_t last_arrival = 0;
  for (const auto& [name, arrival] : stored.arrivals)
    last_arrival = std::max(last_arrival, arrival);
  if (!change.origins.empty()) {
    table.known_as.clear();
    table.ignored_columns.clear();
  }
  for (std::size_t i = 0; i < change.schema.columns.size(); ++i) {
    const std::string& name = change.schema.columns[i].name;
    const std::string& was = change.origins.empty() ? name : change.origins[i].was;
    const bool is_new = source_column(stored.schema, was) == nullptr;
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
  }
  table.schema = project(table, change.schema, findings);
  return table;
}

void TableChanges::require_approval(const FollowedTable& stored, std::string_view what) const {
  // The number keeps an approval from covering a later change of the same kind.
  const std::string message =
      fmt::format("{} has changed (change {}): {} Run RESUME JOB to go on.",
                  stored.schema.name.qualified(), stored.revision + 1, what);
  if (std::ranges::count(approved_, message) == 0)
    throw Error(Reason::kSchemaChanged, "{}", message);
}

void TableChanges::seek_approval(const FollowedTable& stored, const SchemaChange& change,
                                 const FollowedTable& table) const {
  if (change.origins.empty() && may_expose_left_out(stored.schema, table.schema)) {
    return require_approval(stored,
                            "a column that is left out may have a new name. Set exclude_columns or "
                            "include_columns with ALTER JOB if it has.");
  }
  if (const std::string exposure =
          change.copy_again.empty() ? "" : exposure_by(table, stored.schema);
      !exposure.empty())
    return require_approval(stored, exposure);
  if (options_.on_schema_change == OnSchemaChange::kEvolve || stored.state == TableState::kSkipped)
    return;
  ColumnChanges words = describe_columns(stored.schema, change);
  const auto add = [&](const std::vector<std::string>& more) {
    words.others.insert(words.others.end(), more.begin(), more.end());
  };
  add(describe_partitions(stored.schema, change.schema, "removed"));
  if (options_.on_schema_change == OnSchemaChange::kPause) {
    add(words.added);
    add(describe_partitions(change.schema, stored.schema, "added"));
  }
  if (words.others.empty()) return;
  require_approval(stored,
                   fmt::format("{}. schema_change_behavior stops the job before such a change.",
                               join(words.others)));
}

std::string TableChanges::exposure_by(const FollowedTable& table, const TableSchema& before) const {
  for (const auto& [id, known] : replica_.tables()) {
    const Column* exposed = id == table.id ? nullptr : column_exposed_by(table.schema, *known);
    if (exposed == nullptr || before.find_column(exposed->name)) continue;
    return fmt::format(
        "it has the column {}, which is left out of {}. Set exclude_columns or exclude_tables with "
        "ALTER JOB if it is the same.",
        exposed->name, known->schema.name.qualified());
  }
  return "";
}

void TableChanges::seek_approval_of_new(const std::vector<FollowedTable>& newcomers) const {
  const auto leaves_out = [](const auto& entry) { return !entry.second->schema.left_out.empty(); };
  if (std::ranges::none_of(replica_.tables(), leaves_out)) return;
  const auto exposes = [&](const FollowedTable& table) {
    return table.id == 0 && !exposure_by(table, {}).empty();
  };
  const auto first = std::ranges::find_if(newcomers, exposes);
  if (first == newcomers.end()) return;
  std::string words = exposure_by(*first, {});
  if (const auto more = std::count_if(first + 1, newcomers.end(), exposes); more > 0)
    words += fmt::format(" Likewise for {} more new tables.", more);
  require_approval(*first, words);
}

void TableChanges::apply(const FollowedTable& stored, const SchemaChange& change, bool early) {
  Findings findings;
  FollowedTable table = redefined(stored, change, findings);
  if (!findings.problems().empty())
    return set_aside(stored, TableState::kSkipped, join(findings.problems(), " "));
  seek_approval(stored, change, table);
  const ColumnChanges words = describe_columns(stored.schema, change);
  const bool columns_changed = !words.added.empty() || !words.others.empty();
  const auto id_of = &Partition::id;
  if (columns_changed ||
      !std::ranges::equal(stored.schema.partitions, change.schema.partitions, {}, id_of, id_of))
    ++table.revision;

  const std::string why =
      change.copy_again.empty() ? change_in_place(stored, change, table) : change.copy_again;
  if (!why.empty()) return copy_again(stored, std::move(table), why, /*asked=*/false);
  if (takes_changes(table.state)) {
    if (early && columns_changed) {
      const LogPosition until = source_.watermark();
      begin_transition(stored.schema, until, table);
      // Its columns are ahead of its rows. But a stream counts every change only while it is LIVE.
      if (!options_.keeps_every_change) {
        if (table.state == TableState::kLive) table.state = TableState::kCatchingUp;
        raise_to(table.watermark, until);
      }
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

void TableChanges::resync(const FollowedTable& stored, const SchemaChange& change) {
  Findings findings;
  FollowedTable table = redefined(stored, change, findings);
  if (!findings.problems().empty())
    return set_aside(stored, TableState::kSkipped, join(findings.problems(), " "));
  if (change.origins.empty() && may_expose_left_out(stored.schema, table.schema))
    seek_approval(stored, change, table);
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

void TableChanges::set_aside(const FollowedTable& stored, TableState state, std::string note) {
  FollowedTable table = stored.has_target ? stopped(stored, stored) : stored;
  table.state = state;
  table.note = std::move(note);
  table.history_note.clear();
  if (stored.state != state) reader_.release(stored.schema);
  replica_.put(std::move(table));
}

void TableChanges::remove(const FollowedTable& stored) {
  reader_.forget(stored.id);
  reader_.release(stored.schema);
  replica_.remove(stored);
}

}  // namespace millrace
