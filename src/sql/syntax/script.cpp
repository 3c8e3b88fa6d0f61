#include "sql/syntax/script.h"

namespace millrace::sql {
namespace {

std::string parameter_literal(ValueView value) {
  if (value.is_null()) return "NULL";
  return value.is_string() ? string_literal(value.as_string()) : to_display(value);
}

}  // namespace

std::optional<ScriptStatement> ScriptReader::next() {
  Token token = lexer_.next();
  while (token.is(";")) token = lexer_.next();
  if (token.kind == TokenKind::kEnd) return std::nullopt;
  const std::size_t start = token.offset;
  std::size_t end = start;
  for (; token.kind != TokenKind::kEnd && !token.is(";"); token = lexer_.next()) end = token.end();
  return ScriptStatement{script_.substr(start, end - start), start, token.is(";")};
}

std::size_t count_parameters(std::string_view text) {
  std::size_t count = 0;
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::kEnd; token = lexer.next()) {
    if (token.is("?")) ++count;
  }
  return count;
}

std::string with_parameters(std::string_view text, std::span<const Value> values) {
  std::string filled;
  std::size_t copied = 0;
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::kEnd && !values.empty();
       token = lexer.next()) {
    if (!token.is("?")) continue;
    filled += text.substr(copied, token.offset - copied);
    filled += ' ' + parameter_literal(values.front().view()) + ' ';
    values = values.subspan(1);
    copied = token.end();
  }
  return filled += text.substr(copied);
}

bool is_query(std::string_view text) {
  const Token first = Lexer(text).next();
  return first.is("SELECT") || first.is("WITH") || first.is("VALUES");
}

}  // namespace millrace::sql
