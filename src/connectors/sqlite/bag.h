#pragma once

#include <string>

#include "connectors/sqlite/catalog.h"
#include "core/destination.h"

// Tables with no key. An indexed hash of each row's values stands in for one.
namespace millrace::embedded {

// Part of the stored format; see docs/formats.md.
class RowHash {
 public:
  // Takes each stored value of the row, in the order of the schema's columns.
  void add(ValueView stored);
  std::int64_t value() const { return static_cast<std::int64_t>(state_); }

 private:
  static constexpr std::uint64_t kOffsetBasis = 0xcbf29ce484222325;

  void add_byte(std::uint8_t byte);
  void add_word(std::uint64_t word);

  std::uint64_t state_ = kOffsetBasis;
  std::uint64_t column_ = 0;
};

// Gives the table the hash column and its index if it lacks them, and each row its hash.
void hash_rows(sqlite::Connection& connection, const std::string& name, const TableSchema& schema);

// A query for the rowid of the oldest equal row. It takes the row's values, then its hash.
std::string equal_row_sql(const std::string& name, const TableSchema& schema);

// Compares the table with its shadow as multisets, and repairs it if its audit says so.
Verdict compare_bags(sqlite::Connection& connection, const FollowedTable& table,
                     const SideTables& side);

// Adds the first `width` columns of `row` to the verdict's samples, if there is room.
void add_sample(Verdict& verdict, const sqlite::Statement& row, std::size_t width);

}  // namespace millrace::embedded
