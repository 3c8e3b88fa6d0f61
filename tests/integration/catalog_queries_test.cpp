// A catalog's table answers as its embedded copy does, and a server that hangs holds up no one.
#include <gmock/gmock.h>

#include <future>

#include "core/text.h"
#include "mysql_test.h"
#include "postgres_test.h"

namespace millrace::harness {
namespace {

using testing::HasSubstr;
using Texts = std::vector<std::string>;

// A column, the values that it holds, and the constants to compare it with.
struct Probe {
  std::string type;
  Texts values;
  Texts constants;
};

void create_probed_table(SqlClient& source, const std::vector<Probe>& probes) {
  std::string columns = "id int PRIMARY KEY";
  std::size_t count = 0;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    columns += fmt::format(", c{} {}", i, probes[i].type);
    count = std::max(count, probes[i].values.size() + 1);
  }
  source.run("CREATE TABLE t (" + columns + ')');
  for (std::size_t row = 0; row < count; ++row) {
    source.run(fmt::format("INSERT INTO t VALUES ({}, {})", row,
                           join_each(probes, ", ", [&](const Probe& probe) {
                             return row < probe.values.size() ? probe.values[row] : "NULL";
                           })));
  }
}

// Runs `query` with {t} as the catalog's table, and then as the copy.
class BothWays {
 public:
  explicit BothWays(Testbed& bed) : client_(bed.service().connect()) {
    bed.create_job();
    bed.wait_for_job();
    outside_ = bed.source_in_catalog() + ".t";
  }

  void expect_same(const std::string& query, const std::string& context = "") {
    const auto answer = [&](const std::string& table) {
      return client_->ask(fmt::format(fmt::runtime(query), fmt::arg("t", table)));
    };
    EXPECT_EQ(answer(outside_), answer("replica.t")) << query << ' ' << context;
  }

 private:
  std::unique_ptr<SqlClient> client_;
  std::string outside_;
};

void expect_same_filters(Testbed& bed, const std::vector<Probe>& probes) {
  BothWays both(bed);
  for (std::size_t i = 0; i < probes.size(); ++i) {
    Texts tests = {"IS NULL", "IS NOT NULL", "<> " + probes[i].constants.front(),
                   "IN (" + join(probes[i].constants) + ')'};
    for (const std::string& constant : probes[i].constants) {
      for (const char* sign : {"= ", "<= ", "> "}) tests.push_back(sign + constant);
    }
    for (const char* sign : {"< ", ">= "}) tests.push_back(sign + probes[i].constants.front());
    for (const std::string& test : tests) {
      both.expect_same(fmt::format("SELECT id FROM {{t}} WHERE c{} {} ORDER BY id", i, test),
                       probes[i].type);
    }
  }
}

using PostgresCatalog = PostgresTest;
using MysqlCatalog = MysqlTest;

TEST_F(PostgresCatalog, PushesDownOnlyWhatKeepsTheAnswer) {
  write("CREATE TYPE mood AS ENUM ('z', 'a'); CREATE TYPE pair AS (a int, b int)");
  // A server built without ICU has only the C library's collations.
  write(R"(DO $$ BEGIN CREATE COLLATION words FROM "und-x-icu";
           EXCEPTION WHEN undefined_object THEN CREATE COLLATION words (locale = 'C.UTF-8'); END $$)");
  const std::vector<Probe> probes = {
      {"smallint", {"-1", "1", "2"}, {"1", "1.5", "'2'", "'x'", "99999999999", "1e300"}},
      {"boolean", {"true", "false"}, {"1", "2", "'t'"}},
      {"numeric(6,2)", {"0.1", "0.3", "'NaN'"}, {"0.1", "0.1 + 0.2", "'NaN'"}},
      {"numeric",
       {"1", "1.00000000000000000001", "-1e30 + 0.1", "'-Infinity'", "0.1",
        "-0.12345678901234567891"},
       {"1", "CAST(1 AS INTEGER)", "0.1", "'1'"}},
      {"numeric(30)", {"1", "-1e25 - 1", "1e25 + 1"}, {"1", "1e25"}},
      {"real", {"0.1", "0.5", "'NaN'", "'-Infinity'"}, {"0.5", "0.1", "9e999"}},
      {"text COLLATE words",
       {"'a'", "'B'", "'a '", "'é'", "'05'", "'5'"},
       {"'a'", "'é'", "5", "CAST(5 AS INTEGER)", "'b' COLLATE NOCASE", "'a' || char(0)",
        "CAST(x'ff' AS TEXT)", "x'61'"}},
      {"char(3)", {"'a'"}, {"'a  '", "'a'"}},
      {"mood", {"'z'", "'a'"}, {"'a'", "'none'"}},
      {"uuid",
       {"'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'"},
       {"'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'", "'x'"}},
      {"bytea", {"'\\x00'", "'\\x61'", "''"}, {"x'00'", "'a'"}},
      {"date",
       {"'2024-03-09'", "'2024-03-09 BC'", "'10000-01-01'", "'infinity'", "'-infinity'"},
       {"'2024-03-09'", "'2024-03-09 BC'", "'2024-02-31'", "'2024-03-08 x'"}},
      {"timestamptz",
       {"'2024-03-09 00:00Z'", "'2024-03-09 21:00:00.5Z'", "'3000-01-01 BC'"},
       {"'2024-03-09'", "'2024-03-09 21:00:00.5'", "'2024-03-09T01'", "2024"}},
      {"pair", {"'(1,)'", "'(,)'"}, {"'(1,)'"}},
  };
  create_probed_table(*source_.connect(), probes);
  expect_same_filters(bed_, probes);
}

TEST_F(MysqlCatalog, PushesDownOnlyWhatKeepsTheAnswer) {
  const std::vector<Probe> probes = {
      {"tinyint unsigned, KEY (c0)", {"0", "1", "255"}, {"1", "-1", "0.5", "'1x'", "256"}},
      {"bigint unsigned, KEY (c1)",
       {"1", "9007199254740993", "18446744073709551615"},
       {"9007199254740993", "9007199254740992", "-1"}},
      {"decimal(6,2), KEY (c2)", {"0.1", "0.3"}, {"0.1", "0.1 + 0.2", "0.295"}},
      {"decimal(30,20), KEY (c3)",
       {"1", "1.00000000000000000001", "-5.12345678901234567891"},
       {"1", "CAST(1 AS INTEGER)"}},
      {"float(5,2)", {"0.1", "0.5"}, {"0.5", "0.1"}},
      {"year", {"2024", "1970"}, {"24", "2024"}},
      {"bit(9)", {"1", "256"}, {"256"}},
      {"varchar(9), KEY (c7)",
       {"'a'", "'A'", "'a '", "'á'", "'B'", "'5x'", "'a\\0'", "'😀'"},
       {"'a'", "'😀'", "5", "'a' || char(0)", "CAST(x'ff' AS TEXT)"}},
      {"char(3) CHARACTER SET latin1", {"'a '", "'€'", "'é'"}, {"'a'", "'€'", "'😀'"}},
      {"enum('z', '1', 'a')", {"'z'", "'1'", "'a'"}, {"'1'", "'A'"}},
      {"binary(2), KEY (c10)", {"'a'", "'ab'"}, {"x'6100'", "x'61'"}},
      {"date, KEY (c11)",
       {"'2024-03-09'", "'0000-00-00'", "'2024-03-00'"},
       {"'2024-03-09'", "'0000-00-00'", "'2024-02-29'"}},
      {"timestamp(1) NULL, KEY (c12)",
       {"'2024-03-09 21:00:00.5'", "0"},
       {"'2024-03-09 21:00:00.5'", "'2024-03-09'", "'1960-01-01'"}},
  };
  const auto writer = source_.connect();
  writer->run("SET sql_mode = '', time_zone = '+00:00'");
  create_probed_table(*writer, probes);
  expect_same_filters(bed_, probes);
}

TEST_F(PostgresCatalog, JoinsAsTheCopyDoes) {
  create_probed_table(*source_.connect(),
                      {{"int", {"5", "5", "1", "2", "7"}},
                       {"text", {"'05'", "'5'", "'a'", "'A'", "'0.3'"}},
                       {"numeric", {"5", "5.00000000000000000001", "0.3", "1", "-1"}}});
  BothWays both(bed_);
  for (const char* condition :
       {"a.c0 = b.c0", "a.c0 IS b.c0", "a.c0 = b.c1", "a.c1 = b.c0", "a.c1 = b.c1 COLLATE NOCASE",
        "a.c2 + 1e-16 = b.c1", "a.c0 = b.c2", "a.c0 >= b.c2", "a.c1 > b.c1", "a.c0 < b.c1",
        "b.id BETWEEN a.id AND a.c0", "a.c0 = b.c0 AND a.c1 = b.c1", "a.c0 = b.c0 OR a.c1 = b.c1",
        "b.c0 IN (a.id, a.c0)", "a.id = b.c0 AND b.id IN (1, 2)",
        "b.c1 IN (SELECT 'a' COLLATE NOCASE)", "(b.c0, b.c1) IN (VALUES (5, '5'), (1, 'a'))",
        "(b.c1, b.id) IN (SELECT c0, id FROM replica.t)", "(b.c0, b.id) > (a.c0, a.id)"}) {
    for (const char* kind : {"INNER", "LEFT", "FULL"}) {
      both.expect_same(fmt::format(
          "SELECT a.id, b.c0 FROM {{t}} a {} JOIN {{t}} b ON {} ORDER BY 1, 2", kind, condition));
    }
    both.expect_same(fmt::format(
        "SELECT (SELECT count(*) FROM {{t}} b WHERE {}) FROM replica.t a ORDER BY id", condition));
  }
}

TEST_F(PostgresCatalog, AsksTwiceForAJoinHoweverManyRowsItHas) {
  write(R"(CREATE TABLE t AS SELECT g AS id FROM generate_series(1, 20000) g;
           CREATE FUNCTION query_time() RETURNS text STABLE RETURN now()::text;
           CREATE VIEW v AS SELECT id, query_time() FROM t)");
  const auto client = service_.connect();
  client->run("USE " + bed_.source_in_catalog());
  EXPECT_EQ(
      client->ask("SELECT count(*), count(DISTINCT query_time) FROM t LEFT JOIN v USING (id)"),
      "20000|2");
  EXPECT_EQ(
      client->ask("SELECT count(DISTINCT (SELECT query_time FROM v WHERE v.id = t.id)) FROM t"),
      "2");
}

TEST_F(PostgresCatalog, JoinsMoreTablesThanItHasConnections) {
  write("CREATE VIEW v AS SELECT g, repeat('x', 1000) AS pad FROM generate_series(1, 2000) g");
  const auto client = service_.connect();
  client->run("USE " + bed_.source_in_catalog());
  const std::string tables = join_each(std::string("abcdefghi"), " CROSS JOIN ",
                                       [](char alias) { return fmt::format("v {}", alias); });
  EXPECT_EQ(client->ask("SELECT count(*) FROM (SELECT length(a.pad || b.pad || c.pad || d.pad || "
                        "e.pad || f.pad || g.pad || h.pad || i.pad) AS n FROM " +
                        tables + " LIMIT 5000) WHERE n = 9000"),
            "5000");
}

// `waiting` counts the catalog's queries that wait for the lock.
void expect_lock_waits_to_end(Testbed& bed, const std::string& lock, const std::string& waiting) {
  const auto locker = bed.source().connect();
  locker->run("CREATE TABLE t (id int); CREATE TABLE other (id int)");
  const std::string database = bed.source_in_catalog();
  const auto client = bed.service().connect();
  const std::string id = client->ask("SELECT connection_id()");
  client->run("USE " + database);
  client->run("DESC t");
  locker->run(lock);
  const auto count_waiting = [&] { return bed.source().connect_as_admin()->ask(waiting); };
  const auto blocked = [&] { return refusal_of([&] { client->run("SELECT * FROM t"); }); };

  auto refusal = std::async(std::launch::async, blocked);
  await_answer(count_waiting, "1");
  EXPECT_EQ(bed.service().ask("SELECT count(*) FROM " + database + ".other"), "0");
  bed.service().ask("KILL QUERY " + id);
  EXPECT_THAT(refusal.get(), HasSubstr("canceled"));
  await_answer(count_waiting, "0");

  client->run("SET query_timeout = 1");
  EXPECT_THAT(blocked(), HasSubstr("query_timeout"));
  await_answer(count_waiting, "0");
}

TEST_F(PostgresCatalog, CancelsAQueryThatWaitsForALock) {
  expect_lock_waits_to_end(bed_, "BEGIN; LOCK t",
                           "SELECT count(*) FROM pg_locks WHERE NOT granted");
}

TEST_F(MysqlCatalog, CancelsAQueryThatWaitsForALock) {
  expect_lock_waits_to_end(
      bed_, "LOCK TABLES t WRITE",
      "SELECT count(*) FROM information_schema.processlist WHERE state LIKE 'Waiting for table%'");
}

// The first statement hangs on the pooled connection, and the second while connecting.
TEST_F(MysqlCatalog, GivesUpOnASilentServer) {
  write("CREATE TABLE t (id int)");
  const std::string query = "SELECT count(*) FROM " + bed_.source_in_catalog() + ".t";
  const auto client = service_.connect();
  client->run("SET query_timeout = 1");
  source_.freeze();
  const std::string pooled = refusal_of([&] { client->run(query); });
  const std::string fresh = refusal_of([&] { client->run(query); });
  source_.thaw();
  EXPECT_THAT(pooled, HasSubstr("query_timeout passed while waiting for MySQL at"));
  EXPECT_EQ(fresh, pooled);
  EXPECT_EQ(service_.ask(query), "0");
}

}  // namespace
}  // namespace millrace::harness
