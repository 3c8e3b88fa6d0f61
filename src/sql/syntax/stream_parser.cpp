#include "sql/syntax/stream_parser.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "sql/syntax/job_parser.h"
#include "sql/syntax/mysql_spellings.h"
#include "sql/syntax/statement_limits.h"
#include "sql/syntax/table_references.h"

namespace millrace::sql {
namespace {

constexpr auto kAcrossRows = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"JOIN", "a join"},
    {"INNER", "a join"},
    {"CROSS", "a join"},
    {"NATURAL", "a join"},
    {"SELECT", "a subquery"},
    {"VALUES", "a subquery"},
    {"GROUP", "GROUP BY"},
    {"HAVING", "HAVING"},
    {"ORDER", "ORDER BY"},
    {"LIMIT", "LIMIT"},
    {"UNION", "UNION"},
    {"EXCEPT", "EXCEPT"},
    {"INTERSECT", "INTERSECT"},
});

[[noreturn]] void refuse_across_rows(std::string_view what) {
  throw Error(Reason::kInvalid,
              "a job's SELECT works row by row, so it cannot have {}. Do that in a query over the "
              "target table.",
              what);
}

void require_row_by_row(const Token& token) {
  for (const auto& [word, what] : kAcrossRows) {
    if (token.is(word)) refuse_across_rows(what);
  }
}

// Only the backslashes in strings mean something else to our lexer.
std::string in_own_dialect(std::string_view expression) {
  std::string text;
  char closer = 0;
  for (const char c : expression) {
    text += c;
    if (c == '\\' && (closer == '\'' || closer == '"')) text += c;
    if (c == closer) {
      closer = 0;
    } else if (closer == 0 && std::string_view("'\"`[").find(c) != std::string_view::npos) {
      closer = c == '[' ? ']' : c;
    }
  }
  return text;
}

void require_plain_token(TokenCursor& in) {
  const Token& token = in.peek();
  require_row_by_row(token);
  if (token.is(")") && in.peek(1).is("OVER")) refuse_across_rows("a window function");
  if (token.kind == TokenKind::kUnclosed) in.fail("its closing mark");
  const bool is_parameter = token.kind == TokenKind::kSymbol &&
                            token.text.find_first_of(std::string_view("?@$:\0", 5)) == 0;
  if (is_parameter || token.kind == TokenKind::kVariable || !is_utf8(in_sqlite_dialect(token))) {
    in.fail("an expression over the source's columns");
  }
}

// Up to a comma or FROM outside parentheses. Each run of blanks and comments becomes one space.
std::string parse_row_expression(TokenCursor& in) {
  std::string text;
  std::size_t depth = 0;
  Token last;
  const auto ends = [&] {
    return depth == 0 && (in.peek().is(",") || in.peek().is(")") ||
                          (in.peek().is("FROM") && !last.is("DISTINCT")));
  };
  while (!in.at_end() && !ends()) {
    require_plain_token(in);
    if (in.peek().is(")")) --depth;
    if (in.peek().is("(") && ++depth > kMaxNesting) in.fail("fewer nested parentheses");
    if (!text.empty() && last.end() != in.peek().offset) text += ' ';
    last = in.take();
    text += in_sqlite_dialect(last);
  }
  if (depth > 0) in.fail("')'");
  if (text.empty()) in.fail("an expression");
  return text;
}

std::string parse_stream_alias(TokenCursor& in) {
  const auto refuse_joins = [&] {
    require_row_by_row(in.peek());
    for (const std::string_view word : {",", "LEFT", "RIGHT", "FULL"}) {
      if (in.peek().is(word)) refuse_across_rows("a join");
    }
  };
  refuse_joins();
  const bool named = in.accept_unlisted("AS") || (in.peek().is_name() && !in.peek().is("WHERE"));
  std::string alias = named ? in.name("an alias") : "";
  refuse_joins();
  return alias;
}

}  // namespace

std::string stream_source_kind(const Properties& arguments) {
  const auto type = arguments.find("type");
  return type == arguments.end() ? "" : to_lower(trim(type->second));
}

void parse_stream_insert(TokenCursor& in, JobDefinition& job) {
  in.expect("INTO");
  ObjectName target = in.table_name();
  StreamInsert stream{.table = std::move(target.table)};
  job.target_catalog = std::move(target.catalog);
  job.target_database = std::move(target.database);
  if (in.accept("(")) stream.columns = parse_column_names(in);
  in.expect("SELECT");
  if (in.peek().is("DISTINCT")) refuse_across_rows("DISTINCT");
  do {
    stream.select_list.push_back(parse_row_expression(in));
  } while (in.accept(","));
  in.expect("FROM");
  if (in.peek().is("(")) refuse_across_rows("a subquery");
  in.expect("cdc_stream (");
  job.source = parse_properties(in);
  job.source_kind = stream_source_kind(job.source);
  stream.alias = parse_stream_alias(in);
  if (in.accept("WHERE")) stream.where = parse_row_expression(in);
  job.stream = std::move(stream);
}

std::string with_sqlite_functions(std::string_view expression) {
  const std::string written = in_own_dialect(expression);
  const std::vector<Token> tokens = tokenize(written);
  Respellings respelt;
  respell_functions(tokens, respelt);
  std::string text;
  for (std::size_t i = 0; tokens[i].kind != TokenKind::kEnd; ++i) {
    if (i > 0 && tokens[i - 1].end() != tokens[i].offset) text += ' ';
    text += respelt.contains(i) ? respelt.at(i) : in_sqlite_dialect(tokens[i]);
  }
  return text;
}

std::string stream_insert_sql(const JobDefinition& job, std::string_view arguments) {
  const StreamInsert& stream = job.stream.value();
  const auto name = [](const std::string& part) { return quote(part, '`'); };
  std::string text = "INSERT INTO ";
  if (!job.target_catalog.empty()) text += name(job.target_catalog) + '.';
  if (!job.target_database.empty()) text += name(job.target_database) + '.';
  text += name(stream.table);
  if (!stream.columns.empty()) text += " (" + join_each(stream.columns, ", ", name) + ')';
  text += fmt::format(" SELECT {} FROM cdc_stream{}",
                      join_each(stream.select_list, ", ", in_own_dialect), arguments);
  if (!stream.alias.empty()) text += " AS " + name(stream.alias);
  if (!stream.where.empty()) text += " WHERE " + in_own_dialect(stream.where);
  return text;
}

StreamQuery extract_stream_calls(std::string_view query) {
  StreamQuery result;
  const std::vector<Token> tokens = tokenize(query);
  TokenCursor in(query);
  std::size_t copied = 0;
  for (const TableReference& reference : find_table_references(tokens)) {
    const Token& name = tokens[reference.first];
    if (!reference.called || !name.is("cdc_stream") || reference.last != reference.first) continue;
    while (in.peek().offset < name.offset) in.take();
    in.expect("cdc_stream (");
    const std::size_t earlier = result.calls.size();
    result.calls.push_back({earlier == 0 ? "cdc_stream" : fmt::format("cdc_stream{}", earlier + 1),
                            parse_properties(in)});
    result.text += query.substr(copied, name.offset - copied);
    result.text += result.calls.back().name + "()";
    copied = in.text_so_far().size();
  }
  result.text += query.substr(copied);
  return result;
}

}  // namespace millrace::sql
