#include "sql/information_schema.h"

#include <functional>
#include <utility>

#include "core/error.h"
#include "sql/memory_table.h"
#include "sql/table_listing.h"

namespace millrace::sql {
namespace {

// Appends the rows that describe one database.
using DescribeDatabase = void (*)(const Namespace&, const Database&, RowBatch&);

class PerDatabaseCursor final : public RowCursor {
 public:
  PerDatabaseCursor(const Namespace& names, DescribeDatabase describe, std::size_t width)
      : names_(&names), databases_(names.databases()), describe_(describe), width_(width) {}

  bool next(RowBatch& rows) override {
    rows.reset(width_);
    while (rows.empty() && done_ < databases_.size()) {
      const Database& database = databases_[done_++];
      try {
        describe_(*names_, database, rows);
      } catch (const Error&) {
        // One that was dropped since the scan began has no rows.
        if (names_->directory->find(database.name)) throw;
      }
    }
    return !rows.empty();
  }

 private:
  const Namespace* names_;
  std::vector<Database> databases_;
  DescribeDatabase describe_;
  std::size_t width_;
  std::size_t done_ = 0;
};

class PerDatabaseTable final : public WholeTable {
 public:
  PerDatabaseTable(Namespace names, std::vector<Column> columns, DescribeDatabase describe)
      : names_(std::move(names)), columns_(std::move(columns)), describe_(describe) {}

  const std::vector<Column>& columns() const override { return columns_; }
  std::unique_ptr<RowCursor> scan_all() const override {
    return std::make_unique<PerDatabaseCursor>(names_, describe_, columns_.size());
  }

 private:
  Namespace names_;
  std::vector<Column> columns_;
  DescribeDatabase describe_;
};

void append_texts(RowBatch& rows, std::initializer_list<std::string_view> texts) {
  for (const std::string_view text : texts) rows.append(ValueView::text(text));
}

std::vector<Column> schemata_columns() {
  return text_columns(
      {"CATALOG_NAME", "SCHEMA_NAME", "DEFAULT_CHARACTER_SET_NAME", "DEFAULT_COLLATION_NAME"});
}

void describe_schema(const Namespace& /*names*/, const Database& database, RowBatch& rows) {
  append_texts(rows, {kEmbeddedCatalog, database.name, "utf8mb4", "utf8mb4_bin"});
}

std::vector<Column> tables_columns() {
  std::vector<Column> columns = text_columns(
      {"TABLE_CATALOG", "TABLE_SCHEMA", "TABLE_NAME", "TABLE_TYPE", "ENGINE", "TABLE_COMMENT"});
  columns.push_back({"TABLE_ROWS", {TypeKind::kInteger}});
  return columns;
}

void describe_tables(const Namespace& names, const Database& database, RowBatch& rows) {
  for (const ListedTable& table : list_tables(names, database, Detail::kNames)) {
    append_texts(rows, {kEmbeddedCatalog, database.name, table.name, table.kind, "SQLite", ""});
    rows.append({});
  }
}

std::vector<Column> columns_columns() {
  std::vector<Column> columns = text_columns(
      {"TABLE_CATALOG", "TABLE_SCHEMA", "TABLE_NAME", "COLUMN_NAME", "IS_NULLABLE", "DATA_TYPE",
       "COLUMN_TYPE", "COLUMN_KEY", "EXTRA", "COLUMN_COMMENT", "COLUMN_DEFAULT"});
  for (const char* name :
       {"ORDINAL_POSITION", "NUMERIC_PRECISION", "NUMERIC_SCALE", "CHARACTER_MAXIMUM_LENGTH"}) {
    columns.push_back({name, {TypeKind::kInteger}});
  }
  return columns;
}

void describe_columns(const Namespace& names, const Database& database, RowBatch& rows) {
  for (const ListedTable& table : list_tables(names, database, Detail::kColumns)) {
    std::int64_t position = 0;
    for (const ListedColumn& column : table.columns) {
      const std::string type = type_name(column.type);
      append_texts(rows, {kEmbeddedCatalog, database.name, table.name, column.name,
                          column.nullable ? "YES" : "NO", type.substr(0, type.find('(')), type,
                          column.key_position > 0 ? "PRI" : "", "", ""});
      rows.append({});
      rows.append(ValueView::integer(++position));
      const bool sized = column.type.kind == TypeKind::kDecimal && column.type.precision > 0;
      rows.append(sized ? ValueView::integer(column.type.precision) : ValueView());
      rows.append(sized ? ValueView::integer(column.type.scale) : ValueView());
      rows.append({});
    }
  }
}

}  // namespace

Namespace with_information_schema(Namespace names) {
  const Namespace described = names;
  const auto add = [&](const char* name, std::vector<Column> columns, DescribeDatabase describe) {
    names.provided.push_back(
        {"information_schema", name,
         std::make_shared<PerDatabaseTable>(described, std::move(columns), describe)});
  };
  add("schemata", schemata_columns(), describe_schema);
  add("tables", tables_columns(), describe_tables);
  add("columns", columns_columns(), describe_columns);
  return names;
}

}  // namespace millrace::sql
