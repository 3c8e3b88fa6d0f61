#include "sql/syntax/token_cursor.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "sql/syntax/statement_limits.h"

namespace millrace::sql {
namespace {

constexpr std::size_t kMaxShownBytes = 64;
constexpr std::string_view kEndOfStatement = "the end of the statement";

bool continues_character(char c) { return (static_cast<unsigned char>(c) & 0xc0) == 0x80; }

std::string place_of(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  return fmt::format("line {}, column {}", std::ranges::count(before, '\n') + 1,
                     count_characters(line) + 1);
}

std::string describe_token(const Token& token, bool conceal) {
  if (token.kind == TokenKind::kEnd) return std::string(kEndOfStatement);
  if (token.kind == TokenKind::kUnclosed) {
    return token.text.starts_with('/') ? "a comment that is never closed"
                                       : "a quote that is never closed";
  }
  if (token.is_string() || token.kind == TokenKind::kBlob) return "a quoted string";
  if (conceal) return "text that is not shown, as it may be part of a password";
  const auto first = static_cast<unsigned char>(token.text.front());
  if (first < ' ' || first == 0x7f) return fmt::format("the byte {:#04x}", first);
  std::size_t size = std::min(token.text.size(), kMaxShownBytes);
  while (size > 0 && size < token.text.size() && continues_character(token.text[size])) --size;
  return fmt::format("'{}{}'", token.text.substr(0, size), size < token.text.size() ? "..." : "");
}

std::string list_alternatives(std::vector<std::string> alternatives) {
  if (alternatives.size() < 2) return join(alternatives);
  const std::string last = alternatives.back();
  alternatives.pop_back();
  return join(alternatives) + " or " + last;
}

}  // namespace

void throw_syntax_error(std::string_view text, const Token& found,
                        const std::vector<std::string>& expected, bool conceal) {
  throw Error(Reason::kSyntax, "syntax error at {}: found {}, expected {}.",
              place_of(text, found.offset), describe_token(found, conceal),
              list_alternatives(expected));
}

void throw_unsupported(std::string_view what) {
  throw Error(Reason::kInvalid, "{} is not supported by this version of Millrace.", what);
}

TokenCursor::TokenCursor(std::string_view text) : text_(text), tokens_(tokenize(text)) {}

const Token& TokenCursor::peek(std::size_t ahead) const {
  return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
}

const Token& TokenCursor::take() {
  const Token& token = peek();
  if (token.kind != TokenKind::kEnd) ++at_;
  expected_.clear();
  return token;
}

bool TokenCursor::accept_unlisted(std::string_view phrase) {
  const std::vector<std::string_view> words = split_unquoted(phrase, ' ');
  if (!peek().is(words.front())) return false;
  for (const std::string_view word : words) {
    if (!peek().is(word)) fail(word);
    take();
  }
  return true;
}

bool TokenCursor::accept(std::string_view phrase) {
  if (accept_unlisted(phrase)) return true;
  expected_.push_back(phrase.size() == 1 ? quote(phrase, '\'') : std::string(phrase));
  return false;
}

void TokenCursor::expect(std::string_view phrase) {
  if (!accept(phrase)) fail();
}

void TokenCursor::expect_end() {
  while (accept_unlisted(";")) {
  }
  if (peek().kind != TokenKind::kEnd) fail(kEndOfStatement);
}

std::string TokenCursor::name(std::string_view what) {
  std::string value = peek().is_name() ? peek().value() : "";
  if (value.empty() || value.find('\0') != std::string::npos) fail(what);
  if (value.size() > kMaxNameBytes) {
    throw Error(Reason::kLimit, "the name at {} has {} bytes; the limit is {}.",
                place_of(text_, peek().offset), value.size(), kMaxNameBytes);
  }
  take();
  return value;
}

std::string TokenCursor::string(std::string_view what) {
  if (!peek().is_string()) fail(what);
  return take().value();
}

ObjectName TokenCursor::database_name() {
  const std::string first = name("a database name");
  if (!accept_unlisted(".")) return {.database = first};
  return {.catalog = first, .database = name("a database name")};
}

ObjectName TokenCursor::table_name() {
  ObjectName parts{.table = name("a table name")};
  while (parts.catalog.empty() && accept_unlisted(".")) {
    parts = {parts.database, parts.table, name("a table name")};
  }
  return parts;
}

std::string_view TokenCursor::expression(bool stop_at_comma) {
  const std::size_t start = peek().offset;
  std::size_t depth = 0;
  while (!at_end() && (depth > 0 || !stop_at_comma || !peek().is(","))) {
    if (peek().kind == TokenKind::kUnclosed) fail("its closing mark");
    if (peek().is(")") && depth-- == 0) fail(kEndOfStatement);
    if (peek().is("(") && ++depth > kMaxNesting) {
      throw Error(Reason::kLimit, "parentheses at {} are nested deeper than the limit of {}.",
                  place_of(text_, peek().offset), kMaxNesting);
    }
    take();
  }
  if (peek().offset == start) fail("an expression");
  return text_so_far().substr(start);
}

std::string_view TokenCursor::text_so_far() const {
  return text_.substr(0, at_ == 0 ? 0 : tokens_[at_ - 1].end());
}

void TokenCursor::fail(std::string_view what) {
  if (!what.empty()) expected_.emplace_back(what);
  throw_syntax_error(text_, peek(), expected_, conceal_);
}

}  // namespace millrace::sql
