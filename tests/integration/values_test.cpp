// Random values of every type are stored the same whether they came by copy or by log.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <span>

#include "core/text.h"
#include "support/mysql_server.h"
#include "support/postgres_server.h"
#include "support/random_values.h"
#include "support/seed.h"
#include "support/testbed.h"

namespace millrace::harness {
namespace {

constexpr std::size_t kColumnsPerTable = 12;
constexpr int kRandomRows = 100;

// Two tables that get the same rows: one before the job is created, and one after.
class Twins {
 public:
  Twins(std::size_t number, std::span<const RandomColumn> columns, RandomValues& random)
      : copied_(fmt::format("copied{}", number)),
        logged_(fmt::format("logged{}", number)),
        columns_(columns) {
    for (int id = 1; id <= kRandomRows; ++id) {
      const std::string values = join_each(columns, ", ", [&](const RandomColumn& column) {
        return random.one_in(12) ? "NULL" : column.expression();
      });
      rows_.push_back(fmt::format("({}, {})", id, values));
    }
  }

  void create(SqlClient& source) const {
    std::string list = "id int PRIMARY KEY";
    for (std::size_t i = 0; i < columns_.size(); ++i)
      list += fmt::format(", c{} {}", i, columns_[i].type);
    for (const std::string& table : {copied_, logged_})
      source.run(fmt::format("CREATE TABLE {} ({})", table, list));
    fill(source, copied_);
  }

  // The update has the job read each value as part of an old row too.
  void write_to_log(SqlClient& source) const {
    fill(source, logged_);
    source.run(fmt::format("UPDATE {} SET id = -id WHERE id % 2 = 0", logged_));
  }

  void compare(Testbed& bed, Target target) const {
    const auto replica = bed.replica();
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      EXPECT_EQ(
          difference({{"id"}, {"type"}, {"bytes"}, {"value"}}, stored(*replica, target, copied_, i),
                     stored(*replica, target, logged_, i)),
          "")
          << "the log stores " << columns_[i].type << " unlike the copy";
    }
    if (target == Target::kEmbedded) compare_with_catalog(bed);
    EXPECT_NO_THROW(bed.require_equal_table(copied_, copied_)) << types();
    EXPECT_NO_THROW(bed.require_equal_table(logged_, logged_)) << types();
  }

 private:
  void compare_with_catalog(Testbed& bed) const {
    const std::string outside =
        fmt::format("SELECT * FROM {}.{}", bed.source_in_catalog(), copied_);
    const std::string inside = "SELECT * FROM replica." + copied_;
    EXPECT_EQ(bed.service().ask(fmt::format("SELECT id FROM ({} EXCEPT {})", inside, outside)), "")
        << "a catalog reads one of these unlike a job: " << types();
  }

  void fill(SqlClient& source, const std::string& table) const {
    source.run("INSERT INTO " + table + " VALUES " + join(rows_));
  }

  // hex() shows only 15 digits of a REAL, so the value itself is read too.
  static Rows stored(SqlClient& replica, Target target, const std::string& table,
                     std::size_t column) {
    if (target == Target::kPostgres) {
      return replica.run(
          fmt::format("SELECT abs(id), pg_typeof(c{0}), NULL, c{0} FROM {1}", column, table));
    }
    return replica.run(
        fmt::format("SELECT abs(id), typeof(c{0}), hex(c{0}), c{0} FROM {1}", column, table));
  }

  std::string types() const {
    return join_each(columns_, ", ",
                     [](const RandomColumn& column) { return column.type.substr(0, 40); });
  }

  std::string copied_;
  std::string logged_;
  std::span<const RandomColumn> columns_;
  std::vector<std::string> rows_;
};

void send_down_both_paths(SourceServer& server, Target target, SqlClient& writer,
                          std::span<const RandomColumn> columns, RandomValues& random) {
  std::vector<Twins> tables;
  for (std::size_t first = 0; first < columns.size(); first += kColumnsPerTable) {
    const std::size_t count = std::min(kColumnsPerTable, columns.size() - first);
    tables.emplace_back(tables.size(), columns.subspan(first, count), random).create(writer);
  }
  Testbed bed(server, target);
  bed.create_job();
  bed.wait_for_job();
  for (const Twins& twins : tables) twins.write_to_log(writer);
  bed.wait_for_job();
  for (const Twins& twins : tables) twins.compare(bed, target);
}

void send_postgres_values(Target target) {
  RandomValues random(announced_seed());
  PostgresServer server;
  const auto writer = server.connect();
  send_down_both_paths(server, target, *writer, random_postgres_columns(random, *writer), random);
}

void send_mysql_values(Target target, MysqlOddities oddities) {
  RandomValues random(announced_seed());
  MysqlServer server;
  const auto writer = server.connect();
  writer->run("SET sql_mode = '', time_zone = '-09:30'");
  send_down_both_paths(server, target, *writer, random_mysql_columns(random, *writer, oddities),
                       random);
}

TEST(PostgresValues, AreTheSameByCopyAndByLog) { send_postgres_values(Target::kEmbedded); }

TEST(PostgresValues, AreTheSameInPostgres) { send_postgres_values(Target::kPostgres); }

TEST(MysqlValues, AreTheSameByCopyAndByLog) {
  send_mysql_values(Target::kEmbedded, MysqlOddities::kIncluded);
}

TEST(MysqlValues, AreTheSameInPostgres) {
  send_mysql_values(Target::kPostgres, MysqlOddities::kLeftOut);
}

}  // namespace
}  // namespace millrace::harness
