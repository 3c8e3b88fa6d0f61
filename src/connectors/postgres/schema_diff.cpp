#include "connectors/postgres/schema_diff.h"

#include <algorithm>

#include "connectors/postgres/oids.h"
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
    return oid == oids::kText || oid == oids::kVarchar;
  };
  return old.shape == now.shape &&
         (old.type_oid == now.type_oid || (is_string(old.type_oid) && is_string(now.type_oid)));
}

const Partition* find_partition(const TableSchema& schema, const std::string& id) {
  const auto found = std::ranges::find(schema.partitions, id, &Partition::id);
  return found == schema.partitions.end() ? nullptr : &*found;
}

// A `storage` is the file node, then, for a table that could be made UNLOGGED, a slash and the oid
// of its TOAST table, which is 0 if there is none.
bool has_new_file(std::string_view before, std::string_view after) {
  return before.substr(0, before.find('/')) != after.substr(0, after.find('/'));
}

// SET UNLOGGED and back hides writes from the log, and leaves no trace but a rewrite. TRUNCATE,
// VACUUM FULL and CLUSTER can be told from that only by the TOAST table, whose oid they keep.
bool may_have_been_unlogged(std::string_view before, std::string_view after) {
  const std::size_t slash = before.find('/');
  return slash != std::string_view::npos && has_new_file(before, after) &&
         (before.ends_with("/0") || !after.ends_with(before.substr(slash)));
}

// True after TRUNCATE and VACUUM FULL too, but those touch no column.
bool has_new_storage(const TableSchema& before, const TableSchema& after) {
  return has_new_file(before.storage, after.storage) ||
         std::ranges::any_of(before.partitions, [&](const Partition& old) {
           const Partition* now = find_partition(after, old.id);
           return now != nullptr && has_new_file(old.storage, now->storage);
         });
}

// A rewrite may have computed anything, and the catalog does not keep how.
std::string doubt_about(const Column& old, const Column& now, bool rewritten) {
  if (rewritten && was_touched(old, now))
    return fmt::format("the column {} was altered, and the table rewritten", now.name);
  if (!prints_alike(old, now) || !has_same_labels(old, now))
    return fmt::format("the type of the column {} was altered", now.name);
  return "";
}

// What shows that a change came and went: the words of TableSchema::details. 0 where there is none,
// or where an older build stored only the first.
struct Traces {
  std::int64_t numbers_used = 0;  // the highest column number that the table has ever had
  std::int64_t key = 0;           // the oid of its key's constraint, or else index
  std::int64_t key_file = 0;      // the file node of that index
  std::int64_t schema_entry = 0;  // changes with SET SCHEMA, if it is published by its schema

  static Traces of(const TableSchema& schema) {
    const std::vector<std::string_view> words = split_unquoted(schema.details, ' ');
    const auto number = [&](std::size_t i) {
      return i < words.size() ? parse_number<std::int64_t>(words[i]).value_or(0) : 0;
    };
    return {number(0), number(1), number(2), number(3)};
  }
};

// Rows may have shared a key while it was away. A longer type keeps the file, and REINDEX the oid.
bool has_new_key(const Traces& before, const Traces& after) {
  return before.key != 0 && before.key != after.key &&
         (before.key_file == 0 || before.key_file != after.key_file);
}

bool has_left_its_schema(const Traces& before, const Traces& after) {
  return before.schema_entry != 0 && before.schema_entry != after.schema_entry;
}

// What the old rows have in a new column.
Value backfill_of(const TableSchema& before, const SchemaChange& change, std::size_t column) {
  const TableSchema& after = change.schema;
  const Column& now = after.columns[column];
  const std::int64_t numbers_used = Traces::of(before).numbers_used;
  const auto is_new = [&](const Column& other) { return other.number > numbers_used; };
  // One that came and went meanwhile may have had this name, and the log cannot tell them apart.
  const bool had_namesake =
      std::ranges::count_if(after.columns, is_new) < Traces::of(after).numbers_used - numbers_used;
  // A table that was attached meanwhile brings its own value.
  const bool may_be_foreign = now.missing_value && !change.to_copy.empty();
  if (!is_new(now) || had_namesake || may_be_foreign || has_new_storage(before, after))
    return Value(ValueView::absent());
  if (!now.missing_value) return {};
  RowBatch decoded;
  RowCodec(after).append_value(decoded, column, *now.missing_value);
  return Value(decoded.at(0, 0));
}

void compare_columns(const TableSchema& before, SchemaChange& change) {
  const TableSchema old = before.unprojected();
  const bool rewritten = has_new_storage(old, change.schema);
  for (std::size_t i = 0; i < change.schema.columns.size(); ++i) {
    const Column& now = change.schema.columns[i];
    const auto was = std::ranges::find(old.columns, now.number, &Column::number);
    if (was == old.columns.end()) {
      change.origins.push_back({"", backfill_of(old, change, i)});
      continue;
    }
    change.origins.push_back({was->name});
    if (change.copy_again.empty() && before.find_column(was->name))
      change.copy_again = doubt_about(*was, now, rewritten);
  }
}

void compare_partitions(const TableSchema& before, SchemaChange& change) {
  const auto is_kept = [&](const std::string& id) {
    const Partition* old = find_partition(before, id);
    const Partition* now = find_partition(change.schema, id);
    return old != nullptr && now != nullptr && old->version == now->version &&
           !may_have_been_unlogged(old->storage, now->storage);
  };
  for (const Partition& old : before.partitions) {
    if (!is_kept(old.id)) change.emptied.push_back(old);
  }
  for (const Partition& now : change.schema.partitions) {
    // A default partition may since have taken rows within the bounds of one that went.
    if (!is_kept(now.id) || (now.bounds.empty() && !change.emptied.empty()))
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
  compare_partitions(before, change);
  compare_columns(before, change);
  const Traces old = Traces::of(before);
  const Traces now = Traces::of(after);
  if (key_numbers(before) != key_numbers(after)) change.copy_again = "its key was altered";
  if (!change.copy_again.empty()) return change;
  if (may_have_been_unlogged(before.storage, after.storage))
    change.copy_again = "it was rewritten, and may have been UNLOGGED meanwhile";
  if (!before.key.empty() && has_new_key(old, now))
    change.copy_again = "its key was made anew, and may have been away meanwhile";
  if (has_left_its_schema(old, now))
    change.copy_again = "it may have been outside the published schema meanwhile";
  change.is_precaution = !change.copy_again.empty();
  return change;
}

}  // namespace millrace::postgres
