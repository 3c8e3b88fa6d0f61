#include "support/sql_client.h"

#include "core/text.h"

namespace millrace::harness {

std::string shown(const Rows& rows) {
  return join_each(rows, "; ", [](const Row& row) {
    return join_each(row, "|", [](const Cell& cell) { return cell.value_or("NULL"); });
  });
}

}  // namespace millrace::harness
