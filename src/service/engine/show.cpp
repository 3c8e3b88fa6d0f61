#include "service/engine/show.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "metadata/catalog_registry.h"
#include "sql/memory_table.h"
#include "sql/syntax/job_sql.h"

namespace millrace::show {
namespace {

// MySQL's number for a condition that has none of its own.
constexpr int kWarningCode = 1105;

ValueView cell(std::string_view text) { return ValueView::text(text); }

std::shared_ptr<sql::MemoryTable> text_table(std::initializer_list<std::string_view> names) {
  return std::make_shared<sql::MemoryTable>(sql::text_columns(names));
}

std::string index_definition(const sql::ListedIndex& index) {
  const std::string parts = join_each(index.parts, ",", [](const sql::IndexPart& part) {
    return quote(part.column, '`') + (part.descending ? " DESC" : "");
  });
  if (index.primary) return "PRIMARY KEY (" + parts + ')';
  return fmt::format("{}KEY {} ({})", index.unique ? "UNIQUE " : "", quote(index.name, '`'), parts);
}

std::string table_definition(const sql::ListedTable& table) {
  std::vector<std::string> parts;
  parts.reserve(table.columns.size() + table.indexes.size());
  for (const sql::ListedColumn& column : table.columns) {
    parts.push_back(quote(column.name, '`') + ' ' + sql::type_name(column.type) +
                    (column.nullable ? "" : " NOT NULL"));
  }
  for (const sql::ListedIndex& index : table.indexes) parts.push_back(index_definition(index));
  return "CREATE TABLE " + quote(table.name, '`') + " (\n  " + join(parts, ",\n  ") + "\n)";
}

}  // namespace

Table tables(const sql::ListedDatabase& database, bool full) {
  const std::string heading = "Tables_in_" + database.name;
  auto shown = full ? text_table({heading, "Table_type"}) : text_table({heading});
  for (const auto& table : database.tables) {
    shown->append({cell(table.name)});
    if (full) shown->append({cell(table.kind)});
  }
  return shown;
}

// MySQL's columns, in its order. Most are about its own storage.
Table table_status(const sql::ListedDatabase& database) {
  constexpr int kUnknownColumns = 13;
  auto shown = text_table({"Name", "Engine", "Version", "Row_format", "Rows", "Avg_row_length",
                           "Data_length", "Max_data_length", "Index_length", "Data_free",
                           "Auto_increment", "Create_time", "Update_time", "Check_time",
                           "Collation", "Checksum", "Create_options", "Comment"});
  for (const sql::ListedTable& table : database.tables) {
    shown->append({cell(table.name)});
    for (int i = 0; i < kUnknownColumns; ++i) shown->append({ValueView()});
    shown->append({cell(sql::kTextCollation), ValueView(), cell(""),
                   cell(table.kind.ends_with("VIEW") ? "VIEW" : "")});
  }
  return shown;
}

Table columns(const sql::ListedTable& table, bool full) {
  auto shown = full ? text_table({"Field", "Type", "Collation", "Null", "Key", "Default", "Extra",
                                  "Privileges", "Comment"})
                    : text_table({"Field", "Type", "Null", "Key", "Default", "Extra"});
  for (const sql::ListedColumn& column : table.columns) {
    shown->append({cell(column.name), cell(sql::type_name(column.type))});
    const bool is_text = column.type.kind == TypeKind::kText;
    if (full) shown->append({is_text ? cell(sql::kTextCollation) : ValueView()});
    shown->append({cell(column.nullable ? "YES" : "NO"), cell(table.key_mark(column)), ValueView(),
                   cell("")});
    if (full) shown->append({cell("select"), cell("")});
  }
  return shown;
}

// MySQL's columns, in its order: tools read them by place.
Table indexes(const sql::ListedTable& table) {
  const ColumnType number{TypeKind::kInteger};
  auto shown = std::make_shared<sql::MemoryTable>(std::vector<Column>{{"Table"},
                                                                      {"Non_unique", number},
                                                                      {"Key_name"},
                                                                      {"Seq_in_index", number},
                                                                      {"Column_name"},
                                                                      {"Collation"},
                                                                      {"Cardinality", number},
                                                                      {"Sub_part", number},
                                                                      {"Packed"},
                                                                      {"Null"},
                                                                      {"Index_type"},
                                                                      {"Comment"},
                                                                      {"Index_comment"}});
  for (const sql::ListedIndex& index : table.indexes) {
    std::int64_t position = 0;
    for (const auto& [column, descending] : index.parts) {
      shown->append({cell(table.name), ValueView::integer(index.unique ? 0 : 1), cell(index.name),
                     ValueView::integer(++position), cell(column), cell(descending ? "D" : "A"),
                     ValueView(), ValueView(), ValueView(),
                     cell(table.find_column(column)->nullable ? "YES" : ""), cell("BTREE"),
                     cell(""), cell("")});
    }
  }
  return shown;
}

Table create_table(const sql::ListedTable& table) {
  auto shown = text_table({"Table", "Create Table"});
  shown->append({cell(table.name), cell(table_definition(table))});
  return shown;
}

Table create_job(const JobDefinition& definition) {
  auto shown = text_table({"Job", "Create Job"});
  shown->append({cell(definition.name), cell(sql::to_sql(definition))});
  return shown;
}

Table catalogs(const CatalogRegistry& registry) {
  auto shown = text_table({"CatalogName", "Type"});
  shown->append({cell(sql::kEmbeddedCatalog), cell(sql::kEmbeddedCatalog)});
  for (const auto& catalog : registry.list()) {
    shown->append({cell(catalog->name()), cell(catalog->type())});
  }
  return shown;
}

Table create_catalog(const CatalogDefinition& definition) {
  const CatalogDefinition masked{definition.name, without_secrets(definition.properties)};
  auto shown = text_table({"Catalog", "CreateCatalog"});
  shown->append({cell(masked.name), cell(sql::to_sql(masked))});
  return shown;
}

Table job_preview(const JobPreview& preview) {
  const ColumnType count{TypeKind::kInteger};
  auto shown = std::make_shared<sql::MemoryTable>(std::vector<Column>{{"Kind"},
                                                                      {"SourceSchema"},
                                                                      {"SourceTable"},
                                                                      {"TargetTable"},
                                                                      {"RowsEstimated", count},
                                                                      {"BytesEstimated", count},
                                                                      {"KeyColumns"},
                                                                      {"Columns"},
                                                                      {"Note"}});
  for (const FollowedTable& table : preview.tables) {
    const TableSchema& schema = table.schema;
    const auto name_of = [&](std::size_t column) { return schema.columns[column].name; };
    const auto definition_of = [](const Column& column) {
      return column.name + ' ' + column.source_type;
    };
    const bool skipped = table.state == TableState::kSkipped;
    shown->append(
        {cell(skipped ? "SKIPPED" : "TABLE"), cell(schema.name.schema), cell(schema.name.table),
         cell(table.target), ValueView::integer(table.estimate.rows),
         ValueView::integer(table.estimate.bytes), cell(join_each(schema.key, ", ", name_of)),
         cell(join_each(schema.columns, ", ", definition_of)), cell(table.note)});
  }
  const auto add = [&](std::string_view kind, const std::vector<std::string>& notes) {
    for (const std::string& note : notes) {
      shown->append({cell(kind), {}, {}, {}, {}, {}, {}, {}, cell(note)});
    }
  };
  add("WARNING", preview.findings.warnings());
  add("PROBLEM", preview.findings.problems());
  return shown;
}

Table users(const std::vector<User>& users) {
  auto shown = text_table({"User", "Admin", "HasPassword"});
  for (const User& user : users) {
    shown->append({cell(user.name), cell(user.admin ? "YES" : "NO"),
                   cell(user.password_hash.empty() ? "NO" : "YES")});
  }
  return shown;
}

Table verdicts(const std::vector<VerifiedTable>& tables, bool repaired) {
  const ColumnType count{TypeKind::kInteger};
  auto shown = std::make_shared<sql::MemoryTable>(std::vector<Column>{{"SourceTable"},
                                                                      {"Result"},
                                                                      {"RowsChecked", count},
                                                                      {"Missing", count},
                                                                      {"Extra", count},
                                                                      {"Different", count},
                                                                      {"SampleKeys"},
                                                                      {"SourceSchema"}});
  const std::string_view if_wrong = repaired ? "REPAIRED" : "DIFFERENT";
  for (const auto& [name, verdict] : tables) {
    shown->append({cell(name.table), cell(verdict.is_equal() ? "OK" : if_wrong),
                   ValueView::integer(verdict.rows_checked), ValueView::integer(verdict.missing),
                   ValueView::integer(verdict.extra), ValueView::integer(verdict.different),
                   cell(join(verdict.sample_keys, "; ")), cell(name.schema)});
  }
  return shown;
}

Table leftovers(const std::vector<Leftover>& leftovers) {
  auto shown = text_table({"SourceTable", "TargetTable", "Kind", "Name", "Definition"});
  for (const auto& [table, target, kind, name, definition] : leftovers)
    shown->append({cell(table.table), cell(target), cell(kind), cell(name), cell(definition)});
  return shown;
}

Table variables(const sql::Variables& variables) {
  auto shown = text_table({"Variable_name", "Value"});
  for (const auto& [name, value] : variables.all()) {
    shown->append({cell(name), cell(to_display(value.view()))});
  }
  return shown;
}

Table server(sql::ShowServer::Topic topic) {
  const ColumnType number{TypeKind::kInteger};
  const auto one_row = [](std::vector<Column> columns, std::initializer_list<ValueView> row) {
    auto shown = std::make_shared<sql::MemoryTable>(std::move(columns));
    shown->append(row);
    return shown;
  };
  switch (topic) {
    case sql::ShowServer::Topic::kCharacterSets:
      return one_row({{"Charset"}, {"Description"}, {"Default collation"}, {"Maxlen", number}},
                     {cell(sql::kTextEncoding), cell("UTF-8 Unicode"), cell(sql::kTextCollation),
                      ValueView::integer(4)});
    case sql::ShowServer::Topic::kCollations:
      return one_row({{"Collation"},
                      {"Charset"},
                      {"Id", number},
                      {"Default"},
                      {"Compiled"},
                      {"Sortlen", number}},
                     {cell(sql::kTextCollation), cell(sql::kTextEncoding),
                      ValueView::integer(sql::kTextCollationId), cell("Yes"), cell("Yes"),
                      ValueView::integer(1)});
    case sql::ShowServer::Topic::kEngines:
      return one_row(
          {{"Engine"}, {"Support"}, {"Comment"}, {"Transactions"}, {"XA"}, {"Savepoints"}},
          {cell("SQLite"), cell("DEFAULT"), cell("The embedded store"), cell("NO"), cell("NO"),
           cell("NO")});
    case sql::ShowServer::Topic::kStatus: break;
  }
  return text_table({"Variable_name", "Value"});
}

Table warnings(const std::vector<std::string>& warnings) {
  auto shown = std::make_shared<sql::MemoryTable>(
      std::vector<Column>{{"Level"}, {"Code", {TypeKind::kInteger}}, {"Message"}});
  for (const std::string& warning : warnings) {
    shown->append({cell("Warning"), ValueView::integer(kWarningCode), cell(warning)});
  }
  return shown;
}

Table profile(const std::optional<sql::Profile>& profile) {
  auto shown = std::make_shared<sql::MemoryTable>(
      std::vector<Column>{{"Stage"}, {"Milliseconds", {TypeKind::kDouble}}, {"Detail"}});
  if (!profile) return shown;
  for (const sql::Profile::Entry& entry : profile->entries()) {
    const double microseconds = std::round(to_seconds(entry.time) * 1e6);
    shown->append({cell(entry.stage), ValueView::real(microseconds / 1000), cell(entry.detail)});
  }
  return shown;
}

Table lines(const std::string& heading, const std::vector<std::string>& lines) {
  auto shown = text_table({heading});
  for (const std::string& line : lines) shown->append({cell(line)});
  return shown;
}

}  // namespace millrace::show
