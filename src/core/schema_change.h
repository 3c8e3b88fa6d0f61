#pragma once

#include <string>
#include <vector>

#include "core/schema.h"

namespace millrace {

// Where a column's values come from, in the rows that are already copied.
struct ColumnOrigin {
  std::string was;  // the column's name before; empty if it is new
  Value backfill;   // if it is new: what the old rows have in it; absent if that is not known
  bool operator==(const ColumnOrigin&) const = default;
};

// What became of a table, and what that means for the rows that are already copied.
struct SchemaChange {
  // Why only a new copy can tell what the rows are now. Empty if the rest says it all; a column
  // whose type differs then has the same values as before.
  std::string copy_again;
  TableSchema schema;  // with no column left out
  // One for each of its columns. With `copy_again`, empty if they are not known.
  std::vector<ColumnOrigin> origins;
  std::vector<Partition> emptied;  // as they were; these have lost their rows
  std::vector<Partition> to_copy;  // these may have rows that the log has not brought
  bool is_precaution = false;  // `copy_again` is for a doubt about the rows, not for a definition
  bool keeps_definition = false;  // earlier rows mean the same by a later one
  bool may_zero_dates = false;    // those that the calendar lacks, such as 2024-02-31

  // The change that leaves a table as it is.
  static SchemaChange none(const TableSchema& schema);
};

}  // namespace millrace
