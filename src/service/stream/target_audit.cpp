#include "service/stream/target_audit.h"

#include <numeric>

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
                       Target& target, bool is_mirror_whole) {
  std::vector<std::size_t> all(plan.columns().size());
  std::iota(all.begin(), all.end(), 0);
  const auto in_target = [&](std::size_t i) { return "t." + quote(plan.columns()[i].name); };
  const auto in_derived = [](std::size_t i) { return fmt::format("c{}", i); };
  const auto in_d = [&](std::size_t i) { return "d." + in_derived(i); };
  const auto same = [&](const std::vector<std::size_t>& columns) {
    return fmt::format("({}) IS ({})", join_each(columns, ", ", in_d),
                       join_each(columns, ", ", in_target));
  };
  const std::string stored = quote(name) + " t";
  const std::string derived = fmt::format("{} d", kDerivedRows);
  const auto with_key_in = [&](const std::string& table, const std::string& condition = "1") {
    return fmt::format("EXISTS (SELECT 1 FROM {} WHERE {} AND ({}) IS 1)", table, same(plan.key()),
                       condition);
  };

  // With the target's affinities, so that a value is converted as it was there.
  const auto renamed = [&](std::size_t i) { return in_target(i) + " AS " + in_derived(i); };
  connection.execute(fmt::format("CREATE TABLE {} AS SELECT {} FROM {} WHERE 0", kDerivedRows,
                                 join_each(all, ", ", renamed), stored));
  store_derived_rows(connection, plan, target);
  connection.execute(fmt::format("CREATE INDEX {0}_key ON {0} ({1})", kDerivedRows,
                                 join_each(plan.key(), ", ", in_derived)));

  Verdict verdict;
  const auto count_keys = [&](const auto& column, const std::string& table,
                              const std::string& condition) {
    std::int64_t count = 0;
    auto keys =
        connection.prepare(fmt::format("SELECT DISTINCT {} FROM {} WHERE {}",
                                       join_each(plan.key(), ", ", column), table, condition));
    for (; keys.step(); ++count) embedded::add_sample(verdict, keys, plan.key().size());
    return count;
  };
  verdict.missing = count_keys(in_d, derived, "NOT " + with_key_in(stored));
  if (is_mirror_whole) verdict.extra = count_keys(in_target, stored, "NOT " + with_key_in(derived));
  verdict.different = count_keys(
      in_target, stored,
      fmt::format("NOT {} AND {}", with_key_in(derived, same(all)), with_key_in(derived)));
  connection.execute(fmt::format("DROP TABLE {}", kDerivedRows));
  return verdict;
}

}  // namespace millrace::stream
