#pragma once

#include <string>
#include <vector>

#include "core/followed_table.h"
#include "platform/sqlite.h"

// What is in an embedded database, and the names of what a job keeps beside its tables.
namespace millrace::embedded {

inline constexpr std::string_view kHashColumn = "_millrace_hash";
inline constexpr std::string_view kTemporaryColumnPrefix = "_millrace_column_";
inline constexpr std::string_view kMirrorPrefix = "_millrace_mirror_";

struct SideTables {
  SideTables(std::string_view job, TableId table);

  std::string shadow;
  std::string seen;
  std::string expected;
};

// Sets a pragma for as long as it lives.
class ScopedPragma {
 public:
  ScopedPragma(sqlite::Connection& connection, std::string_view name, std::string_view value,
               std::string_view afterwards);
  ScopedPragma(const ScopedPragma&) = delete;
  ScopedPragma& operator=(const ScopedPragma&) = delete;
  ~ScopedPragma();

 private:
  sqlite::Connection& connection_;
  std::string restore_;
};

// While it lives, what is deleted is overwritten with zeros.
inline ScopedPragma erasing(sqlite::Connection& connection) {
  return {connection, "secure_delete", "ON", "FAST"};
}

struct Index {
  std::string name;
  std::string sql;
  bool is_ours() const;
};

// Throws kInvalid for a name that is Millrace's or SQLite's own.
void refuse_reserved_name(std::string_view name);

// Or a view.
bool has_table(sqlite::Connection& connection, const std::string& table);
bool holds_rows(sqlite::Connection& connection, const std::string& table);
std::int64_t count_rows(sqlite::Connection& connection, const std::string& table);
// Nothing if there is no such column.
std::optional<std::string> declared_type_of(sqlite::Connection& connection,
                                            const std::string& table, std::string_view column);
// Scans the table.
bool holds_text(sqlite::Connection& connection, const std::string& table, std::string_view column);
// Those made by CREATE INDEX.
std::vector<Index> indexes_of(sqlite::Connection& connection, const std::string& table);

// A unique index that may refuse rows which differ in their primary key, byte for byte.
std::optional<std::string> stricter_index(sqlite::Connection& connection, const std::string& table);

// Makes an index of ours on `terms`, unless the table has it.
void ensure_index(sqlite::Connection& connection, const std::string& table,
                  std::string_view purpose, const std::string& terms);
void drop_table(sqlite::Connection& connection, const std::string& table);
// Drops the side tables, and our indexes on `target`, which may be empty.
void drop_accessories(sqlite::Connection& connection, const SideTables& side,
                      const std::string& target);

// The columns' names, quoted, each between `before` and `after`, with commas between.
std::string column_list(const TableSchema& schema, std::string_view before = "",
                        std::string_view after = "");
// The same, as terms that compare exactly: with no affinity, no collation and no index.
std::string exact_columns(const TableSchema& schema, std::string_view qualifier = "");
// As in "?,?,?".
std::string placeholders(std::size_t count);

}  // namespace millrace::embedded
