#include "connectors/mysql/catalog.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "connectors/mysql/ancestry_reader.h"
#include "connectors/mysql/column_definition.h"
#include "connectors/mysql/partitions.h"
#include "connectors/mysql/values/encoding.h"
#include "metadata/source_columns.h"

namespace millrace::mysql_source {
namespace {

// More than this, and reading a whole database's catalog is quicker than naming them.
constexpr std::size_t kNamedTablesMax = 20;

struct TableFacts {
  SourceTable table;
  TableDetails details;
  bool partitioned = false;
  std::set<std::string>
      key_columns;  // the server marks those of the key that it identifies rows by
  std::map<std::string, std::string> column_obstacles;  // which count only if it is followed
};
using FactsByName = std::map<std::string, TableFacts>;

std::string where_tables(const std::string& database, const FactsByName& tables) {
  std::string sql = "WHERE table_schema = " + literal(database);
  if (tables.size() > kNamedTablesMax) return sql;
  const std::string names =
      join_each(tables, ", ", [](const auto& entry) { return literal(entry.first); });
  // MariaDB opens every table of the database unless it is given one name with an equals sign.
  return sql +
         (tables.size() == 1 ? " AND table_name = " + names : " AND table_name IN (" + names + ')');
}

void set_obstacle(SourceTable& table, std::string obstacle) {
  if (table.obstacle.empty()) table.obstacle = std::move(obstacle);
}

// False if the row does not tell all: more had to be asked, or the column is an obstacle.
bool add_column(QueryConnection& connection, bool mariadb, const TextRow& row, TableFacts& facts) {
  TableSchema& schema = facts.table.schema;
  Column& column = schema.columns.emplace_back(Column{.name = row.text(1),
                                                      .number = static_cast<int>(row.integer(2)),
                                                      .nullable = row.text(3) == "YES"});
  if (row.text(5).find("select") == std::string::npos ||
      column.number != std::ssize(schema.columns)) {
    set_obstacle(facts.table,
                 fmt::format("the account may not read all of {}. Run GRANT SELECT ON {} for it.",
                             schema.name.qualified(), sql_name(schema.name)));
    return false;
  }
  const ColumnFacts type{row.text(6), row.text(7), row.text(8), row.text(9), mariadb};
  const std::string labels_sql = labels_query(type, sql_name(schema.name), sql_name(column.name));
  const std::string obstacle = describe_type(
      type, column, labels_sql.empty() ? QueryRows() : as_strings(connection.query(labels_sql)));
  if (obstacle.empty()) return labels_sql.empty();
  const std::string message = fmt::format("the column {} of {} cannot be followed: {}.",
                                          column.name, schema.name.qualified(), obstacle);
  if (!can_skip_in_log(type)) set_obstacle(facts.table, message);
  facts.column_obstacles[column.name] = message + " Or leave it out with exclude_columns.";
  return false;
}

// Whether a generated column is a TIMESTAMP, or its expression may name one.
bool may_depend_on_zone(const TextRow& generated, const TextRows& columns) {
  const std::string expression = to_lower(generated.text(10));
  return std::ranges::any_of(columns, [&](const TextRow& column) {
    return column.text(6) == "timestamp" &&
           (&column == &generated ||
            expression.find(to_lower(column.text(1))) != std::string::npos);
  });
}

// The catalog has no version of a table, so the fingerprint is all that it says of the columns.
void add_columns(QueryConnection& connection, bool mariadb, const TextRows& rows,
                 TableFacts& facts) {
  std::string fingerprint = mariadb ? "mariadb" : "mysql";
  for (const TextRow& row : rows) {
    if (row.text(4) == "PRI") facts.key_columns.insert(row.text(1));
    if (!row.text(10).empty()) {
      facts.details.has_generated_columns = true;
      facts.details.generates_by_zone |= may_depend_on_zone(row, rows);
    }
    for (std::size_t i = 1; i < row.width(); ++i) fingerprint += quote(row.text(i)) + ',';
  }
  std::vector<Column>& columns = facts.table.schema.columns;
  if (const auto known = source_columns().find(fingerprint)) {
    columns = known->columns;
    return;
  }
  bool covered = true;
  for (const TextRow& row : rows) covered = add_column(connection, mariadb, row, facts) && covered;
  if (covered)
    remember_columns(fingerprint, std::make_shared<SourceColumns>(SourceColumns{columns}));
}

void judge_columns(const TableSelection& selection, TableFacts& facts) {
  if (facts.column_obstacles.empty()) return;
  Findings reported_by_the_plan;
  const TableSchema followed = selection.project(facts.table.schema, reported_by_the_plan);
  for (const auto& [column, obstacle] : facts.column_obstacles) {
    if (followed.find_column(column)) set_obstacle(facts.table, obstacle);
  }
}

void read_columns(QueryConnection& connection, bool mariadb, const std::string& database,
                  FactsByName& tables) {
  std::map<std::string, TextRows> rows_by_table;
  for (TextRow& row : connection.query(fmt::format(
           "SELECT table_name, column_name, ordinal_position, is_nullable, column_key, privileges, "
           "data_type, column_type, character_set_name, collation_name, "
           "generation_expression "
           "FROM information_schema.columns {} ORDER BY ordinal_position",
           where_tables(database, tables)))) {
    const std::string table = row.text(0);
    if (tables.contains(table)) rows_by_table[table].push_back(std::move(row));
  }
  for (const auto& [table, rows] : rows_by_table) {
    add_columns(connection, mariadb, rows, tables.at(table));
  }
}

// The primary key, or else the unique index that the server uses in its place.
void read_keys(QueryConnection& connection, const std::string& database, FactsByName& tables) {
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> indexes;
  for (const TextRow& row : connection.query(fmt::format(
           "SELECT table_name, IF(index_name = 'PRIMARY', '', index_name), column_name "
           "FROM information_schema.statistics {} AND non_unique = 0 ORDER BY seq_in_index",
           where_tables(database, tables)))) {
    indexes[{row.text(0), row.text(1)}].push_back(row.text(2));
  }
  for (const auto& [index, columns] : indexes) {
    const auto found = tables.find(index.first);
    if (found == tables.end()) continue;
    TableSchema& schema = found->second.table.schema;
    if (!schema.key.empty() ||
        std::set(columns.begin(), columns.end()) != found->second.key_columns)
      continue;
    found->second.details.key_index = index.second.empty() ? TableDetails::kPrimary : index.second;
    for (const std::string& column : columns)
      schema.key.push_back(schema.find_column(column).value());
  }
}

// A table whose key our values cannot stand for is followed as a bag of rows.
void judge_key(SourceTable& table) {
  if (!table.obstacle.empty()) return;
  TableSchema& schema = table.schema;
  for (const std::size_t index : schema.key) {
    const Column& column = schema.columns[index];
    const std::string why = ColumnCodec::key_obstacle(column);
    if (why.empty()) continue;
    table.note = fmt::format("followed as a table without a key, because of the column {}: {}",
                             column.name, why);
    return schema.key.clear();
  }
}

void read_partitions(QueryConnection& connection, bool mariadb, TableFacts& facts) {
  TableSchema& schema = facts.table.schema;
  Partitioning& partitioning = facts.details.partitioning;
  for (const TextRow& row : connection.query(fmt::format(
           "SELECT partition_name, partition_method, partition_expression, partition_description "
           "FROM information_schema.partitions WHERE table_schema = {} AND table_name = {} "
           "AND partition_name IS NOT NULL ORDER BY partition_ordinal_position",
           literal(schema.name.schema), literal(schema.name.table)))) {
    if (schema.partitions.empty()) partitioning = describe_partitioning(row.text(1), row.text(2));
    // MariaDB shows a DEFAULT partition as the list of 0.
    const bool may_be_default = mariadb && row.text(1) == "LIST" && row.text(3) == "0";
    // There is a row for each subpartition.
    if (partitioning.values.try_emplace(row.text(0), may_be_default ? "" : row.text(3)).second) {
      schema.partitions.push_back(make_partition(schema.name, row.text(0)));
    }
  }
}

std::vector<std::string> key_names(const TableSchema& schema) {
  std::vector<std::string> names;
  names.reserve(schema.key.size());
  for (const std::size_t index : schema.key) names.push_back(schema.columns[index].name);
  return names;
}

bool decodes_alike(const Column& a, const Column& b) {
  if (a.encoding.empty() || b.encoding.empty()) return false;
  Encoding encoding = Encoding::parse(a.encoding);
  encoding.collation = Encoding::parse(b.encoding).collation;
  return encoding.to_string() == b.encoding;
}

void list_database(QueryConnection& connection, bool mariadb, const std::string& database,
                   const TableFilter& wanted, const TableSelection& selection,
                   AncestryReader& ancestries, std::vector<SourceTable>& found) {
  FactsByName tables;
  for (const TextRow& row : connection.query("SHOW FULL TABLES FROM " + sql_name(database))) {
    const TableName name{database, row.text(0)};
    const bool versioned = row.text(1) == "SYSTEM VERSIONED";
    if ((row.text(1) != "BASE TABLE" && !versioned) || !wanted(name)) continue;
    tables[name.table].table.schema.name = name;
  }
  if (tables.empty()) return;
  for (const TextRow& row :
       connection.query("SELECT table_name, table_type, engine, table_collation, create_options "
                        "FROM information_schema.tables " +
                        where_tables(database, tables))) {
    const auto entry = tables.find(row.text(0));
    if (entry == tables.end()) continue;
    SourceTable& table = entry->second.table;
    const std::string engine = to_lower(row.text(2));
    entry->second.details.defaults = resolve({.collation = row.text(3)}, {});
    entry->second.partitioned = row.text(4).find("partitioned") != std::string::npos;
    if (row.text(1) == "SYSTEM VERSIONED" || engine == "blackhole" || engine == "federated" ||
        engine == "mrg_myisam") {
      table.obstacle = fmt::format(
          "the binlog does not show what {} holds, since it is {}. Put it in exclude_tables.",
          table.schema.name.qualified(), row.text(1) == "BASE TABLE" ? row.text(2) : row.text(1));
    }
  }
  read_columns(connection, mariadb, database, tables);
  read_keys(connection, database, tables);
  for (auto& [name, facts] : tables) {
    if (facts.table.schema.columns.empty()) {
      set_obstacle(
          facts.table,
          fmt::format("the account may not read {}. Run GRANT SELECT ON {} for it.",
                      facts.table.schema.name.qualified(), sql_name(facts.table.schema.name)));
    }
    judge_columns(selection, facts);
    judge_key(facts.table);
    if (facts.table.obstacle.empty()) {
      if (facts.partitioned) read_partitions(connection, mariadb, facts);
      facts.details.ancestry = ancestries.read(facts.table.schema.name);
      facts.details.store_in(facts.table.schema);
    }
    found.push_back(std::move(facts.table));
  }
}

}  // namespace

std::vector<std::string> selected_databases(QueryConnection& connection,
                                            const TableSelection& selection) {
  std::vector<std::string> databases;
  for (const TextRow& row : connection.query("SHOW DATABASES")) {
    std::string database = row.text(0);
    const bool is_servers_own =
        database == "information_schema" || database == "performance_schema";
    if (!is_servers_own && selection.reaches_into(database))
      databases.push_back(std::move(database));
  }
  return databases;
}

std::vector<SourceTable> list_tables(Link& link, const TableFilter& wanted) {
  const ServerFacts facts = link.facts();
  const auto connection = link.catalog.take();
  AncestryReader ancestries(*connection, facts);
  std::vector<SourceTable> found;
  for (const std::string& database : selected_databases(*connection, link.selection)) {
    list_database(*connection, facts.mariadb, database, wanted, link.selection, ancestries, found);
  }
  return found;
}

std::vector<TableSize> estimate_sizes(QueryConnection& connection,
                                      const std::vector<const TableSchema*>& tables) {
  std::map<std::string, FactsByName> databases;
  for (const TableSchema* table : tables) databases[table->name.schema][table->name.table];
  std::map<TableName, TableSize> known;
  for (const auto& [database, names] : databases) {
    for (const TextRow& row : connection.query("SELECT table_name, table_rows, data_length "
                                               "FROM information_schema.tables " +
                                               where_tables(database, names))) {
      known[{database, row.text(0)}] = {row.integer(1), row.integer(2)};
    }
  }
  std::vector<TableSize> sizes;
  sizes.reserve(tables.size());
  for (const TableSchema* table : tables) sizes.push_back(known[table->name]);
  return sizes;
}

bool has_same_columns(const TableSchema& a, const TableSchema& b) {
  const std::vector<std::string> key = key_names(a);
  return std::ranges::equal(
      a.source_columns(), b.source_columns(), [&](const Column* x, const Column* y) {
        return x->name == y->name &&
               (x->encoding == y->encoding ||
                (std::ranges::count(key, x->name) == 0 && decodes_alike(*x, *y)));
      });
}

// The log has every change that was made with it on, so this finds only the others.
SchemaChange compare_schemas(const TableSchema& before, const TableSchema& after) {
  if (!has_same_columns(before, after)) return {"its columns were altered", after};
  if (key_names(before) != key_names(after)) return {"its key was altered", after};
  return SchemaChange::none(after);
}

bool is_current(QueryConnection& connection, const ServerFacts& facts, const TableSchema& schema) {
  FactsByName tables;
  TableFacts& now = tables[schema.name.table];
  now.table.schema.name = schema.name;
  read_columns(connection, facts.mariadb, schema.name.schema, tables);
  std::set<std::string> key_columns;
  for (const std::size_t index : schema.key) key_columns.insert(schema.columns[index].name);
  return has_same_columns(schema, now.table.schema) &&
         (schema.key.empty() || key_columns == now.key_columns);
}

}  // namespace millrace::mysql_source
