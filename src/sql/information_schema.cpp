#include "sql/information_schema.h"

#include <utility>

#include "sql/listing_table.h"
#include "sql/syntax/statement_limits.h"

namespace millrace::sql {
namespace {

using Fields = std::vector<ListingField>;
using Holds = ListingField::Holds;

Value catalog_name(const Described& it) { return Value::text(it.catalog); }
Value database_name(const Described& it) { return Value::text(it.database); }
Value table_name(const Described& it) { return Value::text(it.table->name); }
Value column_name(const Described& it) { return Value::text(it.column->name); }
Value index_name(const Described& it) { return Value::text(it.index->name); }
Value position(const Described& it) { return Value::integer(it.position); }
Value blank(const Described& /*it*/) { return Value::text(""); }
Value text_collation(const Described& /*it*/) { return Value::text(kTextCollation); }

// An outside table's count would cost a remote call for each row of the listing.
Value table_rows(const Described& it) {
  if (it.embedded == nullptr) return {};
  const StatisticsPtr statistics = it.embedded->statistics_of(it.database, it.table->name);
  return statistics->trusted() ? Value::integer(statistics->rows) : Value();
}

Value data_type(const Described& it) {
  const std::string type = type_name(it.column->type);
  return Value::text(type.substr(0, type.find('(')));
}

Value longest_value(const Described& it) {
  const TypeKind kind = it.column->type.kind;
  const bool is_string =
      kind == TypeKind::kText || kind == TypeKind::kBinary || kind == TypeKind::kJson;
  return is_string ? Value::integer(kMaxValueBytes) : Value();
}

// Those of the type that type_name gives, as MySQL has them.
Value numeric_precision(const Described& it) {
  const ColumnType& type = it.column->type;
  switch (type.kind) {
    case TypeKind::kBoolean: return Value::integer(3);
    case TypeKind::kInteger: return Value::integer(19);
    case TypeKind::kFloat: return Value::integer(12);
    case TypeKind::kDouble: return Value::integer(22);
    case TypeKind::kDecimal: return type.precision > 0 ? Value::integer(type.precision) : Value();
    default: return {};
  }
}

Value numeric_scale(const Described& it) {
  const ColumnType& type = it.column->type;
  if (type.kind == TypeKind::kBoolean || type.kind == TypeKind::kInteger) return Value::integer(0);
  return type.kind == TypeKind::kDecimal && type.precision > 0 ? Value::integer(type.scale)
                                                               : Value();
}

Value datetime_precision(const Described& it) {
  return has_clock(it.column->type.kind) ? Value::integer(6) : Value();
}

Value if_text(const Described& it, std::string_view text) {
  return it.column->type.kind == TypeKind::kText ? Value::text(text) : Value();
}

Fields about_table(const Fields& own) {
  Fields fields{{"TABLE_CATALOG", Holds::kText, catalog_name},
                {"TABLE_SCHEMA", Holds::kDatabaseName, database_name},
                {"TABLE_NAME", Holds::kTableName, table_name}};
  fields.insert(fields.end(), own.begin(), own.end());
  return fields;
}

Fields about_key(const Fields& own) {
  Fields fields{{"CONSTRAINT_CATALOG", Holds::kText, catalog_name},
                {"CONSTRAINT_SCHEMA", Holds::kDatabaseName, database_name},
                {"CONSTRAINT_NAME", Holds::kText, index_name}};
  for (ListingField& field : about_table(own)) fields.push_back(std::move(field));
  return fields;
}

Fields schemata_fields() {
  return {{"CATALOG_NAME", Holds::kText, catalog_name},
          {"SCHEMA_NAME", Holds::kDatabaseName, database_name},
          {"DEFAULT_CHARACTER_SET_NAME", Holds::kWord,
           [](const Described&) { return Value::text(kTextEncoding); }},
          {"DEFAULT_COLLATION_NAME", Holds::kWord, text_collation}};
}

Fields tables_fields() {
  return about_table({
      {"TABLE_TYPE", Holds::kWord, [](const Described& it) { return Value::text(it.table->kind); }},
      {"ENGINE", Holds::kWord,
       [](const Described& it) {
         return it.embedded != nullptr ? Value::text("SQLite") : Value();
       }},
      {"TABLE_ROWS", Holds::kNumber, table_rows},
      {"TABLE_COLLATION", Holds::kWord, text_collation},
      {"TABLE_COMMENT", Holds::kText, blank},
  });
}

Fields columns_fields() {
  return about_table({
      {"COLUMN_NAME", Holds::kText, column_name},
      {"ORDINAL_POSITION", Holds::kNumber, position},
      {"COLUMN_DEFAULT"},
      {"IS_NULLABLE", Holds::kWord,
       [](const Described& it) { return Value::text(it.column->nullable ? "YES" : "NO"); }},
      {"DATA_TYPE", Holds::kWord, data_type},
      {"CHARACTER_MAXIMUM_LENGTH", Holds::kNumber, longest_value},
      {"CHARACTER_OCTET_LENGTH", Holds::kNumber, longest_value},
      {"NUMERIC_PRECISION", Holds::kNumber, numeric_precision},
      {"NUMERIC_SCALE", Holds::kNumber, numeric_scale},
      {"DATETIME_PRECISION", Holds::kNumber, datetime_precision},
      {"CHARACTER_SET_NAME", Holds::kWord,
       [](const Described& it) { return if_text(it, kTextEncoding); }},
      {"COLLATION_NAME", Holds::kWord,
       [](const Described& it) { return if_text(it, kTextCollation); }},
      {"COLUMN_TYPE", Holds::kWord,
       [](const Described& it) { return Value::text(type_name(it.column->type)); }},
      {"COLUMN_KEY", Holds::kWord,
       [](const Described& it) { return Value::text(it.table->key_mark(*it.column)); }},
      {"EXTRA", Holds::kWord, blank},
      {"COLUMN_COMMENT", Holds::kText, blank},
  });
}

Fields statistics_fields() {
  return about_table({
      {"NON_UNIQUE", Holds::kNumber,
       [](const Described& it) { return Value::integer(it.index->unique ? 0 : 1); }},
      {"INDEX_SCHEMA", Holds::kDatabaseName, database_name},
      {"INDEX_NAME", Holds::kText, index_name},
      {"SEQ_IN_INDEX", Holds::kNumber, position},
      {"COLUMN_NAME", Holds::kText, column_name},
      {"COLLATION", Holds::kWord,
       [](const Described& it) { return Value::text(it.part->descending ? "D" : "A"); }},
      {"CARDINALITY", Holds::kNumber},
      {"SUB_PART", Holds::kNumber},
      {"NULLABLE", Holds::kWord,
       [](const Described& it) { return Value::text(it.column->nullable ? "YES" : ""); }},
      {"INDEX_TYPE", Holds::kWord, [](const Described&) { return Value::text("BTREE"); }},
      {"INDEX_COMMENT", Holds::kText, blank},
  });
}

Fields table_constraints_fields() {
  return about_key({{"CONSTRAINT_TYPE", Holds::kWord, [](const Described& it) {
                       return Value::text(it.index->primary ? "PRIMARY KEY" : "UNIQUE");
                     }}});
}

Fields key_column_usage_fields() {
  return about_key({{"COLUMN_NAME", Holds::kText, column_name},
                    {"ORDINAL_POSITION", Holds::kNumber, position},
                    {"POSITION_IN_UNIQUE_CONSTRAINT", Holds::kNumber},
                    {"REFERENCED_TABLE_SCHEMA"},
                    {"REFERENCED_TABLE_NAME"},
                    {"REFERENCED_COLUMN_NAME"}});
}

}  // namespace

Namespace with_information_schema(Namespace names) {
  const auto described = std::make_shared<const Namespace>(names);
  const auto add = [&](const char* name, RowPer rows, Fields fields) {
    names.provided.push_back(
        listing_table("information_schema", name, rows, std::move(fields), described));
  };
  add("schemata", RowPer::kDatabase, schemata_fields());
  add("tables", RowPer::kTable, tables_fields());
  add("columns", RowPer::kColumn, columns_fields());
  add("statistics", RowPer::kIndexPart, statistics_fields());
  add("table_constraints", RowPer::kKey, table_constraints_fields());
  add("key_column_usage", RowPer::kKeyPart, key_column_usage_fields());

  const auto add_empty = [&](const char* name, std::initializer_list<const char*> columns) {
    Fields fields;
    for (const char* column : columns) fields.push_back({column});
    add(name, RowPer::kNothing, std::move(fields));
  };
  add_empty("referential_constraints",
            {"CONSTRAINT_CATALOG", "CONSTRAINT_SCHEMA", "CONSTRAINT_NAME", "UNIQUE_CONSTRAINT_NAME",
             "UPDATE_RULE", "DELETE_RULE", "TABLE_NAME", "REFERENCED_TABLE_NAME"});
  add_empty("routines", {"SPECIFIC_NAME", "ROUTINE_CATALOG", "ROUTINE_SCHEMA", "ROUTINE_NAME",
                         "ROUTINE_TYPE", "ROUTINE_COMMENT"});
  add_empty("parameters",
            {"SPECIFIC_CATALOG", "SPECIFIC_SCHEMA", "SPECIFIC_NAME", "ORDINAL_POSITION",
             "PARAMETER_MODE", "PARAMETER_NAME", "DATA_TYPE", "CHARACTER_MAXIMUM_LENGTH",
             "CHARACTER_OCTET_LENGTH", "NUMERIC_PRECISION", "NUMERIC_SCALE", "DATETIME_PRECISION",
             "DTD_IDENTIFIER", "ROUTINE_TYPE"});
  add_empty("table_privileges", {"GRANTEE", "TABLE_CATALOG", "TABLE_SCHEMA", "TABLE_NAME",
                                 "PRIVILEGE_TYPE", "IS_GRANTABLE"});
  add_empty("column_privileges", {"GRANTEE", "TABLE_CATALOG", "TABLE_SCHEMA", "TABLE_NAME",
                                  "COLUMN_NAME", "PRIVILEGE_TYPE", "IS_GRANTABLE"});
  return names;
}

}  // namespace millrace::sql
