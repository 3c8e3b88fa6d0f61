#include "sql/syntax/parser.h"

#include <array>
#include <initializer_list>

#include "core/error.h"
#include "core/text.h"
#include "sql/syntax/catalog_parser.h"
#include "sql/syntax/job_parser.h"
#include "sql/syntax/statement_limits.h"
#include "sql/syntax/table_parser.h"
#include "sql/syntax/token_cursor.h"
#include "sql/syntax/user_parser.h"

namespace millrace::sql {
namespace {

using Phrases = std::initializer_list<std::string_view>;

constexpr auto kWritingWords = std::to_array<std::string_view>(
    {"INSERT", "UPDATE", "DELETE", "REPLACE", "MERGE", "TRUNCATE", "LOAD", "RENAME", "ATTACH",
     "DETACH", "PRAGMA", "VACUUM", "REINDEX", "ANALYZE"});

// Accepts any of the synonyms. An error offers only the first.
bool accept_synonym(TokenCursor& in, Phrases phrases) {
  for (const std::string_view& phrase : phrases) {
    if (&phrase == phrases.begin() ? in.accept(phrase) : in.accept_unlisted(phrase)) return true;
  }
  return false;
}

[[noreturn]] void throw_read_only(std::string_view what) {
  throw Error(Reason::kReadOnly,
              "{} is refused: tables are read-only through this service. While a job writes the "
              "table, make the change on the source; otherwise in its file or on its server.",
              what);
}

void skip_rest(TokenCursor& in) {
  if (!in.at_end()) in.expression(/*stop_at_comma=*/false);
}

Statement parse_create(TokenCursor& in) {
  if (in.accept("JOB")) return parse_create_job(in);
  if (in.accept("CATALOG")) return parse_create_catalog(in);
  if (accept_synonym(in, {"DATABASE", "SCHEMA"})) {
    const bool if_not_exists = in.accept("IF NOT EXISTS");
    return CreateDatabase{in.database_name(), if_not_exists};
  }
  if (in.accept("TABLE")) return parse_create_table(in);
  if (in.accept("INDEX")) return parse_create_index(in, /*unique=*/false);
  if (in.accept("UNIQUE INDEX")) return parse_create_index(in, /*unique=*/true);
  if (in.accept("USER")) return parse_create_user(in);
  if (in.accept_unlisted("VIEW")) throw_unsupported("CREATE VIEW");
  in.fail();
}

Statement parse_drop(TokenCursor& in) {
  if (in.accept("JOB")) return parse_drop_job(in);
  if (in.accept("CATALOG")) return parse_drop_catalog(in);
  if (accept_synonym(in, {"DATABASE", "SCHEMA"})) {
    const bool if_exists = in.accept("IF EXISTS");
    return DropDatabase{in.database_name(), if_exists};
  }
  if (in.accept("TABLE")) return parse_drop_table(in);
  if (in.accept("INDEX")) return parse_drop_index(in);
  if (in.accept("USER")) return parse_drop_user(in);
  if (in.accept_unlisted("VIEW")) throw_unsupported("DROP VIEW");
  in.fail();
}

Statement parse_alter(TokenCursor& in) {
  if (in.accept("JOB")) return parse_alter_job(in);
  if (in.accept("CATALOG")) return parse_alter_catalog(in);
  if (in.accept("USER")) return parse_alter_user(in);
  if (in.peek().is("TABLE")) throw_read_only("ALTER TABLE");
  in.fail();
}

ShowFilter parse_filter(TokenCursor& in) {
  if (in.accept("LIKE")) return {.like = in.string("a pattern in quotes")};
  if (in.accept("WHERE")) return {.where = std::string(in.expression(/*stop_at_comma=*/false))};
  return {};
}

bool accept_from(TokenCursor& in) { return accept_synonym(in, {"FROM", "IN"}); }

ObjectName parse_from_table(TokenCursor& in) {
  if (!accept_from(in)) in.fail();
  ObjectName table = in.table_name();
  if (accept_from(in)) {
    const ObjectName database = in.database_name();
    table = {database.catalog, database.database, table.table};
  }
  return table;
}

Statement parse_show_create(TokenCursor& in) {
  if (in.accept("JOB")) return ShowCreateJob{in.name("a job name")};
  if (in.accept("CATALOG")) return ShowCreateCatalog{in.name("a catalog name")};
  in.expect("TABLE");
  return ShowCreateTable{in.table_name()};
}

void skip_scope(TokenCursor& in) {
  if (!in.accept_unlisted("SESSION")) in.accept_unlisted("LOCAL");
}

Statement parse_show_of_server(TokenCursor& in) {
  using enum ShowServer::Topic;
  if (in.accept_unlisted("CHARACTER SET") || in.accept_unlisted("CHARSET"))
    return ShowServer{kCharacterSets, parse_filter(in)};
  if (in.accept_unlisted("COLLATION")) return ShowServer{kCollations, parse_filter(in)};
  if (in.accept_unlisted("ENGINES")) return ShowServer{kEngines};
  if (!in.accept_unlisted("GLOBAL")) skip_scope(in);
  if (in.accept_unlisted("STATUS")) return ShowServer{kStatus, parse_filter(in)};
  in.expect("VARIABLES");
  return ShowVariables{parse_filter(in)};
}

ObjectName parse_from_database(TokenCursor& in) {
  return accept_from(in) ? in.database_name() : ObjectName{};
}

Statement parse_show(TokenCursor& in) {
  const bool streaming = in.accept_unlisted("STREAMING");
  if (in.accept("JOBS")) return ShowJobs{parse_filter(in)};
  if (in.accept("JOB")) return ShowJob{in.name("a job name")};
  if (streaming) in.fail();
  const bool full = in.accept_unlisted("FULL");
  if (in.accept("TABLES")) return ShowTables{parse_from_database(in), full, parse_filter(in)};
  if (accept_synonym(in, {"COLUMNS", "FIELDS"}))
    return ShowColumns{parse_from_table(in), full, parse_filter(in)};
  if (full) in.fail();
  if (in.accept_unlisted("TABLE STATUS"))
    return ShowTableStatus{parse_from_database(in), parse_filter(in)};
  if (accept_synonym(in, {"INDEX", "INDEXES", "KEYS"}))
    return ShowIndexes{parse_from_table(in), parse_filter(in)};
  if (accept_synonym(in, {"DATABASES", "SCHEMAS"})) {
    const std::string catalog = accept_from(in) ? in.name("a catalog name") : "";
    return ShowDatabases{catalog, parse_filter(in)};
  }
  if (in.accept("CATALOGS")) return ShowCatalogs{parse_filter(in)};
  if (in.accept("USERS")) return ShowUsers{parse_filter(in)};
  if (in.accept("CREATE")) return parse_show_create(in);
  if (in.accept("WARNINGS")) return ShowWarnings{};
  if (in.accept("PROFILE")) return ShowProfile{};
  return parse_show_of_server(in);
}

// A lone word, such as ON or utf8mb4, stands for itself.
std::optional<std::string> parse_set_value(TokenCursor& in) {
  if (in.accept("DEFAULT")) return std::nullopt;
  const std::string_view expression = in.expression(/*stop_at_comma=*/true);
  const Token first = Lexer(expression).next();
  const bool lone_word = first.is_name() && first.text == expression && !first.is("NULL");
  return lone_word ? string_literal(first.value()) : std::string(expression);
}

Assignment parse_assignment(TokenCursor& in) {
  if (in.accept_unlisted("NAMES") || in.accept_unlisted("CHARACTER SET")) {
    const std::string character_set = in.name("a character set");
    if (in.accept("COLLATE")) in.name("a collation");
    return {"character_set_client", string_literal(character_set)};
  }
  if (in.peek().is("@")) throw_unsupported("A user variable");
  skip_scope(in);
  const bool marked = in.peek().kind == TokenKind::kVariable;
  const std::string variable = to_lower(marked ? in.take().value() : in.name("a variable name"));
  if (variable == "global" || variable.starts_with("global.")) throw_unsupported("SET GLOBAL");
  if (variable == "password") {
    throw Error(Reason::kInvalid, "to set a password, run ALTER USER name IDENTIFIED BY '...'.");
  }
  in.accept_unlisted(":");
  in.expect("=");
  return {variable, parse_set_value(in)};
}

Statement parse_set(TokenCursor& in) {
  skip_scope(in);
  if (in.accept_unlisted("TRANSACTION")) {
    skip_rest(in);
    return NoOperation{};
  }
  Set statement{{parse_assignment(in)}};
  while (in.accept(",")) statement.assignments.push_back(parse_assignment(in));
  return statement;
}

Kill parse_kill(TokenCursor& in) {
  const bool query_only = in.accept("QUERY");
  if (!query_only) in.accept("CONNECTION");
  const auto connection = parse_number<std::uint32_t>(in.peek().text);
  if (!connection) in.fail("a connection id");
  in.take();
  return {*connection, query_only};
}

Query parse_query(TokenCursor& in) {
  skip_rest(in);
  return {std::string(in.text_so_far())};
}

// The word is blanked, so that an error in the query keeps its line and column.
Statement parse_explain(TokenCursor& in) {
  const Token word = in.take();
  if (in.accept("CREATE JOB")) return ExplainJob{parse_create_job(in).definition};
  if (!accept_synonym(in, {"SELECT", "WITH", "VALUES"})) in.fail();
  Query query = parse_query(in);
  query.text.replace(word.offset, word.text.size(), word.text.size(), ' ');
  return Explain{std::move(query)};
}

[[noreturn]] void refuse_statement(TokenCursor& in) {
  for (const std::string_view word : kWritingWords) {
    if (in.peek().is(word)) throw_read_only(word);
  }
  in.fail();
}

std::optional<Statement> parse_job_command(TokenCursor& in) {
  if (in.accept("VERIFY JOB")) return parse_verify_job(in);
  if (in.accept("RESYNC JOB")) return parse_resync_job(in);
  if (in.accept("FINISH JOB")) return FinishJob{in.name("a job name")};
  if (in.accept("PAUSE JOB")) return PauseJob{parse_job_selector(in)};
  if (in.accept("RESUME JOB")) return ResumeJob{parse_job_selector(in)};
  if (in.accept("WAIT FOR JOB")) return parse_wait_for_job(in);
  return std::nullopt;
}

Statement parse_statement(TokenCursor& in) {
  if (in.at_end()) return NoOperation{};
  if (accept_synonym(in, {"SELECT", "WITH", "VALUES"})) return parse_query(in);
  if (in.peek().is("EXPLAIN")) return parse_explain(in);
  if (in.accept("SHOW")) return parse_show(in);
  if (in.accept("CREATE")) return parse_create(in);
  if (in.accept("DROP")) return parse_drop(in);
  if (in.accept("ALTER")) return parse_alter(in);
  if (auto statement = parse_job_command(in)) return *std::move(statement);
  if (in.accept("GRANT")) return parse_set_admin(in, /*grant=*/true);
  if (in.accept("REVOKE")) return parse_set_admin(in, /*grant=*/false);
  if (in.accept("REFRESH")) return parse_refresh(in);
  if (in.accept("USE")) return Use{in.database_name()};
  if (in.accept("SWITCH")) return Switch{in.name("a catalog name")};
  if (accept_synonym(in, {"DESC", "DESCRIBE"})) return ShowColumns{in.table_name()};
  if (in.accept("SET")) return parse_set(in);
  if (in.accept("KILL")) return parse_kill(in);
  if (in.accept_unlisted("SAVEPOINT") || in.accept_unlisted("RELEASE SAVEPOINT")) {
    in.name("a savepoint's name");
    return NoOperation{};
  }
  if (accept_synonym(in, {"COMMIT", "ROLLBACK", "BEGIN", "START TRANSACTION"})) {
    while (in.peek().is_name() || in.peek().is(",")) in.take();
    return NoOperation{};
  }
  refuse_statement(in);
}

}  // namespace

Statement parse(std::string_view text) {
  if (text.size() > kMaxStatementBytes) {
    throw Error(Reason::kLimit, "the statement has {} bytes; the limit is {}. Shorten it.",
                text.size(), kMaxStatementBytes);
  }
  TokenCursor in(text);
  Statement statement = parse_statement(in);
  in.expect_end();
  return statement;
}

}  // namespace millrace::sql
