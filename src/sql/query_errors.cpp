#include "sql/query_errors.h"

#include <sqlite3.h>

#include <array>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "sql/syntax/statement_limits.h"
#include "sql/syntax/token_cursor.h"
#include "sql/table_listing.h"

namespace millrace::sql {
namespace {

constexpr std::string_view kIncompleteInput = "incomplete input";
constexpr std::string_view kNoSuchTable = "no such table: ";

bool is_syntax_message(std::string_view message) {
  return message.ends_with("syntax error") || message.starts_with("unrecognized token");
}

// SQLite does not say what it expected, so offer it each likely continuation.
std::vector<std::string> continuations_of(sqlite::Connection& connection, std::string_view start) {
  const auto fits = [&](std::string_view token) {
    const std::string text = fmt::format("{}\n{}", start, token);
    sqlite3_stmt* handle = nullptr;
    sqlite3_prepare_v2(connection.handle(), text.c_str(), -1, &handle, nullptr);
    const sqlite::Statement owner(handle);
    return !is_syntax_message(sqlite3_errmsg(connection.handle()));
  };
  if (fits("1")) return {"an expression"};
  std::vector<std::string> found;
  if (fits("name") && !fits(",")) found.emplace_back("a name");
  for (const std::string_view token :
       {",", "(", ")", "SELECT", "FROM", "WHERE", "AS", "THEN", "ON", "JOIN"}) {
    if (fits(token)) found.push_back(token.size() == 1 ? quote(token, '\'') : std::string(token));
  }
  // SQLite also takes this keyword as a name.
  if (fits("BY") && !fits("name")) found.emplace_back("BY");
  if (fits(";")) found.emplace_back("the end of the statement");
  if (found.empty()) found.emplace_back("the rest of the clause, in SQLite's dialect");
  return found;
}

[[noreturn]] void throw_query_syntax_error(sqlite::Connection& connection,
                                           const EditedText& query) {
  const int reported = sqlite3_error_offset(connection.handle());
  const std::size_t offset = reported < 0 ? query.text().size() : reported;
  const std::size_t original = query.original_offset(offset);
  Lexer lexer(query.original());
  Token found = lexer.next();
  while (found.kind != TokenKind::kEnd && found.end() <= original) found = lexer.next();
  throw_syntax_error(query.original(), found,
                     continuations_of(connection, query.text().substr(0, offset)));
}

}  // namespace

void throw_query_error(sqlite::Connection& connection, const EditedText& query) {
  const int code = sqlite3_errcode(connection.handle()) & 0xff;
  const std::string message = sqlite3_errmsg(connection.handle());
  if (code == SQLITE_NOMEM) {
    throw Error(Reason::kLimit, "the query needs more than its {} MiB of memory. Simplify it.",
                kMaxQueryMemoryBytes >> 20);
  }
  if (code == SQLITE_TOOBIG) {
    throw Error(Reason::kLimit, "a value is larger than the limit of {} MiB.",
                kMaxValueBytes >> 20);
  }
  if (code == SQLITE_AUTH || code == SQLITE_READONLY || message.starts_with("not authorized")) {
    throw Error(Reason::kReadOnly,
                "queries are read-only: they cannot write, load code or open files.");
  }
  if (code != SQLITE_ERROR && code != SQLITE_MISMATCH)
    sqlite::throw_last_error(connection.handle());
  if (message == kIncompleteInput || is_syntax_message(message)) {
    throw_query_syntax_error(connection, query);
  }
  if (message == "parser stack overflow") {
    throw Error(Reason::kLimit, "the query is nested deeper than SQLite's limit. Use WITH.");
  }
  if (message.starts_with(kNoSuchTable)) throw_no_such_table(message.substr(kNoSuchTable.size()));
  throw Error(Reason::kInvalid, "{}", message);
}

}  // namespace millrace::sql
