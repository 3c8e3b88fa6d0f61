#pragma once

#include <functional>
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

struct ListedIndex {
  std::string name;  // PRIMARY for the primary key
  std::vector<IndexPart> parts;
  bool unique = false;
  bool primary = false;
};

struct ListedTable {
  std::string name;
  std::string kind;  // BASE TABLE, VIEW or SYSTEM VIEW
  std::vector<ListedColumn> columns;
  std::vector<ListedIndex> indexes;  // the primary key first

  // Never null for a part of one of `indexes`.
  const ListedColumn* find_column(std::string_view column) const;
  // PRI, UNI, MUL or nothing, as MySQL marks a column.
  std::string_view key_mark(const ListedColumn& column) const;
};

// kColumns includes the indexes.
enum class Detail : std::uint8_t { kNames, kColumns };

using NameFilter = std::function<bool(const std::string&)>;

inline constexpr std::string_view kTextCollation = "utf8mb4_bin";
inline constexpr std::uint8_t kTextCollationId = 46;
inline constexpr std::string_view kTextEncoding = "utf8mb4";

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
                                     Detail detail, const NameFilter& wanted);

// The same for an outside catalog. Only the wanted tables' definitions are loaded.
std::vector<std::string> list_databases(CachedCatalog& catalog, const Patience& patience);
std::vector<ListedTable> list_tables(CachedCatalog& catalog, const std::string& database,
                                     Detail detail, const NameFilter& wanted,
                                     const Patience& patience);

// With its columns. Throws kNotFound.
ListedTable find_table(const Namespace& names, const Database& database, std::string_view table);

// The type in MySQL's words, such as "decimal(10,2)".
std::string type_name(const ColumnType& type);

// Whether its values have a time of day.
bool has_clock(TypeKind kind);

[[noreturn]] void throw_no_such_table(std::string_view qualified_name);

}  // namespace millrace::sql
