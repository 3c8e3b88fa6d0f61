#include "replication/approvals.h"

#include <algorithm>
#include <set>

#include "core/text.h"

namespace millrace {
namespace {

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
    const Column* old = before.source_column(change.origins[i].was);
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

// One that is also copied again may only have been rewritten.
std::vector<std::string> describe_truncations(const SchemaChange& change) {
  std::vector<std::string> words;
  for (const Partition& partition : change.emptied) {
    const auto is_in = [&](const std::vector<Partition>& list) {
      return std::ranges::count(list, partition.id, &Partition::id) != 0;
    };
    if (is_in(change.schema.partitions) && !is_in(change.to_copy))
      words.push_back(fmt::format("the partition {} was truncated", partition.name.table));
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

// Whether `now` stands where `old` stood, among the other columns that kept their names.
bool has_place_of(const Column& now, const Column& old, const TableSchema& before,
                  const TableSchema& after) {
  return std::ranges::all_of(before.source_columns(), [&](const Column* other) {
    const Column* same = after.source_column(other->name);
    return same == nullptr || other->name == now.name || other->name == old.name ||
           (other->number < old.number) == (same->number < now.number);
  });
}

// With no word of which column became which, a left-out one may be back under another name. A
// rename keeps a column's place, so that shows also where names have been reused.
bool may_expose_left_out(const TableSchema& before, const SchemaChange& change,
                         const TableSchema& after) {
  const auto may_be_followed = [&](const Column& left_out) {
    const Column* namesake = after.source_column(left_out.name);
    return std::ranges::any_of(after.columns, [&](const Column& followed) {
      const Column* old = before.source_column(followed.name);
      if (namesake == nullptr && old == nullptr) return true;
      const bool seems_itself = namesake == nullptr
                                    ? has_place_of(followed, *old, before, after)
                                    : (old != nullptr && old->number < left_out.number) ==
                                          (followed.number < namesake->number);
      return !seems_itself && has_place_of(followed, left_out, before, after);
    });
  };
  return change.origins.empty() && std::ranges::any_of(before.left_out, may_be_followed);
}

// The number keeps an approval from covering a later change of the same kind.
std::string message_of(const FollowedTable& stored, std::string_view what) {
  return fmt::format("{} has changed (change {}): {} Run RESUME JOB to go on.",
                     stored.schema.name.qualified(), stored.revision + 1, what);
}

}  // namespace

bool changes_columns(const TableSchema& before, const SchemaChange& change) {
  const ColumnChanges words = describe_columns(before, change);
  return !words.added.empty() || !words.others.empty();
}

bool is_revision(const TableSchema& before, const SchemaChange& change) {
  const auto id_of = &Partition::id;
  return changes_columns(before, change) ||
         !std::ranges::equal(before.partitions, change.schema.partitions, {}, id_of, id_of) ||
         !describe_truncations(change).empty();
}

bool Approvals::is_approved(const FollowedTable& stored, std::string_view what) const {
  return std::ranges::count(approved_, message_of(stored, what)) != 0;
}

void Approvals::require(const FollowedTable& stored, std::string_view what) const {
  if (!is_approved(stored, what))
    throw Error(Reason::kSchemaChanged, "{}", message_of(stored, what));
}

bool Approvals::seek_for_left_out(const FollowedTable& stored, const SchemaChange& change,
                                  const FollowedTable& table) const {
  std::vector<std::string> doubts{doubt_about_names(stored, change, table)};
  if (!change.copy_again.empty()) doubts.push_back(exposure_by(table, stored.schema));
  std::erase(doubts, "");
  for (const std::string& doubt : doubts) require(stored, doubt);
  return !doubts.empty();
}

std::string Approvals::doubt_about_names(const FollowedTable& stored, const SchemaChange& change,
                                         const FollowedTable& table) const {
  if (may_expose_left_out(stored.schema, change, table.schema)) {
    return "a column that is left out may have a new name. Set exclude_columns or "
           "include_columns with ALTER JOB if it has.";
  }
  std::vector<std::string> renames;
  for (std::size_t i = 0; i < change.origins.size(); ++i) {
    const std::string& was = change.origins[i].was;
    const std::string& name = change.schema.columns[i].name;
    if (!was.empty() && table.schema.find_column(name) && !stored.schema.find_column(was) &&
        was != name && selection_.leaves_out(stored.schema.name, stored.names_of(was)))
      renames.push_back(fmt::format("{} to {}", was, name));
  }
  if (renames.empty()) return "";
  return fmt::format(
      "a column that is left out was renamed to one that is included: {}. "
      "Set exclude_columns with ALTER JOB to keep it out.",
      join(renames));
}

void Approvals::seek(const FollowedTable& stored, const SchemaChange& change,
                     const FollowedTable& table) const {
  // With no origins, there is no more to say of it.
  if (seek_for_left_out(stored, change, table) && change.origins.empty()) return;
  ColumnChanges words = describe_columns(stored.schema, change);
  const auto add = [&](const std::vector<std::string>& more) {
    words.others.insert(words.others.end(), more.begin(), more.end());
  };
  add(describe_partitions(stored.schema, change.schema, "removed"));
  add(describe_truncations(change));
  if (behavior_ == OnSchemaChange::kPause) {
    add(words.added);
    add(describe_partitions(change.schema, stored.schema, "added"));
  }
  if (!words.others.empty()) seek_for(stored, join(words.others));
}

bool Approvals::seek_for(const FollowedTable& stored, std::string_view what) const {
  const std::string words =
      fmt::format("{}. schema_change_behavior stops the job before such a change.", what);
  if (behavior_ != OnSchemaChange::kEvolve && stored.state != TableState::kSkipped)
    require(stored, words);
  return is_approved(stored, words);
}

std::string Approvals::exposure_by(const FollowedTable& table, const TableSchema& before) const {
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

void Approvals::seek_for_new(const std::vector<FollowedTable>& newcomers) const {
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
  require(*first, words);
}

}  // namespace millrace
