#include "sql/syntax/stream_parser.h"

#include <gmock/gmock.h>

#include "sql/results.h"
#include "sql/row_query.h"
#include "sql/syntax/job_sql.h"
#include "sql/syntax/parser.h"

namespace millrace::sql {
namespace {

JobDefinition stream_job(const std::string& select) {
  return std::get<CreateJob>(parse("CREATE JOB j ON STREAMING DO INSERT INTO d.t " + select))
      .definition;
}

TEST(StreamParser, ReadsAndPrintsAnInsert) {
  const JobDefinition job = stream_job(R"((a, `b c`) SELECT s.a  /* x */ IS DISTINCT FROM 1,
      f(b, 'it\'s \\n') AS b FROM cdc_stream("type" = "MySQL") s WHERE `a\` > 1 # why)");
  EXPECT_EQ(job.stream, (StreamInsert{"t",
                                      {"a", "b c"},
                                      {"s.a IS DISTINCT FROM 1", R"(f(b, 'it''s \n') AS b)"},
                                      "s",
                                      R"(`a\` > 1)"}));
  EXPECT_EQ(job.source_kind + job.target_database, "mysqld");
  EXPECT_EQ(std::get<CreateJob>(parse(to_sql(job))).definition, job);
}

TEST(StreamParser, RefusesWhatDependsOnMoreThanTheRow) {
  for (const auto& [select, why] : std::vector<std::pair<std::string, std::string>>{
           {"DISTINCT a FROM cdc_stream()", "DISTINCT"},
           {"a FROM cdc_stream() s LEFT JOIN u", "join"},
           {"a FROM cdc_stream(), u", "join"},
           {"(SELECT 1) FROM cdc_stream()", "subquery"},
           {"a FROM cdc_stream() WHERE a GROUP BY a", "GROUP BY"},
           {"a FROM cdc_stream() ORDER BY a", "ORDER BY"},
           {"a FROM cdc_stream() LIMIT 1", "LIMIT"},
           {"sum(a) OVER () FROM cdc_stream()", "window"},
           {"count(*) FROM cdc_stream()", "aggregate"},
           {"max(a) FROM cdc_stream()", "aggregate"},
           {"a FROM cdc_stream() WHERE random() > 0", "non-deterministic"},
           {"now() FROM cdc_stream()", "non-deterministic"},
           {"CURRENT_DATE FROM cdc_stream()", "non-deterministic"},
           {"unix_timestamp() FROM cdc_stream()", "non-deterministic"},
           {"date('now') FROM cdc_stream()", "non-deterministic"},
           {R"(replace(a, '\\', '/'), date('now') FROM cdc_stream())", "non-deterministic"},
           {"rowid FROM cdc_stream()", "not a column"},
           {"b FROM cdc_stream()", "no such column: b"}}) {
    const auto compile = [text = "SELECT " + select] {
      return RowQuery(stream_job(text).stream.value(), {{"a"}}, false).outputs().size();
    };
    EXPECT_THAT(compile, is_refused(Reason::kInvalid, why)) << select;
  }
}

TEST(StreamParser, ComputesScalarFunctions) {
  RowQuery query(
      stream_job("SELECT concat(max(a, 2), coalesce(NULL, \"x\"), iif(a, 1, 0)), "
                 "year(date('2024-03-09')) FROM cdc_stream() WHERE a >= '3' AND a LIKE '_'")
          .stream.value(),
      {{"a", {TypeKind::kInteger}}}, false);
  EXPECT_FALSE(query.evaluate(std::vector{ValueView::integer(2)}));
  ASSERT_TRUE(query.evaluate(std::vector{ValueView::integer(3)}));
  EXPECT_EQ(to_display(query.value(0)) + to_display(query.value(1)), "3x12024");
}

TEST(StreamParser, TakesCallsOutOfAQuery) {
  const StreamQuery query = extract_stream_calls(
      "SELECT 'cdc_stream(' FROM CDC_STREAM('a' = 'b)') x, cdc_stream('c' = 1) WHERE 1");
  EXPECT_EQ(query.text, "SELECT 'cdc_stream(' FROM cdc_stream() x, cdc_stream2() WHERE 1");
  EXPECT_EQ(query.calls.at(0).arguments, (Properties{{"a", "b)"}}));
}

TEST(JobParser, ReadsAlterVerifyAndResync) {
  const auto changes = [](const std::string& rest) {
    return std::get<AlterJob>(parse("ALTER JOB j " + rest)).changes;
  };
  EXPECT_EQ(changes("PROPERTIES ('a' = 'b')"),
            (JobDefinition{.name = "j", .properties = {{"a", "b"}}}));
  EXPECT_EQ(changes("FROM MYSQL TO DATABASE d"),
            (JobDefinition{.name = "j", .source_kind = "mysql", .target_database = "d"}));
  EXPECT_EQ(changes("INSERT INTO d.t SELECT * FROM cdc_stream('user' = 'u')").source.size(), 1);
  EXPECT_THAT([&] { changes(""); }, is_refused(Reason::kSyntax, "PROPERTIES, FROM or INSERT"));
  const auto verify = std::get<VerifyJob>(parse("VERIFY JOB j TABLE s.`a.b` REPAIR"));
  EXPECT_EQ(std::pair(verify.table, verify.repair), std::pair(std::string(R"(s."a.b")"), true));
  EXPECT_EQ(std::get<ResyncJob>(parse("RESYNC JOB j")).table, "");
}

}  // namespace
}  // namespace millrace::sql
