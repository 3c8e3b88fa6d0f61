#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/mysql/column_definition.h"

namespace millrace::mysql_source {

// A clause of ALTER TABLE about one column.
struct ColumnClause {
  enum class Kind : std::uint8_t { kAdd, kDrop, kRename, kChange };
  Kind kind = Kind::kAdd;
  bool conditional = false;  // IF EXISTS, or IF NOT EXISTS
  std::string was;
  ColumnDefinition definition;  // only the name, for kRename
};

// What an ALTER TABLE asks for, whatever the table is like.
struct AlterClauses {
  std::vector<ColumnClause> columns;
  std::vector<std::string> altered_columns;              // by ALTER COLUMN
  std::vector<std::vector<std::string>> unique_indexes;  // new ones, by the words in them
  std::vector<std::string> dropped_indexes;              // and constraints of any kind
  std::vector<std::pair<std::string, std::string>> renamed_indexes;
  std::vector<ForeignKey> foreign_keys;  // new ones that act
  std::vector<std::string> dropped_foreign_keys;
  TextRules defaults;
  bool renames_table = false;
  std::optional<Tokens> rest;  // from the first clause that is of none of these kinds
  std::string copy_again;

  static AlterClauses parse(Tokens in, const TableName& table, bool folds_names);
};

}  // namespace millrace::mysql_source
