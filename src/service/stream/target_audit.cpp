#include "service/stream/target_audit.h"

#include "connectors/sqlite/bag.h"
#include "connectors/sqlite/catalog.h"
#include "core/text.h"

namespace millrace::stream {
namespace {

// It lasts for part of one transaction.
constexpr std::string_view kDerivedRows = "_millrace_derived_rows";

void store_derived_rows(sqlite::Connection& connection, Plan& plan, Target& target) {
  sqlite::Statement add = connection.prepare(fmt::format(
      "INSERT INTO {} VALUES ({})", kDerivedRows, embedded::placeholders(plan.columns().size())));
  target.scan_mirror([&](Target::Row row) {
    const Target::Row output = plan.derive(row);
    for (int i = 0; i < std::ssize(output); ++i) add.bind(i + 1, output[i]);
    if (!output.empty()) add.run();
  });
}

}  // namespace

Verdict compare_target(sqlite::Connection& connection, const std::string& name, Plan& plan,
                       Target& target) {
  std::vector<std::string> columns;
  for (const Plan::TargetColumn& column : plan.columns()) columns.push_back(quote(column.name));
  const std::string key = join_each(plan.key(), ", ", [&](std::size_t i) { return columns[i]; });
  const auto same = [](const std::string& column) { return fmt::format("d.{0} IS t.{0}", column); };
  const std::string same_key =
      join_each(plan.key(), " AND ", [&](std::size_t i) { return same(columns[i]); });
  const std::string stored = quote(name) + " t";
  const std::string derived = fmt::format("{} d", kDerivedRows);
  const auto exists = [](const std::string& table, const std::string& condition) {
    return fmt::format("EXISTS (SELECT 1 FROM {} WHERE {})", table, condition);
  };

  // With the target's affinities, so that a value is converted as it was there.
  connection.execute(fmt::format("CREATE TABLE {} AS SELECT {} FROM {} WHERE 0", kDerivedRows,
                                 join(columns), stored));
  store_derived_rows(connection, plan, target);
  connection.execute(fmt::format("CREATE INDEX {0}_key ON {0} ({1})", kDerivedRows, key));

  Verdict verdict;
  const auto count_keys = [&](const std::string& table, const std::string& condition) {
    std::int64_t count = 0;
    auto keys = connection.prepare(
        fmt::format("SELECT DISTINCT {} FROM {} WHERE {}", key, table, condition));
    for (; keys.step(); ++count) embedded::add_sample(verdict, keys, plan.key().size());
    return count;
  };
  verdict.missing = count_keys(derived, "NOT " + exists(stored, same_key));
  verdict.extra = count_keys(stored, "NOT " + exists(derived, same_key));
  verdict.different = count_keys(
      stored, fmt::format("NOT {} AND {}", exists(derived, join_each(columns, " AND ", same)),
                          exists(derived, same_key)));
  connection.execute(fmt::format("DROP TABLE {}", kDerivedRows));
  return verdict;
}

}  // namespace millrace::stream
