#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/schema.h"

namespace millrace::mysql_source {

// A foreign key with an action that changes the child's rows.
struct ForeignKey {
  enum class Action : char { kNone = '-', kCascade = 'c', kSetNull = 'n' };

  std::string name;
  TableName child;
  std::vector<std::string> columns;
  TableName parent;
  std::vector<std::string> parent_columns;
  Action on_delete = Action::kNone;
  Action on_update = Action::kNone;

  bool operator==(const ForeignKey&) const = default;
  bool acts() const { return on_delete != Action::kNone || on_update != Action::kNone; }
};

// Every foreign key by which a cascade may reach one table, from however far.
// Where the server folds table names, they are in lower case.
struct Ancestry {
  std::vector<ForeignKey> keys;
  std::map<TableName, std::vector<std::string>> columns;  // of each parent, in order
  bool operator==(const Ancestry&) const = default;
};

struct Partitioning {
  std::string method;    // "range" or "list"; empty if it gives no bounds
  std::string function;  // of the column, if any, in lower case
  std::string column;
  std::map<std::string, std::string> values;  // by partition: the SQL after LESS THAN or IN
};

struct TextRules {
  std::string charset;
  std::string collation;  // empty for the character set's default, which only the server knows
};

// The content of TableSchema::details: what replaying a statement needs besides the columns.
struct TableDetails {
  static constexpr std::string_view kPrimary = "PRIMARY";

  TextRules defaults;
  std::string key_index;  // the index that the server identifies rows by, if any
  Partitioning partitioning;
  Ancestry ancestry;
  bool has_generated_columns = false;
  bool generates_by_zone = false;  // the value of one may depend on the time zone

  static TableDetails of(const TableSchema& schema);
  // Also sets what follows from them: the cascades and the partitions' bounds.
  void store_in(TableSchema& schema) const;
};

TableName fold_name(const TableName& name, bool folds_names);

}  // namespace millrace::mysql_source
