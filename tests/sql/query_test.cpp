#include "sql/query.h"

#include <gmock/gmock.h>

#include <map>
#include <thread>

#include "platform/sqlite.h"
#include "sql/information_schema.h"
#include "sql/memory_table.h"
#include "sql/results.h"
#include "sql/scratch_databases.h"
#include "sql/syntax/statement_limits.h"

namespace millrace::sql {
namespace {

constexpr const char* kEndlessRows =
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) ";

class Queries : public testing::Test {
 protected:
  Queries() {
    databases_.create("shop", R"(
        CREATE TABLE items (id INTEGER PRIMARY KEY, price DECIMAL(10,2), big DECIMAL BLOB, f FLOAT,
                            _millrace_hash INTEGER);
        INSERT INTO items VALUES (1, 9.5, 1e22, 0.100000001490116119384765625, 0),
                                 (2, 100, '12345678901234567890.01', 'NaN', 0),
                                 (3, -0.05, 1e-9, -9e999, 0);
        CREATE TABLE _millrace_jobs (x);)");
    auto jobs =
        std::make_shared<MemoryTable>(std::vector<Column>{{"Name"}, {"N", {TypeKind::kInteger}}});
    jobs->append({ValueView::text("a"), ValueView::integer(1), ValueView::text(""), ValueView()});
    environment_.names =
        with_information_schema({&databases_, {{"", "jobs", jobs}, {"inner", "meta", jobs}}});
  }

  CollectedResult run(std::string_view text, std::span<const Value> parameters = {}) {
    CollectedResult result;
    run_query(text, parameters, environment_, result, stop_.get_token());
    return result;
  }
  std::string ask(std::string_view text) { return run(text).text(); }
  auto asking(std::string text) {
    return [this, text = std::move(text)] { run(text); };
  }

  ScratchDatabases databases_;
  Environment environment_{{}, Variables("1.2"), "root", 7};
  std::stop_source stop_;
};

TEST_F(Queries, PrintNumbersByTheirColumnsType) {
  EXPECT_EQ(ask("SELECT price, big, f FROM shop.items"),
            "9.50|10000000000000000000000|0.1; 100.00|12345678901234567890.01|NaN; "
            "-0.05|0.000000001|-Infinity");
}

TEST_F(Queries, TypeExpressionsByTheirValues) {
  const auto result = run("VALUES (1, 1, 1, NULL, x'00', NULL), (2, 1.5, 'a', 3, 'a', NULL)");
  std::vector<TypeKind> kinds;
  kinds.reserve(result.columns.size());
  for (const ResultColumn& column : result.columns) kinds.push_back(column.type.kind);
  using enum TypeKind;
  EXPECT_EQ(kinds, (std::vector{kInteger, kDouble, kText, kInteger, kBinary, kText}));
}

TEST_F(Queries, AddAndCompareDecimalsExactly) {
  EXPECT_EQ(ask("SELECT decimal_sum(big), decimal_sum(price), decimal_sum(f) FROM shop.items"),
            "10012345678901234567890.010000001|109.45|NaN");
  EXPECT_EQ(ask("SELECT decimal_sum(column1) FROM (VALUES (0.1), (0.2), (-1), (NULL))"), "-0.7");
  EXPECT_EQ(ask("SELECT decimal_sum(1) WHERE 0"), "NULL");
  EXPECT_EQ(ask("SELECT decimal_cmp('1.10', 1.1), decimal_cmp(-2, '-1'), decimal_cmp(0, '-0.0'), "
                "decimal_cmp('0.10000000000000000001', 0.1), decimal_cmp('NaN', 'Infinity')"),
            "0|-1|0|1|1");
  EXPECT_THAT(asking("SELECT decimal_cmp('1x', 1)"), is_refused(Reason::kInvalid, "not a number"));
}

TEST_F(Queries, LookForBareNamesInTheCurrentDatabaseOnly) {
  databases_.create("main", "CREATE TABLE t (id); INSERT INTO t VALUES (2)");
  EXPECT_THAT(asking("SELECT * FROM shop.items, t"), is_refused(Reason::kNotFound, "USE"));
  environment_.current_database = "main";
  EXPECT_EQ(ask("SELECT price FROM t JOIN internal.SHOP.items i ON i.id = t.id"), "100.00");
  EXPECT_EQ(ask("SELECT id FROM (shop.items) WHERE id IN t AND id IS DISTINCT FROM price"), "2");
  EXPECT_EQ(ask("WITH a AS (SELECT * FROM b), b(x) AS (SELECT id FROM t) SELECT * FROM a, b"),
            "2|2");
  EXPECT_EQ(ask("SELECT * FROM (WITH t AS (SELECT 5) SELECT * FROM t), t"), "5|2");
  EXPECT_THAT(asking("SELECT * FROM shop.items a, items"), is_refused(Reason::kNotFound, "items"));
  EXPECT_THAT(asking("SELECT * FROM shpo.items"), is_refused(Reason::kNotFound, "'shpo'"));
}

TEST_F(Queries, AttachOnlyTheDatabasesNamed) {
  std::string all = "SELECT 1 FROM shop.items";
  for (std::size_t i = 0; i < kMaxQueryDatabases + 2; ++i) {
    databases_.create(fmt::format("d{}", i), fmt::format("CREATE TABLE t AS SELECT {}", i));
    EXPECT_EQ(ask(fmt::format("SELECT * FROM d{}.t", i)), std::to_string(i));
    all += fmt::format(", d{}.t", i);
  }
  EXPECT_THAT(asking(all), is_refused(Reason::kLimit, "at most 10 databases"));
}

TEST_F(Queries, HoldNothingBetweenStatements) {
  databases_.create("d", "CREATE TABLE t AS SELECT 'old'");
  EXPECT_EQ(ask("SELECT * FROM d.t"), "old");
  auto writer = databases_.create("d", "CREATE TABLE t AS SELECT 'new' UNION SELECT 'newer'");
  environment_.variables.set("sql_select_limit", Value::integer(1));
  EXPECT_EQ(ask("SELECT * FROM d.t"), "new");
  EXPECT_EQ(writer.query_integer("PRAGMA wal_checkpoint(TRUNCATE)"), 0) << "a reader blocks it";
}

TEST_F(Queries, PreferTheirOwnLimitToTheVariable) {
  environment_.variables.set("sql_select_limit", Value::integer(1));
  const std::string three = "SELECT 1 UNION SELECT 2 UNION SELECT 3 LIMIT 2";
  EXPECT_EQ(ask(three), "1; 2");
  EXPECT_EQ(ask("SELECT * FROM (" + three + ")"), "1");
}

TEST_F(Queries, ReadProvidedTables) {
  EXPECT_EQ(ask(R"(SELECT name, n FROM jobs("type"="insert") WHERE Name = "a")"), "a|1");
  EXPECT_EQ(ask("SELECT count(*) FROM JOBS('type' = 'insert') a, jobs() b, `inner`.meta"), "8");
  EXPECT_EQ(ask("SELECT jobs.Name = '', value FROM jobs(), json_each('[4]') WHERE N IS NULL"),
            "1|4");
  EXPECT_THAT(asking("SELECT * FROM jobs('type'='mv')"), is_refused(Reason::kInvalid, "insert"));
  environment_.current_database = "inner";
  EXPECT_EQ(ask("SELECT count(*) FROM meta"), "2");
}

TEST_F(Queries, HideOurOwnTablesAndColumns) {
  EXPECT_EQ(ask("SELECT schema_name FROM information_schema.schemata"), "inner; shop");
  EXPECT_EQ(ask("SELECT table_name FROM information_schema.tables"), "meta; items");
  EXPECT_EQ(ask("SELECT column_name, column_type, column_key FROM information_schema.columns "
                "WHERE table_schema = 'shop' ORDER BY ordinal_position"),
            "id|bigint|PRI; price|decimal(10,2)|; big|decimal|; f|float|");
}

TEST_F(Queries, TakeMySqlSpellings) {
  const auto result =
      run("SELECT @@session.version, 'a\\'\\n', hex('\\0') # no ' here\n FROM DUAL");
  EXPECT_EQ(result.text(), "1.2|a'\n|00");
  EXPECT_EQ(result.columns[0].name, "@@session.version");
  EXPECT_EQ(ask("SELECT\u00A01 -- old line end\r+ 2, '\u00A0'"), "3|\u00A0");
  EXPECT_EQ(ask("SELECT database(), user(), connection_id(), concat('a', 1), typeof(_binary'a')"),
            "NULL|root@%|7|a1|blob");
  EXPECT_EQ(
      ask("SELECT year('2024-03-09'), hour('21:00:00.5'), datediff('2024-03-01', '2024-02-01'),"
          " date_format('2024-03-09 21:00:00.5', '%e.%c.%Y %T.%f'), year('infinity'),"
          " from_unixtime(unix_timestamp('2024-03-09 21:00:01')), length(now())"),
      "2024|21|29|9.3.2024 21:00:00.500000|NULL|2024-03-09 21:00:01|19");
  EXPECT_EQ(run("SELECT '\xff'").columns[0].name, "x'ff'");
  EXPECT_EQ(ask("SELECT typeof('é😀'), typeof('\xc3')"), "text|blob");
  EXPECT_THAT(asking("SELECT @@versoin"), is_refused(Reason::kInvalid, "'version'"));
  EXPECT_THAT(asking("SELECT @x"), is_refused(Reason::kSyntax, "column 8"));
}

TEST_F(Queries, TakeMySqlFunctions) {
  const auto result =
      run("SELECT IF(id > 1, json('{'), least(3, greatest(1, 2))) FROM shop.items "
          "WHERE id = 1");
  EXPECT_EQ(result.text(), "2");
  EXPECT_EQ(result.columns[0].name, "IF(id > 1, json('{'), least(3, greatest(1, 2)))");
  EXPECT_EQ(ask("SELECT CONVERT (max('7.5', 1), UNSIGNED INTEGER), ucase('a'), lcase('B'), "
                "ISNULL(NULL), 1 ISNULL, locate('b', 'éab'), locate('c', 'ab'), locate(NULL, '')"),
            "7|A|b|1|0|3|0|NULL");
  EXPECT_EQ(ask("WITH least(a, b) AS (SELECT 1, 2) SELECT b FROM least"), "2");
  EXPECT_THAT(asking("SELECT least(id) FROM shop.items"), is_refused(Reason::kInvalid, "least"));
}

TEST_F(Queries, KeepHeadingsThatAreSpeltLikeARespeltFunction) {
  const auto result =
      run("SELECT CAST(t AS date) AS date, EXTRACT(year FROM t), greatest(1, 2) max, * "
          "FROM (SELECT '2024-03-09' AS t, 1 AS year)");
  EXPECT_EQ(join_each(result.columns, "|", [](const ResultColumn& each) { return each.name; }),
            "date|EXTRACT(year FROM t)|max|t|year");
}

TEST_F(Queries, TakeDualForNoTableOnlyWhereItNamesNothingElse) {
  EXPECT_EQ(ask("SELECT (SELECT 1 FROM dual) FROM dual WHERE 1;"), "1");
  EXPECT_EQ(ask("WITH dual(x) AS (VALUES (1), (2)) SELECT count(*) FROM dual"), "2");
  EXPECT_EQ(ask("SELECT 2 IS DISTINCT FROM dual FROM (SELECT 2 AS dual)"), "0");
  databases_.create("dual", "CREATE TABLE dual (x)");
  EXPECT_EQ(ask("SELECT count(*) FROM dual.dual"), "0");
}

TEST_F(Queries, NeedNoBlankBesideAQuotedName) {
  EXPECT_EQ(ask("SELECT count(*) FROM`inner`.meta\"m\""), "2");
  EXPECT_EQ(ask("SELECT count(i.id) FROM shop.items\"i\""), "3");
  EXPECT_EQ(run("SELECT@@version").columns[0].name, "@@version");
}

TEST_F(Queries, RefuseANaturalJoinOnTheHiddenHash) {
  databases_.create("log", R"(CREATE TABLE t (id INTEGER, note TEXT, _millrace_hash INTEGER);
                              INSERT INTO t VALUES (1, 'a', 7))");
  EXPECT_THAT(asking("SELECT * FROM shop.items NATURAL JOIN log.t"),
              is_refused(Reason::kInvalid, "USING"));
  EXPECT_EQ(ask("SELECT note FROM shop.items JOIN log.t USING (id)"), "a");
  EXPECT_EQ(ask("SELECT * FROM log.t a NATURAL JOIN log.t b"), "1|a");
}

TEST_F(Queries, ReckonWithDatesAsMySqlDoes) {
  for (const auto& [expressions, answer] : std::vector<std::pair<std::string, std::string>>{
           {"date_add('2024-01-31', INTERVAL 1 MONTH), date_sub('2024-02-29', INTERVAL 1 YEAR)",
            "2024-02-29|2023-02-28"},
           {"date_add('2024-03-09', INTERVAL -1 - 1 HOUR), timestampadd(WEEK, 1, '2024-12-25')",
            "2024-03-08 22:00:00|2025-01-01"},
           {"date_add('2024-03-09 23:59:59', INTERVAL '1' DAY), last_day('2023-02-01 10:00:00')",
            "2024-03-10 23:59:59|2023-02-28"},
           {"date_add('9999-12-31', INTERVAL 1 DAY), date_sub('2024-03-09', INTERVAL 1e18 YEAR), "
            "date_add('2024-03-09', INTERVAL NULL DAY), dayofweek('0000-00-00')",
            "NULL|NULL|NULL|NULL"},
           {"timestampdiff(MONTH, '2024-01-31', '2024-02-29'), "
            "timestampdiff(YEAR, '2024-03-09', '2020-03-10'), "
            "timestampdiff(HOUR, '2024-03-09', '2024-03-10 01:59:59')",
            "0|-3|25"},
           {"extract(YEAR FROM d), extract(QUARTER FROM d), dayofweek(d), weekday(d), "
            "dayofyear(d), CAST(d AS DATE), CONVERT(d, TIME)",
            "2024|1|7|5|69|2024-03-09|00:05:00"},
           {"date_format(d, '%W %a %M %b %j %w %h %l %p'), date_format('0000-00-00', '%M')",
            "Saturday Sat March Mar 069 6 12 12 AM|NULL"},
           {"dayname(d), monthname(d), from_unixtime(86400, '%e %b'), dayname('0000-00-00')",
            "Saturday|March|2 Jan|NULL"},
           {"weekofyear(d), weekofyear('2021-01-03'), weekofyear('2024-12-30')", "10|53|1"},
           {"week('2000-01-01'), week('2000-01-01', 2), week('2008-02-20', 1), week('2008-12-31', "
            "1), "
            "week('2023-01-01', 5), yearweek('1987-01-01'), yearweek('2024-12-30', 1), "
            "week('soon')",
            "0|52|8|53|0|198652|202501|NULL"},
           {"str_to_date('9/3/24', '%d/%m/%y'), str_to_date('march 9,2024 12:05 am', '%M %e, %Y "
            "%h:%i %p'), "
            "str_to_date('21:00:00.50', '%T.%f'), str_to_date('19690720', '%Y%m%d')",
            "2024-03-09|2024-03-09 00:05:00|21:00:00.5|1969-07-20"},
           {"str_to_date('30 Feb 2024', '%d %b %Y'), str_to_date('2024-03-09 and', '%Y-%m-%d'), "
            "str_to_date('13 PM', '%H %p'), str_to_date(NULL, '%Y'), str_to_date('', NULL)",
            "NULL|NULL|NULL|NULL|NULL"},
           {"str_to_date(20240309, '%Y%m%d'), str_to_date('Mar 9 2024', '%M %d %Y'), week(d, '1'), "
            "week(d, NULL), timediff('10:00:00', '00:99:00')",
            "2024-03-09|2024-03-09|10|9|NULL"},
           {"adddate('2024-02-28', 2), subdate(d, INTERVAL 5 MINUTE)",
            "2024-03-01|2024-03-09 00:00:00"},
           {"timediff(d, '2024-03-10 01:05:00.5'), timediff('10:00:00', '-01:30:00'), timediff(d, "
            "'10:00:00')",
            "-25:00:00.5|11:30:00|NULL"},
           {"convert_tz(d, 'UTC', '-5:30'), convert_tz(d, '+01:00', 'utc'), convert_tz(d, 'UTC', "
            "'MET')",
            "2024-03-08 18:35:00|2024-03-08 23:05:00|NULL"},
           {"current_timestamp() = now(), current_date() = curdate(), sysdate() = now()",
            "1|1|1"}}) {
    EXPECT_EQ(ask("SELECT " + expressions + " FROM (SELECT '2024-03-09 00:05:00' AS d) AS t"),
              answer);
  }
  EXPECT_THAT(asking("SELECT date_add(now(), INTERVAL 1 AGE)"),
              is_refused(Reason::kInvalid, "week"));
}

TEST_F(Queries, EscapePatternsOnlyInTheInformationSchema) {
  databases_.create("like", "CREATE TABLE a_b (x); CREATE TABLE axb (x)");
  const std::string tables = "SELECT table_name FROM information_schema.tables WHERE table_name ";
  EXPECT_EQ(ask(tables + R"(LIKE 'a\\_b')"), "a_b");
  EXPECT_EQ(ask(tables + "LIKE 'a_b'"), "a_b; axb");
  EXPECT_EQ(ask(R"(SELECT 'a\\xb' LIKE 'a\\_b')"), "1");
}

TEST_F(Queries, CompareTimesWhateverTheirPadding) {
  databases_.create("log", R"(
      CREATE TABLE t (at TIMESTAMP TEXT, clock TIME TEXT, note TEXT);
      INSERT INTO t VALUES ('2024-03-09 21:00:00.5', '-10:00:00', '21:00:00.500'))");
  for (const char* condition :
       {"at = '2024-03-09 21:00:00.500000'", "t.AT >= '2024-03-09 21:00:00.50'",
        "at BETWEEN '2024-03-09 21:00:00.500' AND '2024-03-10' AND note = '21:00:00.500'",
        "clock IN ('01:00:00', NULL, '-10:00:00.000000')", "NOT clock IS NOT '-10:00:00.0'",
        "length('21:00:00.500') = 12"}) {
    EXPECT_EQ(ask(fmt::format("SELECT count(*) FROM log.t WHERE {}", condition)), "1") << condition;
  }
  EXPECT_EQ(ask("SELECT count(*) FROM (SELECT strftime('%H:%M:%f', at) AS at FROM log.t "
                "WHERE at = '2024-03-09 21:00:00.50') WHERE at = '21:00:00.500'"),
            "1");
}

TEST_F(Queries, FitTextParametersToTheirColumns) {
  databases_.create("log", R"(CREATE TABLE t (clock TIME TEXT, raw BLOB, note TEXT);
                              INSERT INTO t VALUES ('21:00:00', x'61', 'a'))");
  const std::vector values{Value::text("21:00:00.000"), Value::text("21:00:00.000"),
                           Value::text("a"), Value::text("a"), Value::text("\xff")};
  EXPECT_EQ(run("SELECT ? FROM log.t WHERE clock = ? AND raw IN (?) AND note = ? AND "
                "typeof(?) = 'blob'",
                values)
                .text(),
            "21:00:00.000");
}

TEST_F(Queries, BindParameters) {
  const std::vector values{Value::text("'"), Value::integer(2)};
  EXPECT_EQ(run("SELECT ?, price FROM shop.items WHERE id = ?", values).text(), "'|100.00");
  EXPECT_THAT(asking("SELECT ?"), is_refused(Reason::kInvalid, "1 parameters"));
}

TEST_F(Queries, PlaceSyntaxErrorsInTheTextAsWritten) {
  EXPECT_THAT(asking("SELECT @@version\nFROM shop.items ORDER id"),
              is_refused(Reason::kSyntax, "line 2, column 23: found 'id', expected BY."));
  EXPECT_THAT(asking("SELECT * FROM"), is_refused(Reason::kSyntax, "expected a name or '('."));
  EXPECT_THAT(asking("SELECT 1 +"),
              is_refused(Reason::kSyntax, "the end of the statement, expected an expression"));
  EXPECT_THAT(asking("SELECT 1 a 's3cret'"), is_refused(Reason::kSyntax, "found a quoted string"));
}

TEST_F(Queries, CannotWriteOrLeaveTheSandbox) {
  for (const char* text :
       {"WITH a AS (SELECT 1) DELETE FROM shop.items", "SELECT load_extension('x')",
        "ATTACH ':memory:' AS x", "SELECT * FROM pragma_database_list()"}) {
    EXPECT_THAT(asking(text), is_refused(Reason::kReadOnly, "read-only")) << text;
  }
  EXPECT_EQ(ask("SELECT count(*) FROM shop.items"), "3");
}

TEST_F(Queries, ReachNoneOfSqlitesInsides) {
  for (const char* table :
       {"pragma_database_list", "shop.pragma_database_list", "pragma_table_info('items', 'shop')",
        "pragma_journal_mode()", "sqlite_dbpage('shop')", "shop.sqlite_dbpage", "dbstat('shop')",
        "shop.dbstat", "sqlite_stmt()", "fts3tokenize()", "fsdir('.')",
        "(SELECT fts3_tokenizer('simple'))", "(SELECT readfile('x'))", "(SELECT load_file('x'))",
        "shop.items, pragma_database_list()"}) {
    EXPECT_THROW(run(fmt::format("SELECT * FROM {}", table)), Error) << table;
  }
}

TEST_F(Queries, StopAtTheirLimitsOfSize) {
  const auto repeated = [](std::string_view part, std::size_t count) {
    return join(std::vector(count, std::string(part)), "");
  };
  for (const auto& [text, words] : std::vector<std::pair<std::string, const char*>>{
           {"SELECT 1" + repeated(" + 1", 1000), "1000"},
           {"SELECT " + repeated("NOT ", 200) + '1', "nested deeper"},
           {"SELECT 1" + repeated(" UNION SELECT 1", 500), "too many terms"},
           {"SELECT 1" + repeated(", 1", 2000), "too many columns"},
           {"SELECT 1 FROM jobs()" + repeated(", jobs()", 64), "64 tables"},
           {"SELECT '' LIKE '" + repeated("%", 50'001) + '\'', "too complex"}}) {
    EXPECT_THAT(asking(text), testing::ThrowsMessage<Error>(testing::HasSubstr(words)));
  }
}

TEST_F(Queries, StopAtTheirLimitsOfMemory) {
  EXPECT_THAT(asking(fmt::format("SELECT zeroblob({})", kMaxValueBytes + 1)),
              is_refused(Reason::kLimit, "64 MiB"));
  EXPECT_THAT(asking("SELECT b, b, b, b, b, b FROM (SELECT zeroblob(60e6) AS b)"),
              is_refused(Reason::kLimit, "256 MiB"));
  std::string doubling = "WITH t0 AS (SELECT 1)";
  for (int i = 0; i < 40; ++i)
    doubling += fmt::format(", t{0} AS (SELECT 1 FROM t{1} a, t{1} b)", i + 1, i);
  EXPECT_THAT(asking(doubling + " SELECT * FROM t40"), is_refused(Reason::kLimit, "256 MiB"));
}

TEST_F(Queries, EndAtTheTimeoutOrOnRequest) {
  const std::string endless = std::string(kEndlessRows) + "SELECT count(*) FROM n";
  environment_.variables.set("query_timeout", Value::integer(1));
  EXPECT_THAT(asking(endless), is_refused(Reason::kTimeout, "query_timeout"));
  environment_.variables.set("query_timeout", std::nullopt);
  const std::jthread canceller([this] { stop_.request_stop(); });
  EXPECT_THAT(asking(endless), is_refused(Reason::kCanceled, "canceled"));
}

TEST_F(Queries, StreamRowsBeforeTheEnd) {
  struct Impatient final : ResultSink {
    void begin(const std::vector<ResultColumn>& /*columns*/) override {}
    void row(std::span<const ValueView> values) override {
      if (values[0].as_integer() != ++rows || rows == 5000) throw std::range_error("enough");
    }
    int rows = 0;
  } sink;
  const std::string endless = std::string(kEndlessRows) + "SELECT i FROM n";
  EXPECT_THROW(run_query(endless, {}, environment_, sink, {}), std::range_error);
  EXPECT_EQ(sink.rows, 5000);
}

}  // namespace
}  // namespace millrace::sql
