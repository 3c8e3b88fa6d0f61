#include "connectors/postgres/schema_diff.h"

#include <algorithm>

#include "connectors/postgres/row_codec.h"
#include "core/text.h"

namespace millrace::postgres {
namespace {

// Column::version is the xmin of its catalog row, then the sorted words of its type's spelling.
bool was_touched(const Column& before, const Column& after) {
  return split_unquoted(before.version, ' ').front() != split_unquoted(after.version, ' ').front();
}

bool has_same_labels(const Column& before, const Column& after) {
  const auto old_words = split_unquoted(before.version, ' ');
  const auto new_words = split_unquoted(after.version, ' ');
  return std::includes(new_words.begin() + 1, new_words.end(), old_words.begin() + 1,
                       old_words.end());
}

// Given that the stored bytes are the same.
bool prints_alike(const Column& before, const Column& after) {
  const Encoding old = Encoding::of(before);
  const Encoding now = Encoding::of(after);
  const auto is_string = [](std::uint32_t oid) {
    return oid == 25 || oid == 1043;
  };  // text, varchar
  return old.shape == now.shape &&
         (old.type_oid == now.type_oid || (is_string(old.type_oid) && is_string(now.type_oid)));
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

// A rewrite may have computed anything, and the catalog does not keep how.
std::string doubt_about(const Column* old, const Column& now, bool rewritten, bool followed) {
  if (!followed) return "";
  if (old == nullptr)
    return rewritten ? fmt::format("the column {} was added, and the table rewritten", now.name)
                     : "";
  if (rewritten && was_touched(*old, now))
    return fmt::format("the column {} was altered, and the table rewritten", now.name);
  if (!prints_alike(*old, now) || !has_same_labels(*old, now))
    return fmt::format("the type of the column {} was altered", now.name);
  return "";
}

void compare_columns(const TableSchema& before, const TableSchema& old, SchemaChange& change) {
  const TableSchema& after = change.schema;
  const bool rewritten = has_new_storage(old, after);
  RowCodec codec(after);
  for (std::size_t i = 0; i < after.columns.size(); ++i) {
    const Column& now = after.columns[i];
    const auto found = std::ranges::find(old.columns, now.number, &Column::number);
    const Column* was = found == old.columns.end() ? nullptr : &*found;
    ColumnOrigin& origin = change.origins.emplace_back();
    if (was != nullptr) origin.was = was->name;
    if (was == nullptr && now.missing_value) {
      RowBatch decoded;
      codec.append_value(decoded, i, *now.missing_value);
      origin.backfill = Value(decoded.at(0, 0));
    }
    const bool followed = was == nullptr || before.find_column(was->name);
    if (change.copy_again.empty()) change.copy_again = doubt_about(was, now, rewritten, followed);
    // A generated column that the log has only now begun to carry is not new to the rows.
    if (was == nullptr && now.number < old.columns.back().number) {
      change.copy_again = fmt::format("the log now has the column {}", now.name);
    }
  }
}

void compare_partitions(const TableSchema& before, SchemaChange& change) {
  const auto is_in = [](const TableSchema& schema, const Partition& partition) {
    const Partition* found = find_partition(schema, partition.id);
    return found != nullptr && found->version == partition.version;
  };
  for (const Partition& old : before.partitions) {
    if (!is_in(change.schema, old)) change.emptied.push_back(old);
  }
  for (const Partition& now : change.schema.partitions) {
    // A default partition may since have taken rows within the bounds of one that went.
    if (!is_in(before, now) || (now.bounds.empty() && !change.emptied.empty()))
      change.to_copy.push_back(now);
  }
}

std::vector<int> key_numbers(const TableSchema& schema) {
  std::vector<int> numbers;
  numbers.reserve(schema.key.size());
  for (const std::size_t column : schema.key) numbers.push_back(schema.columns[column].number);
  return numbers;
}

}  // namespace

SchemaChange compare_schemas(const TableSchema& before, const TableSchema& after) {
  if (before.id != after.id) return {"another table took its name", after};
  SchemaChange change{.schema = after};
  compare_columns(before, before.unprojected(), change);
  compare_partitions(before, change);
  if (key_numbers(before) != key_numbers(after)) change.copy_again = "its key was altered";
  return change;
}

}  // namespace millrace::postgres
