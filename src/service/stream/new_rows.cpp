#include "service/stream/new_rows.h"

#include "connectors/sqlite/catalog.h"
#include "core/text.h"

namespace millrace::stream {
namespace {

// It lasts for part of one transaction.
constexpr std::string_view kFormerRows = "_millrace_former_rows";

// The rows that a new copy replaces have missed the renames that came with it.
std::optional<std::string> former_name(sqlite::Connection& connection, const FollowedTable& mirror,
                                       std::size_t column) {
  std::vector<std::string> names{mirror.schema.columns[column].name};
  if (const auto known = mirror.known_as.find(names[0]); known != mirror.known_as.end())
    names.push_back(known->second);
  for (const std::string& name : names) {
    if (embedded::declared_type_of(connection, mirror.target, name)) return name;
  }
  return std::nullopt;
}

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

void put_new_rows(sqlite::Connection& connection, const FollowedTable& mirror, Target& target,
                  const std::function<bool()>& change) {
  const std::vector<std::size_t> telling = target.telling_columns();
  std::vector<std::size_t> shared;
  // With no telling column, rows are only counted.
  std::string list = "1 AS any_row";
  for (const std::size_t i : telling) {
    const std::optional<std::string> name = former_name(connection, mirror, i);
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
