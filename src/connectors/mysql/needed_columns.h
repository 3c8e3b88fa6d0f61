#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string_view>

#include "connectors/mysql/row_decoder.h"
#include "connectors/mysql/table_details.h"

namespace millrace::mysql_source {

// Where the parent's columns of `key` are in its rows, as far as that is known.
std::set<std::size_t> parent_places(const Ancestry& ancestry, const ForeignKey& key);

// Which logged columns the job's tables need: their own followed ones, and those that cascade to
// them. A table stays on the list while it waits for a new copy. Otherwise steady XA transactions
// would always leave one without its rows, which asks for yet another copy.
class NeededColumns {
 public:
  NeededColumns(Charsets& charsets, bool folds_names)
      : charsets_(charsets), folds_names_(folds_names) {}

  // Replaces what a table of that name needed.
  void add(const FollowedTable& table);
  void remove(const TableName& name);

  // As in RowSieve::Needs.
  std::optional<Withheld> withheld(std::string_view table_map) const;

 private:
  Charsets& charsets_;
  bool folds_names_;
  std::set<TableName> whole_;
  std::map<TableName, RowDecoder> in_part_;
  std::map<TableName, std::map<TableName, std::set<std::size_t>>> parents_;  // places, by heir
};

}  // namespace millrace::mysql_source
