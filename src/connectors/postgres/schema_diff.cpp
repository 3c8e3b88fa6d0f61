#include "connectors/postgres/schema_diff.h"

#include <algorithm>

#include "core/text.h"

namespace millrace::postgres {
namespace {

// Column::version is the xmin of its catalog row, then the sorted words of its type's spelling.
bool was_touched(const Column& before, const Column& after) {
  return split_unquoted(before.version, ' ').front() != split_unquoted(after.version, ' ').front();
}

bool prints_as_before(const Column& before, const Column& after) {
  const auto old_words = split_unquoted(before.version, ' ');
  const auto new_words = split_unquoted(after.version, ' ');
  return std::includes(new_words.begin() + 1, new_words.end(), old_words.begin() + 1,
                       old_words.end());
}

const Partition* find_partition(const TableSchema& schema, const std::string& id) {
  const auto found = std::ranges::find(schema.partitions, id, &Partition::id);
  return found == schema.partitions.end() ? nullptr : &*found;
}

// True after TRUNCATE and VACUUM FULL too, but those touch no column.
bool has_new_storage(const TableSchema& before, const TableSchema& after) {
  return before.storage != after.storage ||
         std::ranges::any_of(before.partitions, [&](const Partition& old) {
           const Partition* now = find_partition(after, old.id);
           return now != nullptr && now->storage != old.storage;
         });
}

std::string describe_columns(const TableSchema& before, const TableSchema& after) {
  const bool rewritten = has_new_storage(before, after);
  const std::vector<const Column*> old_columns = before.source_columns();
  const std::vector<const Column*> new_columns = after.source_columns();
  for (std::size_t i = 0; i < old_columns.size(); ++i) {
    const Column& old = *old_columns[i];
    if (i == new_columns.size() || new_columns[i]->number != old.number) {
      return fmt::format("the column {} was dropped", old.name);
    }
    const Column& now = *new_columns[i];
    if (now.name != old.name) return fmt::format("the column {} was renamed", old.name);
    if (now.encoding != old.encoding || !prints_as_before(old, now) ||
        (rewritten && was_touched(old, now))) {
      return fmt::format("the type of the column {} was altered", old.name);
    }
  }
  if (new_columns.size() == old_columns.size()) return "";
  return fmt::format("the column {} was added", new_columns.back()->name);
}

}  // namespace

SchemaChange compare_schemas(const TableSchema& before, const TableSchema& after) {
  if (before.id != after.id) return {"another table took its name"};
  SchemaChange change{describe_columns(before, after)};
  if (change.description.empty() && before.key != after.key)
    change.description = "its key was altered";
  for (const Partition& old : before.partitions) {
    const Partition* now = find_partition(after, old.id);
    if (now != nullptr && now->version == old.version) continue;
    change.description =
        fmt::format("its partition {} was dropped, detached or emptied", old.name.table);
  }
  for (const Partition& now : after.partitions) {
    if (find_partition(before, now.id) == nullptr) change.new_partitions.push_back(now);
  }
  return change;
}

}  // namespace millrace::postgres
