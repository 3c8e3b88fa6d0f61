#include "support/testbed.h"

#include <gtest/gtest.h>

#include "core/text.h"
#include "support/failure.h"
#include "support/pattern.h"
#include "support/waiting.h"

namespace millrace::harness {
namespace {

std::set<std::string> visible_columns(SqlClient& replica, const std::string& table) {
  std::set<std::string> names;
  for (const Row& row :
       replica.run("SELECT name FROM pragma_table_info(" + quote(table, '\'') + ")")) {
    if (!row[0].value().starts_with("_millrace")) names.insert(row[0].value());
  }
  return names;
}

void drop_column(SourceTable& table, std::ptrdiff_t index) {
  table.columns.erase(table.columns.begin() + index);
  for (Row& row : table.rows) row.erase(row.begin() + index);
}

}  // namespace

std::string property_list(const Properties& properties) {
  return join_each(properties, ", ", [](const auto& property) {
    return quote(property.first) + " = " + quote(property.second);
  });
}

std::string refusal_of(const std::function<void()>& statement) {
  try {
    statement();
  } catch (const Refusal& refusal) {
    std::string message = refusal.what();
    if (message.find(kSourcePassword) != std::string::npos) fail("a password is in: {}", message);
    return message;
  }
  fail("the statement was accepted, but should have been refused");
}

void await_answer(const std::function<std::string()>& ask, const std::string& pattern) {
  std::string answer;
  const bool matched = eventually([&] {
    answer = ask();
    return matches_whole(answer, pattern);
  });
  if (!matched) fail("the answer stays \"{:.2000}\", not /{}/", answer, pattern);
}

Testbed::~Testbed() {
  EXPECT_EQ(service_.log().find(kSourcePassword), std::string::npos) << "a password is in the log";
}

std::unique_ptr<SqlClient> Testbed::replica() const {
  return open_sqlite(service_.database_file("replica"));
}

void Testbed::create_job(Properties from, const Properties& to) {
  Properties login = source_.login();
  from.merge(login);
  service_.ask(fmt::format("CREATE JOB j ON STREAMING FROM {} ({}) TO DATABASE replica {}",
                           source_.family(), property_list(from),
                           to.empty() ? "" : "(" + property_list(to) + ")"));
}

std::string Testbed::refusal_of_job(const Properties& from, const Properties& to) {
  const auto state = [this] {
    return fmt::format("jobs [{}], databases [{}], on the source [{}]",
                       service_.ask("SELECT Name FROM jobs()"), service_.ask("SHOW DATABASES"),
                       source_.footprint());
  };
  const std::string before = state();
  std::string message = refusal_of([&] { create_job(from, to); });
  const std::string after = state();
  if (after != before) fail("a refusal changed {} into {}", before, after);
  return message;
}

void Testbed::wait_for_job() {
  service_.ask(fmt::format("WAIT FOR JOB j TIMEOUT {}", kPatience.count()));
}

void Testbed::await(const std::string& sql, const std::string& pattern) {
  await_answer([&] { return service_.ask(sql); }, pattern);
}

void Testbed::require_equal(const std::set<std::string>& ignored) {
  wait_for_job();
  std::vector<std::string> names = source_.table_names();
  std::erase_if(names, [&](const std::string& name) { return ignored.contains(name); });
  if (names.empty()) fail("there is no table to compare");
  for (const std::string& name : names) require_equal_table(name, name, ignored);
}

void Testbed::require_equal_table(const std::string& name, const std::string& copy_name,
                                  const std::set<std::string>& ignored) {
  const auto copy = replica();
  std::set<std::string> unmatched = visible_columns(*copy, copy_name);
  if (unmatched.empty()) fail("the copy has no table {}", copy_name);

  SourceTable table = source_.read_table(name);
  for (std::ptrdiff_t i = std::ssize(table.columns) - 1; i >= 0; --i) {
    const std::string column = fmt::format("{}.{}", name, table.columns[i].name);
    if (unmatched.erase(table.columns[i].name) > 0) continue;
    if (!ignored.contains(column)) fail("the copy lacks the column {}", column);
    drop_column(table, i);
  }
  if (!unmatched.empty()) fail("the copy of {} has the extra column {}", name, *unmatched.begin());

  const std::string list =
      join_each(table.columns, ", ", [](const SourceColumn& column) { return quote(column.name); });
  const Rows rows = copy->run(fmt::format("SELECT {} FROM {}", list, quote(copy_name)));
  const std::string found = difference(table.columns, table.rows, rows);
  if (!found.empty()) fail("the copy of {} ({}) differs:{}", name, list, found);
}

}  // namespace millrace::harness
