#include "sql/query_tokens.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"

namespace millrace::sql {

QueryTokens::QueryTokens(std::string_view sql) : sql_(sql) {
  std::string without_escapes(sql);
  std::ranges::replace(without_escapes, '\\', '_');
  for (Token token : tokenize(without_escapes)) {
    const bool numbers_parameter = token.kind == TokenKind::kNumber && !tokens_.empty() &&
                                   tokens_.back().is("?") && tokens_.back().end() == token.offset;
    if (numbers_parameter) {
      tokens_.back().text = sql.substr(token.offset - 1, token.text.size() + 1);
      continue;
    }
    token.text = sql.substr(token.offset, token.text.size());
    tokens_.push_back(token);
  }
  std::size_t highest = 0;
  for (const Token& token : tokens_) {
    const bool is_parameter = token.text.starts_with('?');
    parameters_.push_back(
        is_parameter ? parse_number<std::size_t>(token.text.substr(1)).value_or(highest + 1) : 0);
    highest = std::max(highest, parameters_.back());
  }
  match_brackets();
}

void QueryTokens::match_brackets() {
  std::vector<std::size_t> open;
  for (std::size_t at = 0; at < tokens_.size(); ++at) {
    after_.push_back(at + 1);
    if (is_any(at, {"(", "CASE"})) open.push_back(at);
    if (open.empty() || !is_any(at, {tokens_[open.back()].is("(") ? ")" : "END"})) continue;
    after_[open.back()] = at + 1;
    open.pop_back();
  }
}

const Token& QueryTokens::operator[](std::size_t at) const { return tokens_[std::min(at, size())]; }

std::string QueryTokens::value(std::size_t at) const {
  const Token& token = (*this)[at];
  if (!token.is_name() || token.kind == TokenKind::kWord) return std::string(token.text);
  std::string value;
  for (std::size_t i = 1; i + 1 < token.text.size(); ++i) {
    value += token.text[i];
    if (token.text[i] == token.text.back()) ++i;
  }
  return value;
}

std::string_view QueryTokens::blank_before(std::size_t at) const {
  const std::size_t begin = at == 0 ? 0 : tokens_[at - 1].end();
  return sql_.substr(begin, tokens_[at].offset - begin);
}

std::string_view QueryTokens::text(TokenRange range) const {
  if (range.empty()) return {};
  const std::size_t begin = tokens_[range.begin].offset;
  return sql_.substr(begin, tokens_[range.end - 1].end() - begin);
}

std::string QueryTokens::numbered_text(TokenRange range) const {
  std::string text;
  for (std::size_t at = range.begin; at < range.end; ++at) {
    text += blank_before(at);
    text += parameters_[at] == 0 ? tokens_[at].text : fmt::format("?{}", parameters_[at]);
  }
  return text;
}

bool QueryTokens::is_any(std::size_t at, std::initializer_list<std::string_view> words) const {
  const Token& token = (*this)[at];
  if (token.kind == TokenKind::kWord && (*this)[at - 1].is(".")) return false;
  return std::ranges::any_of(words, [&](std::string_view word) { return token.is(word); });
}

std::size_t QueryTokens::find(TokenRange range,
                              std::initializer_list<std::string_view> words) const {
  std::size_t at = range.begin;
  while (at < range.end && !is_any(at, words)) at = after(at);
  return std::min(at, range.end);
}

std::vector<TokenRange> QueryTokens::split(TokenRange range, std::string_view separator) const {
  std::vector<TokenRange> parts;
  while (!range.empty()) {
    parts.push_back({range.begin, find(range, {separator})});
    range.begin = parts.back().end + 1;
  }
  return parts;
}

TokenRange QueryTokens::unwrapped(TokenRange range) const {
  while (!range.empty() && tokens_[range.begin].is("(") && after(range.begin) == range.end &&
         !opens_query(range.begin)) {
    range = {range.begin + 1, range.end - 1};
  }
  return range;
}

bool QueryTokens::opens_query(std::size_t at) const {
  return (*this)[at].is("(") && is_any(at + 1, {"SELECT", "VALUES", "WITH"});
}

bool QueryTokens::is_identifier(std::size_t at) const {
  return (*this)[at].is_name() && (*this)[at].kind != TokenKind::kString;
}

std::size_t QueryTokens::column_name_end(std::size_t at) const {
  if (!is_identifier(at) || is_any(at - 1, {".", "AS", "COLLATE", "OVER"})) return at;
  std::size_t end = at + 1;
  while ((*this)[end].is(".") && (*this)[end + 1].is_name()) end += 2;
  return is_any(end, {"(", "."}) ? at : end;
}

std::vector<std::size_t> QueryTokens::full_names_of(std::string_view table) const {
  constexpr std::size_t kTokensOfFullName = 5;
  std::vector<std::size_t> starts;
  for (std::size_t at = 0; at < size(); ++at) {
    if (column_name_end(at) == at + kTokensOfFullName && equals_ignoring_case(value(at + 2), table))
      starts.push_back(at);
  }
  return starts;
}

bool QueryTokens::is_column_name(TokenRange range) const {
  return !range.empty() && column_name_end(range.begin) == range.end;
}

}  // namespace millrace::sql
