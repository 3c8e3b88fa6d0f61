#include "platform/sqlite_rowid.h"

#include <algorithm>

#include "core/text.h"

namespace millrace::sqlite {

bool has_rowid(Connection& connection, std::string_view table) {
  // Only where there is no row id does the key's index hold the rows, and lack the column -1.
  auto holds_rows = connection.prepare(
      "SELECT 1 FROM pragma_index_list(?) AS i WHERE origin = 'pk' AND "
      "NOT EXISTS (SELECT 1 FROM pragma_index_xinfo(i.name) WHERE cid = -1)");
  return !holds_rows.with(table).step();
}

std::string rowid_name(const std::vector<Column>& columns) {
  for (const char* name : {"_rowid_", "rowid", "oid"}) {
    const auto hides = [&](const Column& column) {
      return equals_ignoring_case(column.name, name);
    };
    if (std::ranges::none_of(columns, hides)) return name;
  }
  return "";
}

}  // namespace millrace::sqlite
