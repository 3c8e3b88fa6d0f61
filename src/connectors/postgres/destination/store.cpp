#include "connectors/postgres/destination/store.h"

#include <algorithm>
#include <numeric>

#include "connectors/postgres/destination/postponed_key.h"
#include "core/byte_writer.h"
#include "core/text.h"

namespace millrace::postgres::destination {
namespace {

std::string column_misfit(const StoredColumn* stored, const TableSchema& schema, std::size_t index,
                          const Site& site) {
  const Column& column = schema.columns[index];
  if (stored == nullptr) return fmt::format("it has no column {}", column.name);
  const bool in_key = std::ranges::count(schema.key, index) != 0;
  const std::string wanted = site.default_type(schema, index);
  if (!can_hold(*stored, column, wanted)) {
    return fmt::format("its column {} is {}, which would alter values; declare it {}", column.name,
                       stored->type, wanted);
  }
  if (stored->generated || (stored->identity_always && !in_key)) {
    return fmt::format("its column {} is always generated; leave it out with exclude_columns",
                       column.name);
  }
  if (in_key && stored->loose_collation) {
    return fmt::format("the collation of its column {} may take two keys for one", column.name);
  }
  return "";
}

// One dimension, counted from 1.
void append_array_header(std::string& out, Wire wire, std::size_t size) {
  const Wire element = wire == Wire::kOther ? Wire::kText : wire;
  for (const std::size_t word : {1UL, 0UL, static_cast<std::size_t>(element), size, 1UL})
    append_big_endian(out, static_cast<std::uint32_t>(word));
}

}  // namespace

std::string hazard_in(const Layout& layout, const TableName& name, const Session& session) {
  const auto hazard = [&](std::string_view words) {
    return fmt::format("the destination's table {} {}", name.qualified(), words);
  };
  if (layout.unlogged) {
    return hazard(
        "is UNLOGGED, or has a partition that is, so a crash would empty it. Change that with "
        "ALTER TABLE ... SET LOGGED.");
  }
  if (layout.has_heirs) {
    return hazard(
        "has tables that inherit from it, whose rows would be taken for its own. Part them with "
        "ALTER TABLE ... NO INHERIT until the job is finished.");
  }
  if (layout.sets_off_cascades && !session.is_replica()) {
    return hazard(
        "is the parent of a foreign key with an ON DELETE action, which the job's writes would "
        "set off. Drop that key until the job is finished, or let the account set "
        "session_replication_role.");
  }
  return "";
}

std::string misfit(const Layout& layout, const TableSchema& schema, const Site& site) {
  for (std::size_t i = 0; i < schema.columns.size(); ++i) {
    std::string how = column_misfit(layout.find(schema.columns[i].name), schema, i, site);
    if (!how.empty()) return how;
  }
  for (const StoredColumn& stored : layout.columns) {
    if (stored.not_null && stored.default_sql.empty() && !schema.find_column(stored.name))
      return fmt::format("its column {} would get no value", stored.name);
  }
  if (!schema.key.empty() && layout.key_index(schema) == nullptr &&
      !has_postponed_key(site, layout)) {
    return fmt::format(
        "it has no primary key or unique index on ({}) that is checked at once",
        join_each(schema.key, ", ", [&](std::size_t i) { return schema.columns[i].name; }));
  }
  return "";
}

std::string hash_of(std::string_view image) {
  return fmt::format("hashtextextended({}, 0)", image);
}

Store::Store(Session& session, Site& site, const FollowedTable& table, TableName name)
    : table_(table),
      name_(std::move(name)),
      layout_(site.layouts.get(session, name_)),
      all_(table.schema.columns.size()) {
  const TableSchema& schema = table.schema;
  if (const std::string hazard = hazard_in(*layout_, name_, session); !hazard.empty())
    throw Error(Reason::kDestinationConflict, "{} Then run RESUME JOB.", hazard);
  if (const std::string how = misfit(*layout_, schema, site); !how.empty()) {
    throw Error(Reason::kDestinationConflict,
                "the destination's table {} was changed, and {}. Mend it and run RESUME JOB, or "
                "run RESYNC JOB.",
                name_.qualified(), how);
  }
  for (const Column& followed : schema.columns)
    encoders_.emplace_back(*layout_->find(followed.name), followed.type.kind);
  std::iota(all_.begin(), all_.end(), 0);
  const UniqueIndex* key = layout_->key_index(schema);
  if (key == nullptr) {
    identity_ = table.is_bag() ? all_ : schema.key;
    return;
  }
  for (const std::string& part : key->columns)
    identity_.push_back(schema.find_column(part).value());
}

void Store::append_binary(std::string& out, RowView row, std::size_t column) const {
  if (!encoders_[column].append_binary(out, row[column]))
    refuse_value(row, column, encoders_[column].objection(row[column]));
}

void Store::refuse_value(RowView row, std::size_t column, std::string_view why) const {
  const TableSchema& schema = table_.schema;
  const Column& refused = schema.columns[column];
  std::string key = join_each(schema.key, ", ", [&](std::size_t i) {
    return fmt::format("{} = {}", schema.columns[i].name, to_display(row[i]));
  });
  std::erase(key, '\0');
  const bool text_would_do =
      !row[column].is_null() && !refused.own_type && refused.type.kind != TypeKind::kText;
  throw Error(
      Reason::kValueNotStorable,
      "the destination cannot hold the column {} of {}, in {}: {}. {} or leave it out with "
      "exclude_columns, and run RESUME JOB. Or correct the source's row, and run RESYNC JOB with "
      "TABLE {}.",
      refused.name, schema.name.qualified(), key.empty() ? "a row with no key" : "the row " + key,
      why,
      text_would_do
          ? fmt::format("Add it to \"table.{}.text_columns\" with ALTER JOB", schema.name.table)
          : "Change the destination's column (bytea holds any text)",
      schema.name.table);
}

Rows Store::encode(const RowSelection& rows, const ColumnList& columns, std::size_t earlier) const {
  Rows encoded{"SELECT "};
  for (const std::size_t column : columns) {
    const ColumnEncoder& encoder = encoders_[column];
    std::string& array = encoded.parameters.emplace_back();
    append_array_header(array, encoder.wire(), rows.indexes.size());
    for (const std::uint32_t index : rows.indexes) append_binary(array, rows.rows[index], column);
    encoded.sql +=
        fmt::format("{}unnest(${}::{}[])::{} AS c{}", column == columns.front() ? "" : ", ",
                    earlier + encoded.parameters.size(), wire_type(encoder.wire()),
                    encoder.stored().type, column);
  }
  return encoded;
}

std::string Store::column(std::size_t column) const {
  return quote(table_.schema.columns[column].name);
}

std::string Store::columns(const ColumnList& columns, std::string_view prefix) const {
  return join_each(columns, ", ", [&](std::size_t i) { return std::string(prefix) + column(i); });
}

std::string Store::as_rows(std::string_view alias) const {
  return join_each(all_, ", ",
                   [&](std::size_t i) { return fmt::format("{}.{} AS c{}", alias, column(i), i); });
}

// With a plain `=`, the planner may walk the whole index of a table that it takes to be empty.
std::string Store::key_match(std::string_view rows) const {
  return join_each(identity_, " AND ", [&](std::size_t i) {
    const std::string value = fmt::format("{}.c{}", rows, i);
    const bool plain = i != identity_.front() || encoders_[i].stored().is_array;
    return fmt::format("t.{} = {}", column(i), plain ? value : "ANY (ARRAY[" + value + "])");
  });
}

std::string Store::image_of_table(std::string_view alias) const {
  return fmt::format("(ROW({})::text COLLATE \"C\")", columns(all_, std::string(alias) + '.'));
}

std::string Store::image_of_rows() const {
  return fmt::format("(ROW({})::text COLLATE \"C\")",
                     join_each(all_, ", ", [](std::size_t i) { return fmt::format("v.c{}", i); }));
}

}  // namespace millrace::postgres::destination
