#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/followed_table.h"
#include "core/job_definition.h"
#include "core/name_pattern.h"
#include "core/schema.h"

namespace millrace {

// Names that start so are ours, in the destination's tables and in its columns.
inline constexpr std::string_view kReservedPrefix = "_millrace";

// Which tables and columns a job follows, and what they are called in the destination.
class TableSelection {
 public:
  TableSelection() = default;
  TableSelection(const JobDefinition& definition, std::string_view default_schema,
                 Findings& findings);

  // Whether `key` has the form table.T.setting. The constructor judges the rest.
  static bool is_table_property(std::string_view key) { return key.starts_with("table."); }

  bool includes(const TableName& name) const;
  // Whether it could include any table of this schema.
  bool reaches_into(std::string_view schema) const;
  // Whether include_tables has it by name, with no wildcard.
  bool names(const TableName& name) const;
  std::string target_name(const TableName& name) const;
  // Whether targets that differ only in letter case are one table.
  bool targets_ignore_case() const { return !target_schema_; }

  // Its include_columns and exclude_columns, as they were given.
  Properties column_choice(const TableName& table) const;
  // One for each of the table's lists of columns that has this name.
  std::vector<ColumnAlias> listings_of(const TableName& table, const std::string& column) const;
  // Whether exclude_columns has any of these names.
  bool excludes_any(const TableName& table, const std::vector<std::string>& names) const;
  // Whether the lists leave out a column that answers to all of these names.
  bool leaves_out(const TableName& table, const std::vector<ColumnAlias>& names) const;

  // Moves the columns that the job does not follow to `left_out`, and marks those kept as text.
  // Reports a key that is left out, and a column whose name is reserved.
  // `known` has the former names of its columns, and those that are ignored. `also_out` go too.
  TableSchema project(TableSchema schema, Findings& findings, const FollowedTable& known = {},
                      const std::vector<std::string>& also_out = {}) const;

  // Reports each plain column name in the table's settings that it does not have.
  void check_columns(const TableSchema& schema, Findings& findings) const;

  // Reports each plain name, in any property, that matches none of `existing`.
  void check_names(const std::vector<TableName>& existing, Findings& findings) const;

 private:
  struct Setting {
    std::string key;
    TablePattern table;
    std::string name;  // such as exclude_columns
    std::string value;
    std::vector<NamePattern> columns;  // if it is a list of them
  };

  void read_setting(const std::string& key, const std::string& value, Findings& findings);
  bool matches(const TablePattern& pattern, const TableName& name) const;
  bool spans_schemas() const;
  bool may_be_used(const std::string& column) const;
  bool has_list(std::string_view list, const TableName& table) const;
  bool is_listed(std::string_view list, const TableName& table,
                 const std::vector<ColumnAlias>& names) const;

  std::vector<NamePattern> schemas_;
  std::vector<TablePattern> included_;
  std::vector<TablePattern> excluded_;
  std::vector<Setting> settings_;
  // The expressions of a cdc_stream, in lower case, unless it selects every column.
  std::optional<std::string> expressions_;
  std::string target_pattern_ = "{table}";
  std::optional<std::string> target_schema_;  // set if the destination is a catalog
};

}  // namespace millrace
