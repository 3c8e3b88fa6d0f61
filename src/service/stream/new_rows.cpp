#include "service/stream/new_rows.h"

#include "connectors/sqlite/catalog.h"
#include "core/text.h"

namespace millrace::stream {
namespace {

// It lasts for part of one transaction.
constexpr std::string_view kFormerRows = "_millrace_former_rows";

// Each former row stands for one present row, so it is struck off when it is matched.
void put_unmatched(sqlite::Connection& connection, const std::vector<std::size_t>& shared,
                   Target& target) {
  const auto name = [](std::size_t i) { return fmt::format("c{}", i); };
  const auto same = [&](std::size_t i) { return name(i) + " IS ?"; };
  connection.execute(
      fmt::format("CREATE INDEX {0}_all ON {0} ({1})", kFormerRows, join_each(shared, ", ", name)));
  sqlite::Statement strike = connection.prepare(
      fmt::format("DELETE FROM {0} WHERE rowid = (SELECT rowid FROM {0} WHERE {1} LIMIT 1)",
                  kFormerRows, join_each(shared, " AND ", same)));
  target.put_all([&](Target::Row row) {
    for (int i = 0; i < std::ssize(shared); ++i) strike.bind(i + 1, row[shared[i]]);
    strike.run();
    return connection.changes() == 0;
  });
}

}  // namespace

void put_new_rows(sqlite::Connection& connection, const FollowedTable& mirror, Target& target,
                  const std::function<bool()>& change) {
  const std::vector<Column>& columns = mirror.schema.columns;
  std::vector<std::size_t> shared;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (embedded::declared_type_of(connection, mirror.target, columns[i].name)) shared.push_back(i);
  }
  if (shared.empty()) {
    if (change()) target.put_all();
    return;
  }
  const auto renamed = [&](std::size_t i) {
    return fmt::format("{} AS c{}", quote(columns[i].name), i);
  };
  connection.execute(fmt::format("CREATE TABLE {} AS SELECT {} FROM {}", kFormerRows,
                                 join_each(shared, ", ", renamed), quote(mirror.target)));
  if (change()) put_unmatched(connection, shared, target);
  connection.execute(fmt::format("DROP TABLE {}", kFormerRows));
}

}  // namespace millrace::stream
