#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <random>

#include "sql/join_order.h"
#include "sql/memory_table.h"
#include "sql/query.h"
#include "sql/random_joins.h"
#include "sql/results.h"
#include "sql/scratch_databases.h"
#include "support/seed.h"

namespace millrace::sql {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

struct GivenStatistics final : EmbeddedStatistics {
  StatisticsPtr find(std::string_view /*database*/,
                     std::string_view table) const noexcept override {
    const auto found = tables.find(to_lower(table));
    return found == tables.end() ? unknown_statistics()
                                 : std::make_shared<TableStatistics>(found->second);
  }
  std::map<std::string, TableStatistics> tables;
};

// A catalog's table of `rows` keys, that counts how often it is asked for them.
class CountedTable final : public TableProvider {
 public:
  explicit CountedTable(std::int64_t rows) : size_(rows) {
    for (std::int64_t i = 0; i < rows; ++i) rows_.append({ValueView::integer(i)});
  }
  const std::vector<Column>& columns() const override { return rows_.columns(); }
  StatisticsPtr statistics(const Patience& /*patience*/) const override {
    return std::make_shared<TableStatistics>(TableStatistics{Confidence::kEstimated, size_});
  }
  std::unique_ptr<RowCursor> scan(const ScanRequest& request) const override {
    ++scans;
    return rows_.scan(request);
  }

  mutable int scans = 0;

 private:
  std::int64_t size_;
  MemoryTable rows_{std::vector<Column>{{"k", {TypeKind::kInteger}}}};
};

class Joins : public testing::Test {
 protected:
  // Plans rest on the statistics alone, so these tables stay empty.
  Joins() {
    databases_.create("d", R"(
        CREATE TABLE region (r INTEGER PRIMARY KEY, name TEXT);
        CREATE TABLE shop (s INTEGER PRIMARY KEY, r INTEGER);
        CREATE TABLE sale (id INTEGER PRIMARY KEY, s INTEGER, kind INTEGER, day DATE);
        CREATE TABLE line (id INTEGER, n INTEGER, PRIMARY KEY (id, n));
        CREATE INDEX by_kind ON sale (kind);
        CREATE TABLE uncounted (s INTEGER);)");
    count("region", 10, {{"name", 0, 10}});
    count("shop", 5000, {{"r", 0, 10}});
    count("sale", 1'000'000,
          {{"s", 0, 5000},
           {"kind", 0, 3},
           {"day", 0, 366, Value::text("2024-01-01"), Value::text("2024-12-31")}});
    count("line", 4'000'000, {{"id", 0, 1e6}, {"n", 0, 7}});
    environment_.names = {&databases_, {{"far", "keys", far_}}, nullptr, &statistics_};
  }

  void count(const std::string& table, std::int64_t rows,
             std::vector<ColumnStatistics> columns = {}) {
    statistics_.tables[table] = {Confidence::kExact, rows, {}, std::move(columns)};
  }
  void set(std::string_view name, std::int64_t value) {
    environment_.variables.set(name, Value::integer(value));
  }
  std::vector<std::string> explain(const std::string& query) {
    return explain_query(query, environment_, {});
  }
  std::string order(const std::string& query) {
    const std::vector<std::string> lines = explain(query);
    EXPECT_EQ(lines.at(1), "reorder: applied") << query;
    return lines.at(0).substr(std::string_view("join order: ").size());
  }
  std::string verdict(const std::string& query) { return explain(query).at(1); }
  CollectedResult run(const std::string& query, std::span<const Value> parameters = {}) {
    CollectedResult result;
    run_query(query, parameters, environment_, result, {});
    return result;
  }

  ScratchDatabases databases_;
  GivenStatistics statistics_;
  std::shared_ptr<CountedTable> far_ = std::make_shared<CountedTable>(300);
  Environment environment_{{}, Variables("1.2"), "root", 7, "d"};
};

TEST_F(Joins, ScanTheLargeTableAndSearchTheOthersByKey) {
  EXPECT_THAT(
      explain("SELECT * FROM region JOIN shop USING (r) JOIN sale USING (s)"),
      testing::ElementsAre("join order: sale, shop, region", "reorder: applied",
                           "SCAN d.sale (~1000000 rows)",
                           "SEARCH d.shop USING INTEGER PRIMARY KEY (rowid=?) (~1000000 rows)",
                           "SEARCH d.region USING INTEGER PRIMARY KEY (rowid=?) (~1000000 rows)"));
}

TEST_F(Joins, StartWhereTheFiltersLeaveLeast) {
  const std::string query = "SELECT 1 FROM line JOIN sale USING (id) WHERE ";
  EXPECT_EQ(order(query + "day BETWEEN '2024-03-01' AND date('2024-03-01', '+2 days')"),
            "sale, line");
  EXPECT_EQ(order(query + "n = 2 AND line.id IN (1, 2)"), "line, sale");
  EXPECT_EQ(order("SELECT 1 FROM sale, shop WHERE sale.s = shop.s AND shop.s = 4"), "shop, sale");
  EXPECT_EQ(order("SELECT 1 FROM sale a, sale b WHERE a.id = b.s OR a.id = b.s + 1"), "b, a");
}

TEST_F(Joins, CountNoConditionTwice) {
  const std::string query = "SELECT 1 FROM sale JOIN shop ON sale.s = shop.s WHERE kind = 1";
  EXPECT_THAT(explain(query).back(), HasSubstr("(~333333 rows)"));
  EXPECT_EQ(explain(query + " AND shop.s = sale.s AND 1 = kind"), explain(query));
}

TEST_F(Joins, KeepTheOrderThatLetsALimitEndThemEarly) {
  const std::string query = "SELECT 1 FROM sale JOIN line USING (id) WHERE day > '2024-07-01' ";
  EXPECT_EQ(order(query + "ORDER BY line.id"), "sale, line");
  EXPECT_EQ(order(query + "ORDER BY line.id LIMIT 5"), "line, sale");
}

TEST_F(Joins, BreakTiesTheSameWayHoweverTheyAreWritten) {
  EXPECT_EQ(order("SELECT 1 FROM shop x, shop y WHERE x.s = y.s"), "x, y");
  EXPECT_EQ(order("SELECT 1 FROM shop y, shop x WHERE x.s = y.s"), "x, y");
  EXPECT_LT((JoinCost{1, 9, 9}), (JoinCost{2, 0, 0}));
  EXPECT_LT((JoinCost{1, 1, 9}), (JoinCost{1, 2, 0}));
}

TEST_F(Joins, ArePlannedInSubqueriesAndCompounds) {
  const std::string join = "FROM shop JOIN sale USING (s)";
  EXPECT_EQ(order("SELECT count(*) FROM (SELECT 1 " + join + ')'), "sale, shop");
  EXPECT_EQ(order("SELECT 1 FROM region WHERE r IN (SELECT r " + join + ')'), "sale, shop");
  EXPECT_EQ(order("SELECT s " + join + " UNION SELECT 1 ORDER BY s"), "sale, shop");
  EXPECT_EQ(order("SELECT * FROM ((region JOIN shop USING (r)) JOIN sale USING (s))"),
            "sale, shop, region");
  EXPECT_EQ(order("SELECT * FROM (SELECT * FROM shop) v JOIN sale USING (s)"), "sale, v");
  const std::string totals = "WITH t AS (SELECT r, count(*) " + join + " GROUP BY r) ";
  EXPECT_EQ(order(totals + "SELECT * FROM region NATURAL JOIN t"), "t, region");
  EXPECT_THAT(explain(totals + "SELECT * FROM region NATURAL JOIN t"),
              Contains("other join: sale, shop: applied"));
}

TEST_F(Joins, SayWhyTheyAreNotReordered) {
  const auto skipped = [](std::string_view why) {
    return fmt::format("reorder: skipped ({})", why);
  };
  const std::string three = "SELECT * FROM region JOIN shop USING (r) JOIN sale USING (s)";
  EXPECT_THAT(
      explain("SELECT * FROM shop WHERE r = 1"),
      testing::ElementsAre("join order: shop", skipped("NO_JOINS"), "SCAN d.shop (~500 rows)"));
  EXPECT_EQ(explain("SELECT 1").at(0), "join order: none");
  for (const std::string kind : {"LEFT", "RIGHT", "FULL OUTER"}) {
    EXPECT_EQ(verdict("SELECT 1 FROM shop " + kind + " JOIN sale USING (s)"),
              skipped("NON_INNER_JOIN"));
  }
  for (const std::string unknown :
       {"uncounted", "(SELECT s FROM uncounted)", "json_each('[1]')",
        "(WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i FROM n) SELECT i FROM n)"}) {
    EXPECT_EQ(verdict("SELECT 1 FROM shop, " + unknown), skipped("UNKNOWN_ROW_COUNT"));
  }
  EXPECT_EQ(verdict("SELECT 1 FROM (" + three + ") WHERE id = 1"), skipped("UNKNOWN_ROW_COUNT"));
  EXPECT_EQ(verdict("SELECT (SELECT 1 WHERE s = 1) FROM shop JOIN sale USING (s)"),
            skipped("ERROR"));
  set("join_reorder_max_joins", 2);
  EXPECT_EQ(verdict(three), "reorder: applied");
  set("join_reorder_max_joins", 1);
  EXPECT_EQ(verdict(three), skipped("TOO_MANY_JOINS"));
  statistics_.tables["sale"].confidence = Confidence::kLow;
  EXPECT_EQ(verdict(three), skipped("UNKNOWN_ROW_COUNT"));
  set("use_join_reorder", 0);
  EXPECT_EQ(verdict(three), skipped("DISABLED"));
}

TEST_F(Joins, RunInTheWrittenOrderWithAHintOrWhenSwitchedOff) {
  const auto is_written_order = [](std::string_view why) {
    return testing::ElementsAre("join order: region, shop, sale", HasSubstr(std::string(why)),
                                HasSubstr("d.region"), HasSubstr("d.shop"), HasSubstr("d.sale"));
  };
  const std::string where = " WHERE region.r = shop.r AND shop.s = sale.s";
  for (const std::string query : {"SELECT 1 FROM region, shop CROSS JOIN sale",
                                  "SELECT 1 FROM region STRAIGHT_JOIN shop JOIN sale",
                                  "SELECT DISTINCT STRAIGHT_JOIN 1 FROM region, shop, sale"}) {
    std::vector<std::string> lines = explain(query + where);
    lines.resize(5);
    EXPECT_THAT(lines, is_written_order("HINTED_JOIN"));
  }
  set("use_join_reorder", 0);
  EXPECT_THAT(explain("SELECT 1 FROM region, shop, sale" + where), is_written_order("DISABLED"));
  EXPECT_EQ(run("SELECT value FROM json_each(t.list), (SELECT '[7]' AS list) t").text(), "7");
}

TEST_F(Joins, ScanNoTableForEachRow) {
  const auto builds_an_index = Contains(HasSubstr("uncounted USING AUTOMATIC"));
  for (const int reorder : {1, 0}) {
    set("use_join_reorder", reorder);
    for (const std::string join : {"JOIN", "LEFT JOIN", "CROSS JOIN"}) {
      const std::string query = "SELECT * FROM sale " + join + " uncounted USING (s) WHERE ";
      EXPECT_THAT(explain(query + "kind = 1"), builds_an_index) << join;
      EXPECT_THAT(explain(query + "id IN (SELECT s FROM shop)"), builds_an_index) << join;
      EXPECT_THAT(explain(query + "id = 1"), Not(builds_an_index)) << join;
    }
    EXPECT_THAT(explain("SELECT * FROM uncounted JOIN sale USING (s) WHERE kind = 1"),
                Contains(HasSubstr("USING AUTOMATIC")));
  }
}

TEST_F(Joins, ScanNoTableForEachRowWhateverTheyCompare) {
  for (const int reorder : {0, 1}) {
    set("use_join_reorder", reorder);
    for (const std::string rest :
         {"FROM shop JOIN sale ON sale.s BETWEEN shop.r AND shop.r + 2",
          "FROM shop LEFT JOIN sale ON sale.day > shop.r",
          "FROM uncounted u, shop WHERE shop.r < u.s",
          "FROM shop a JOIN shop b ON abs(a.r) = abs(b.r)",
          "FROM shop LEFT JOIN sale ON sale.s + 1 = shop.r",
          "FROM sale a LEFT JOIN sale b ON a.day = lower(b.day)",
          "FROM shop JOIN sale ON sale.s = shop.r OR sale.day = shop.r",
          "FROM shop CROSS JOIN sale WHERE day < '2024-01-03'",
          "FROM shop WHERE EXISTS (SELECT 1 FROM sale WHERE sale.s > shop.r)",
          "FROM sale WHERE kind = 1 AND s = (SELECT max(r + s) FROM shop WHERE r = sale.s)"}) {
      const std::vector<std::string> plan = explain("SELECT * " + rest);
      const auto is_loop = [](const std::string& line) { return trim(line).starts_with("S"); };
      const std::vector inner(std::next(std::ranges::find_if(plan, is_loop)), plan.end());
      EXPECT_THAT(inner, Not(Contains(HasSubstr("SCAN ")))) << rest;
    }
  }
  EXPECT_THAT(
      explain("SELECT (SELECT count(*) FROM sale WHERE day > shop.r) FROM shop WHERE s = 1"),
      Not(Contains(HasSubstr("_millrace_copy"))));
}

TEST_F(Joins, ThroughACopyKeepCollationsRowIdsAndOrigins) {
  databases_.create("w", R"(
      CREATE TABLE word (id INTEGER PRIMARY KEY, text TEXT COLLATE NOCASE, unused);
      INSERT INTO word VALUES (10, 'a', 1), (20, 'B', 1), (30, 'c', 1);)");
  count("word", 1000);
  const std::string query =
      "SELECT y.rowid || y.text, y.text FROM w.word x CROSS JOIN w.word y WHERE y.text > x.text "
      "AND x.id + 0 = 20";
  ASSERT_THAT(explain(query), Contains(HasSubstr("_millrace_copy")));
  const CollectedResult result = run(query);
  EXPECT_THAT(result.rows, testing::ElementsAre("30c|c"));
  EXPECT_EQ(result.columns.at(1).table, "word");
}

TEST_F(Joins, ThroughACopyGiveWhatTheTableWould) {
  databases_.create("w", R"(
      CREATE TABLE x (id INTEGER PRIMARY KEY, t TEXT COLLATE NOCASE);
      CREATE TABLE y (id INTEGER PRIMARY KEY, t TEXT, doc TEXT);
      INSERT INTO x VALUES (1, '[1]'), (2, 'B'), (3, '3');
      INSERT INTO y VALUES (1, 'b', '{"k":[1]}'), (2, 'c', '{"k":2}'), (3, '2', '{"k":3}');
      CREATE TABLE z (id INTEGER PRIMARY KEY, doc TEXT);
      INSERT INTO z VALUES (1, 'no JSON'), (2, '{"k":2}');)");
  for (const char* table : {"x", "y", "z"}) count(table, 1000);
  const std::string in_full = "SELECT sum(w.y.id) FROM w.x CROSS JOIN w.y ON w.y.id + 0 > w.x.id";
  EXPECT_THAT(explain(in_full), Contains(HasSubstr("_millrace_copy")));
  EXPECT_EQ(run(in_full).text(), "8");
  EXPECT_EQ(run("SELECT sum((SELECT count(*) FROM w.z y WHERE w.y.id > x.id)) FROM w.x").text(),
            "1");
  EXPECT_EQ(run("SELECT sum((SELECT w.y.id FROM (SELECT 9 id) y)) FROM w.x CROSS JOIN w.y ON "
                "w.y.id > x.id")
                .text(),
            "8");
  for (const auto& [query, answer] : std::vector<std::pair<std::string, std::string>>{
           {"count(DISTINCT lower(y.t)) FROM w.x RIGHT JOIN w.y ON lower(y.t) = lower(x.t)", "3"},
           {"json_array(doc -> 'k') FROM w.x CROSS JOIN w.y ON doc -> 'k' = lower(x.t) AND x.id + "
            "0 = 1",
            "[[1]]"},
           {"sum(x.id * 10 + y.id) FROM w.x CROSS JOIN w.y ON y.t || '' = x.t", "21"},
           {"sum(x.id * 10 + y.id) FROM w.x CROSS JOIN w.y ON y.id + 1 = x.t", "32"},
           {"sum(x.id * 10 + y.id) FROM w.x CROSS JOIN w.y ON y.t || '' = x.id", "23"},
           {"count(*) FROM w.x CROSS JOIN w.y ON x.id > y.id = 0", "6"},
           {"count(*) FROM w.x CROSS JOIN w.y ON y.id < x.id = FALSE", "6"},
           {"count(*) FROM w.x CROSS JOIN w.y ON julianday('now') + y.id > x.id * 1", "9"},
           {"sum(id) FROM w.x WHERE EXISTS (SELECT 1 FROM w.z WHERE json_valid(doc) AND doc ->> "
            "'k' = x.id + 0)",
            "2"},
           {"sum((SELECT count(*) FROM w.y WHERE t > x.t AND w.y.id > 1)) FROM w.x LEFT JOIN w.y "
            "USING (id)",
            "3"}}) {
    EXPECT_EQ(run("SELECT " + query).text(), answer) << query;
  }
}

TEST_F(Joins, AskNoSourceForEachRow) {
  for (const int reorder : {1, 0}) {
    set("use_join_reorder", reorder);
    far_->scans = 0;
    EXPECT_EQ(run("SELECT count(*) FROM far.keys a JOIN far.keys b USING (k)").text(), "300");
    EXPECT_LE(far_->scans, 3);
  }
  set("use_join_reorder", 1);
  EXPECT_EQ(order("SELECT 1 FROM sale JOIN far.keys ON k = id"), "keys, sale");
}

TEST_F(Joins, OfManyTablesFollowTheirConditions) {
  std::string query = "SELECT 1 FROM shop t0";
  for (int i = 1; i < 40; ++i) query += fmt::format(" JOIN shop t{0} ON t{1}.s = t{0}.r", i, i - 1);
  set("join_reorder_max_joins", 63);
  EXPECT_THAT(order(query), testing::StartsWith("t39, t38, t37"));
}

TEST_F(Joins, SortByAnAliasThatIsNamedLikeASharedColumn) {
  databases_.create("e", R"(
      CREATE TABLE shop (end INTEGER PRIMARY KEY, r INTEGER);
      CREATE TABLE sale (id INTEGER PRIMARY KEY, end INTEGER);
      INSERT INTO shop VALUES (1, 9), (2, 8);
      INSERT INTO sale VALUES (1, 1), (2, 2))");
  for (const std::string query :
       {"SELECT r AS `end` FROM e.shop JOIN e.sale USING (end) ORDER BY (end COLLATE binary)",
        "SELECT r AS end FROM e.shop JOIN e.sale USING (end) ORDER BY end"}) {
    EXPECT_EQ(order(query), "sale, shop");
    EXPECT_EQ(run(query).text(), "8; 9") << query;
  }
}

TEST_F(Joins, MatchPaddedTextThroughABuiltIndex) {
  databases_.create("e", R"(
      CREATE TABLE shop (code TEXT COLLATE RTRIM);
      CREATE TABLE sale (code TEXT);
      INSERT INTO shop VALUES ('a   ');
      INSERT INTO sale VALUES ('a'))");
  EXPECT_EQ(run("SELECT count(*) FROM e.shop CROSS JOIN e.sale USING (code)").text(), "1");
  databases_.create("f", R"(CREATE TABLE sale (code TEXT, padded TEXT);
                            INSERT INTO sale VALUES ('a', 'a   '))");
  EXPECT_EQ(
      run("SELECT count(*) FROM f.sale a JOIN f.sale b ON a.code = b.padded COLLATE RTRIM").text(),
      "1");
}

TEST_F(Joins, LeaveTheSandboxClosed) {
  EXPECT_THAT([&] { run("SELECT 1 FROM (SELECT 1), pragma_database_list()"); },
              is_refused(Reason::kReadOnly, "read-only"));
}

TEST_F(Joins, GiveTheSameResultsInAnyOrder) {
  constexpr int kQueries = 300;
  RandomJoins random(harness::announced_seed());
  sqlite::Connection plain = databases_.create("d", random.tables());
  const auto outcome = [&](const RandomJoins::Query& query) {
    CollectedResult result = run(query.text, query.parameters);
    if (!query.is_sorted) std::ranges::sort(result.rows);
    const auto heading = [](const ResultColumn& column) {
      // SQLite numbers a subquery's repeated names, and from the fifth on at random.
      const std::size_t colon = column.name.find(':');
      const bool is_random = colon != std::string::npos && column.name.size() > colon + 2;
      return column.table + '.' + (is_random ? column.name.substr(0, colon) : column.name);
    };
    return std::pair(join_each(result.columns, "|", heading), result.rows);
  };
  int moved = 0;
  for (int i = 0; i < kQueries; ++i) {
    // Sizes that are untrue lead to more orders than the true ones would.
    for (const std::string& table : RandomJoins::table_names()) count(table, random.size());
    const RandomJoins::Query query = random.query();
    SCOPED_TRACE(query.text);
    set("use_join_reorder", 0);
    const auto written = outcome(query);
    const std::string written_order = explain(query.text).at(0);
    set("use_join_reorder", 1);
    ASSERT_EQ(outcome(query), written);
    ASSERT_EQ(RandomJoins::count_rows(plain, query), written.second.size());
    const std::vector<std::string> plan = explain(query.text);
    ASSERT_THAT(plan, Not(Contains(HasSubstr("(ERROR)"))));
    if (plan.at(1) == "reorder: applied" && plan.at(0) != written_order) ++moved;
  }
  EXPECT_GT(moved, kQueries / 4);
}

}  // namespace
}  // namespace millrace::sql
