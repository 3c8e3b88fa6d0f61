// Every other test here trusts these helpers to notice a difference.
#include <gmock/gmock.h>

#include "support/comparison.h"
#include "support/mysql_server.h"
#include "support/pattern.h"
#include "support/postgres_server.h"
#include "support/scenario_file.h"

namespace millrace::harness {
namespace {

bool same(Kind kind, const Cell& source, const Cell& copy) {
  return difference({{"c", kind}}, {Row{source}}, {Row{copy}}).empty();
}

TEST(Comparison, IgnoresSpellingOnly) {
  EXPECT_TRUE(same(Kind::kDecimal, "1500.00", "1.5e+03"));
  EXPECT_TRUE(same(Kind::kDecimal, "-0.0010", "-1e-3"));
  EXPECT_TRUE(same(Kind::kFloat, "0.1", "0.10000000149011612"));
  EXPECT_TRUE(same(Kind::kDouble, "-Infinity", "-inf"));
  EXPECT_TRUE(same(Kind::kUtc, "2024-03-09 21:00:00+00", "2024-03-09 21:00:00"));
  EXPECT_TRUE(same(Kind::kClock, "21:00:00.000", "21:00:00"));
  EXPECT_TRUE(same(Kind::kJson, R"([1.50, "a\n"])", R"([1.5,"a\u000A"])"));
}

TEST(Comparison, SeesTheSmallestLoss) {
  EXPECT_FALSE(same(Kind::kDecimal, "9007199254740993", "9007199254740992"));
  EXPECT_FALSE(same(Kind::kDecimal, "-1", "1"));
  EXPECT_FALSE(same(Kind::kDecimal, "10", "1"));
  EXPECT_FALSE(same(Kind::kDouble, "0.30000000000000004", "0.3"));
  EXPECT_FALSE(same(Kind::kUtc, "2024-03-09 21:00:00+00", "2024-03-09 21:00:00+01"));
  EXPECT_FALSE(same(Kind::kClock, "21:00:00.50", "21:00:00.05"));
  EXPECT_FALSE(same(Kind::kClock, "21:00:10", "21:00:1"));
  EXPECT_FALSE(same(Kind::kJson, "[9007199254740993]", "[9007199254740992]"));
  EXPECT_FALSE(same(Kind::kJson, R"(["a b"])", R"(["ab"])"));
  EXPECT_FALSE(same(Kind::kJson, R"(["1.0"])", R"(["1"])"));
  EXPECT_FALSE(same(Kind::kExact, "NULL", std::nullopt));
  EXPECT_FALSE(same(Kind::kExact, "", std::nullopt));
}

TEST(Comparison, CountsDuplicatesAndIgnoresOrder) {
  const Row a{"a"};
  const Row b{"b"};
  EXPECT_EQ(difference({{"c"}}, {a, b}, {b, a}), "");
  EXPECT_THAT(difference({{"c"}}, {a, a, b}, {a, b}), testing::HasSubstr("1 missing"));
  EXPECT_THAT(difference({{"c"}}, {a, b}, {a, b, b}), testing::HasSubstr("1 unexpected"));
}

TEST(Pattern, AnchorsEveryAlternative) {
  EXPECT_TRUE(matches_whole("LIVE\nx", "(?i)live.x"));
  EXPECT_FALSE(matches_whole("10", "1|0"));
  EXPECT_TRUE(matches_part("10", "1|0"));
}

TEST(ScenarioFile, SeparatesStepsFromSql) {
  using testing::FieldsAre;
  EXPECT_THAT(
      parse_scenario("-- Why.\nSELECT\n1;\n--! job a=b\n"),
      testing::ElementsAre(FieldsAre(3, "write", "SELECT\n1;\n"), FieldsAre(4, "job", "a=b")));
  EXPECT_THROW(parse_scenario("SELECT 1\n--! equal\n"), std::runtime_error);
  EXPECT_THAT(words_of(" a='b c'  d"), testing::ElementsAre("a=b c", "d"));
}

TEST(ThrowAwayPostgres, KeepsItsRowsThroughACrashAndReadsThemAsACopyHoldsThem) {
  PostgresServer server;
  server.connect()->run(
      "CREATE DOMAIN flag AS bool; CREATE TABLE t (f flag, b bytea, a int[], z timestamptz);"
      "INSERT INTO t VALUES (true, '\\x00ff', '{1,NULL}', '2024-03-09 22:00+01')");
  server.crash();
  server.start();
  EXPECT_EQ(shown(server.read_table("t").rows), "1|X'00ff'|[1,null]|2024-03-09 21:00:00+00");
}

TEST(MysqlThrowAway, KeepsItsRowsThroughACrashAndReadsThemAsACopyHoldsThem) {
  MysqlServer server;
  server.ask(
      "CREATE TABLE t (f bit(64), b binary(2), z timestamp, r float, p point);"
      "INSERT INTO t VALUES (~0, x'ff', '2024-03-09 22:45', 16777215, POINT(0, 0))");
  server.crash();
  server.start();
  EXPECT_EQ(shown(server.read_table("t").rows),
            "18446744073709551615|X'ff00'|2024-03-09 17:00:00|16777215|X'0000000001010000" +
                std::string(34, '0') + "'");
}

}  // namespace
}  // namespace millrace::harness
