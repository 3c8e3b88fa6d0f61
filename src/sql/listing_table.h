#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sql/environment.h"
#include "sql/table_listing.h"

// Tables whose rows describe a catalog's databases, tables, columns or indexes.
namespace millrace::sql {

enum class RowPer : std::uint8_t {
  kNothing,  // there is no such thing here, but drivers ask
  kDatabase,
  kTable,
  kColumn,
  kIndexPart,
  kKey,  // a unique index
  kKeyPart,
};

// What one row describes. The parts that are finer than its RowPer are not set.
struct Described {
  const Namespace* embedded = nullptr;  // null in an outside catalog
  std::string_view catalog;
  std::string_view database;
  const ListedTable* table = nullptr;
  const ListedColumn* column = nullptr;
  const ListedIndex* index = nullptr;
  const IndexPart* part = nullptr;
  std::int64_t position = 0;  // of the column or the part, from 1
};

struct ListingField {
  enum class Holds : std::uint8_t {
    kDatabaseName,  // a filter on either of these two spares listing the others
    kTableName,
    kText,
    kWord,  // such as YES, which drivers compare in any letter case
    kNumber,
  };

  std::string name;
  Holds holds = Holds::kText;
  Value (*value)(const Described&) = nullptr;  // without one, it is always NULL
};

// The table `name` of `database`. It describes the catalog that the query has it in.
ProvidedTable listing_table(std::string database, std::string name, RowPer rows,
                            std::vector<ListingField> fields,
                            std::shared_ptr<const Namespace> names);

}  // namespace millrace::sql
