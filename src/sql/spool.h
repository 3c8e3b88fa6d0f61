#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/table_provider.h"
#include "platform/sqlite.h"

// Scratch space for one statement. Each has a temporary file, which is written only when a small
// cache overflows.
namespace millrace::sql {

// Rows that were fetched once and may be searched many times.
class Spool {
 public:
  struct KeyPart {
    std::size_t place = 0;  // in the row
    std::string collation;
  };
  struct Layout {
    std::vector<TypeKind> kinds;  // one for each value of a row
    std::vector<KeyPart> key;
    std::optional<std::size_t> ranged;  // the place that searches give bounds for
  };
  struct Search {
    std::vector<const std::vector<Value>*> key;  // for each part, its values; none for NULL
    std::optional<Value> at_least;
    std::optional<Value> at_most;
  };

  // Reads `source` to its end.
  Spool(Layout layout, RowCursor& source, Patience patience);

  // Finds at least the rows whose key SQLite could take for equal, whatever it converts first.
  // The cursor lasts until the next search.
  std::unique_ptr<RowCursor> find(const Search& search);

 private:
  void fill(RowCursor& source);
  std::string condition_for(const Search& search);

  Layout layout_;
  Patience patience_;
  sqlite::Connection file_;
  bool has_long_decimals_ = false;  // in the ranged column, stored as text
  std::string condition_;
  std::vector<Value> parameters_;
  std::optional<sqlite::Statement> search_;
};

// Gives equal rows one number and different rows different ones.
class RowNumbering {
 public:
  RowNumbering();
  std::int64_t number_of(RowView row);

 private:
  sqlite::Connection file_;
  sqlite::Statement find_;
  sqlite::Statement add_;
};

}  // namespace millrace::sql
