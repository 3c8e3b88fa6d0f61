#include "sql/syntax/parser.h"

#include <gmock/gmock.h>

#include <random>

#include "sql/results.h"
#include "sql/syntax/job_sql.h"
#include "sql/syntax/script.h"
#include "sql/syntax/statement_limits.h"

namespace millrace::sql {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

template <typename Kind>
Kind parse_as(std::string_view text) {
  return std::get<Kind>(parse(text));
}

auto parsing(std::string text) {
  return [text = std::move(text)] { parse(text); };
}

std::string refusal_of(std::string_view text) {
  try {
    parse(text);
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Parser, ReadsEveryPartOfCreateJob) {
  const auto statement = parse_as<CreateJob>(
      "\xEF\xBB\xBF-- a comment\r\ncreate job if not exists `my job` properties ('a' = 5)\r\n"
      "on streaming comment 'it''s' from Postgres (\"offset\" = \"{\\\"lsn\\\":1}\", 'p' = 'a\\d',)"
      " /* here */ to database lake.shop (\"x\" = \"\");");
  EXPECT_TRUE(statement.if_not_exists);
  EXPECT_EQ(statement.definition,
            (JobDefinition{.name = "my job",
                           .comment = "it's",
                           .properties = {{"a", "5"}},
                           .source_kind = "postgres",
                           .source = {{"offset", R"({"lsn":1})"}, {"p", "a\\d"}},
                           .target_catalog = "lake",
                           .target_database = "shop",
                           .target = {{"x", ""}}}));
}

TEST(Parser, ReadsBackAnyPrintedJob) {
  constexpr std::string_view kAlphabet = "ab'\"`\\;-/*#\n n0?]";
  std::mt19937 random(1);
  const auto word = [&] {
    std::string text(1 + random() % 6, ' ');
    for (char& c : text) c = kAlphabet[random() % kAlphabet.size()];
    return text;
  };
  for (int round = 0; round < 500; ++round) {
    const JobDefinition job{word(),
                            "",
                            word(),
                            {{word(), word() + '\0'}},
                            word(),
                            {{word(), word()}},
                            word(),
                            word(),
                            {{word(), word()}}};
    ASSERT_EQ(parse_as<CreateJob>(to_sql(job)).definition, job) << to_sql(job);
  }
}

TEST(Parser, ReadsTheOtherJobStatements) {
  EXPECT_EQ(parse_as<PauseJob>("PAUSE JOB WHERE jobName = 'j'").name, "j");
  EXPECT_EQ(parse_as<ResumeJob>("resume job j;").name, "j");
  EXPECT_EQ(parse_as<ShowJob>("SHOW STREAMING JOB j").name, "j");
  EXPECT_EQ(parse_as<ShowCreateJob>("SHOW CREATE JOB j").name, "j");
  EXPECT_EQ(parse_as<WaitForJob>("WAIT FOR JOB j").timeout, std::nullopt);
  EXPECT_EQ(parse_as<WaitForJob>("WAIT FOR JOB j TIMEOUT 1.5").timeout, from_seconds(1.5));
  const auto drop = parse_as<DropJob>("DROP JOB IF EXISTS WHERE jobname = \"j\" FORCE");
  EXPECT_EQ(std::tuple(drop.name, drop.if_exists, drop.force), std::tuple("j", true, true));
}

TEST(Parser, ReadsWhatDriversSend) {
  for (const char* text : {"", "/*!40101 SET x = 1 */", "START TRANSACTION READ ONLY", "rollback",
                           "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED"}) {
    EXPECT_TRUE(std::holds_alternative<NoOperation>(parse(text))) << text;
  }
  const auto set = parse_as<Set>("SET NAMES utf8 COLLATE c, @@SESSION.a := f(1, 2), b = DEFAULT");
  ASSERT_EQ(set.assignments.size(), 3);
  EXPECT_EQ(set.assignments[0].expression, "'utf8'");
  EXPECT_EQ(set.assignments[1].expression, "f(1, 2)");
  EXPECT_EQ(set.assignments[2].expression, std::nullopt);
  EXPECT_EQ(parse_as<ShowColumns>("SHOW FULL COLUMNS FROM t IN d LIKE 'a%'").table.database, "d");
  EXPECT_TRUE(parse_as<Kill>("KILL QUERY 7").query_only);
}

TEST(Parser, SaysWhereAndWhatWasExpected) {
  EXPECT_EQ(refusal_of("CREATE JOB é\n  /* é */ ON STREAM"),
            "syntax error at line 2, column 14: found 'STREAM', expected STREAMING.");
  EXPECT_EQ(refusal_of("DROP JOB j now"),
            "syntax error at line 1, column 12: found 'now', expected FORCE or the end of the "
            "statement.");
  EXPECT_THAT(parsing("SELEKT 1"), is_refused(Reason::kSyntax, "'SELEKT', expected SELECT"));
  EXPECT_THAT(parsing("SELECT 1; SELECT 2"), is_refused(Reason::kSyntax, "column 11"));
  EXPECT_THAT(parsing("SELECT 'a"), is_refused(Reason::kSyntax, "never closed"));
  EXPECT_THAT(parsing("WAIT FOR JOB j TIMEOUT 1e30"), is_refused(Reason::kSyntax, "seconds"));
}

TEST(Parser, NeverShowsAPassword) {
  for (const std::string properties :
       {R"("password" "s3cret")", R"("password" = s3cret)", R"("password" = "a"s3cret")",
        R"("password" = 'a', s3cret')", R"("user" = "a" "s3cret")", R"("password" = "s3cret)"}) {
    const std::string refusal = refusal_of("CREATE JOB j ON STREAMING FROM x (" + properties + ")");
    EXPECT_THAT(refusal, HasSubstr("syntax error"));
    EXPECT_THAT(refusal, Not(HasSubstr("s3cret")));
  }
}

TEST(Parser, RefusesByName) {
  EXPECT_THAT(parsing("CREATE JOB j PROPERTIES ('a' = '1', 'a' = '2')"),
              is_refused(Reason::kInvalid, "twice"));
  EXPECT_THAT(parsing("delete from t"), is_refused(Reason::kReadOnly, "read-only"));
  EXPECT_THAT(parsing("DROP USER u@localhost"), is_refused(Reason::kInvalid, "host"));
  EXPECT_THAT(parsing("SELECT " + std::string(kMaxNesting + 1, '(')),
              is_refused(Reason::kLimit, "nested"));
  EXPECT_THAT(parsing("USE " + std::string(kMaxNameBytes + 1, 'a')),
              is_refused(Reason::kLimit, "name"));
  EXPECT_THAT(parsing(std::string(kMaxStatementBytes + 1, ' ')),
              is_refused(Reason::kLimit, "bytes"));
}

TEST(Parser, AnswersGarbageWithAnErrorOfItsOwn) {
  const std::vector<std::string_view> words = split_unquoted(
      "CREATE JOB ON STREAMING FROM TO DATABASE SHOW SET SELECT WHERE DROP WAIT FOR KILL ( ) ( , ; "
      ". = 'a' ' ` [ /* */ -- @@ @ ? x' 1 j \\",
      ' ');
  std::mt19937 random(2);
  int refused = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (std::size_t left = 1 + random() % 12; left > 0; --left) {
      text += random() % 8 == 0 ? std::string(1, static_cast<char>(random()))
                                : std::string(words[random() % words.size()]) + ' ';
    }
    if (refusal_of(text) != "accepted") ++refused;
  }
  EXPECT_GT(refused, 4000);
}

TEST(Script, SplitsOnlyOutsideQuotesAndComments) {
  ScriptReader reader("; a ';\\';' -- ;\n `;`;; /* ; */ b # ;\n; c");
  std::vector<std::string> statements;
  while (const auto statement = reader.next()) {
    statements.push_back(std::string(statement->text) + (statement->terminated ? "!" : ""));
  }
  EXPECT_THAT(statements, ElementsAre("a ';\\';' -- ;\n `;`!", "b!", "c"));
}

TEST(Script, ACommentEndsAtAnyKindOfLineEnd) {
  ScriptReader reader("-- one\ra; # two\r\nb");
  EXPECT_EQ(reader.next().value_or(ScriptStatement()).text, "a");
  EXPECT_EQ(reader.next().value_or(ScriptStatement()).text, "b");
}

TEST(Script, FillsParametersAsLiterals) {
  const std::string_view text = "WAIT FOR JOB ? /* ? */ TIMEOUT ?";
  EXPECT_EQ(count_parameters(text), 2);
  const std::vector values{Value::text("a'\\"), Value::integer(3)};
  const auto statement = parse_as<WaitForJob>(with_parameters(text, values));
  EXPECT_EQ(statement.name, "a'\\");
  EXPECT_EQ(statement.timeout, from_seconds(3));
}

}  // namespace
}  // namespace millrace::sql
