#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/schema.h"
#include "sql/environment.h"

// A database's tables as users see them: without Millrace's and SQLite's own tables and columns.
namespace millrace::sql {

struct ListedColumn {
  std::string name;
  ColumnType type;
  bool nullable = true;
  int key_position = 0;  // from 1; 0 outside the primary key
};

struct ListedTable {
  std::string name;
  std::string kind;  // BASE TABLE, VIEW or SYSTEM VIEW
  std::vector<ListedColumn> columns;
};

enum class Detail : std::uint8_t { kNames, kColumns };

struct ListedDatabase {
  std::string name;
  std::vector<ListedTable> tables;  // without their columns
};

// These three look in any catalog, and throw kNotFound.
std::vector<std::string> list_databases(const Environment& environment, const std::string& catalog,
                                        const Patience& patience);
ListedDatabase find_database(const Environment& environment, const ObjectName& name,
                             const Patience& patience);
ListedTable find_table(const Environment& environment, const ObjectName& name,
                       const Patience& patience);

// In alphabetical order.
std::vector<ListedTable> list_tables(const Namespace& names, const Database& database,
                                     Detail detail);

// With its columns. Throws kNotFound.
ListedTable find_table(const Namespace& names, const Database& database, std::string_view table);

// The type in MySQL's words, such as "decimal(10,2)".
std::string type_name(const ColumnType& type);

[[noreturn]] void throw_no_such_table(std::string_view qualified_name);

}  // namespace millrace::sql
