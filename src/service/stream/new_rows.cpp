#include "service/stream/new_rows.h"

#include "core/text.h"

namespace millrace::stream {
namespace {

// It lasts for part of one transaction.
constexpr std::string_view kFormerRows = "_millrace_former_rows";

// Each former row stands for one present row, so it is struck off when it is matched.
void put_unmatched(sqlite::Connection& connection, const std::vector<std::size_t>& shared,
                   Target& target) {
  std::string names = "any_row";
  std::string same = "any_row = 1";
  for (const std::size_t i : shared) {
    names += fmt::format(", c{}", i);
    same += fmt::format(" AND c{} IS ?", i);
  }
  connection.execute(fmt::format("CREATE INDEX {0}_all ON {0} ({1})", kFormerRows, names));
  sqlite::Statement strike = connection.prepare(
      fmt::format("DELETE FROM {0} WHERE rowid = (SELECT rowid FROM {0} WHERE {1} LIMIT 1)",
                  kFormerRows, same));
  target.put_all([&](Target::Row row) {
    for (int i = 0; i < std::ssize(shared); ++i) strike.bind(i + 1, row[shared[i]]);
    strike.run();
    return connection.changes() == 0;
  });
}

}  // namespace

void put_new_rows(sqlite::Connection& connection, const FollowedTable& mirror, const Plan& plan,
                  const Lineage& former, Target& target, const std::function<bool()>& change) {
  const auto telling = plan.telling_columns(former);
  std::vector<std::size_t> shared;
  // With no telling column, rows are only counted.
  std::string list = "1 AS any_row";
  for (const auto& [i, name] : telling) {
    if (!name) continue;
    shared.push_back(i);
    list += fmt::format(", {} AS c{}", quote(*name), i);
  }
  if (shared.empty() && !telling.empty()) {
    if (change()) target.put_all();
    return;
  }
  connection.execute(
      fmt::format("CREATE TABLE {} AS SELECT {} FROM {}", kFormerRows, list, quote(mirror.target)));
  if (change()) put_unmatched(connection, shared, target);
  connection.execute(fmt::format("DROP TABLE {}", kFormerRows));
}

}  // namespace millrace::stream
