#include "sql/syntax/lexer.h"

#include <algorithm>

#include "core/text.h"

namespace millrace::sql {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kBlanks = " \t\r\n\f";
// Comes along with statements that are copied from a web page.
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
// A backslash and a letter of the first stand for the character at that place in the second.
// MariaDB's JDBC driver puts the backslash before a zero byte itself.
constexpr std::string_view kEscapeLetters = "0bnrtZ\\'\"\0"sv;
constexpr std::string_view kEscapedCharacters = "\0\b\n\r\t\x1a\\'\"\0"sv;

bool starts_word(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
         static_cast<unsigned char>(c) >= 0x80;
}

std::string unquote(std::string_view quoted, bool with_escapes) {
  const char closer = quoted.back();
  const std::string_view inner = quoted.substr(1, quoted.size() - 2);
  std::string value;
  for (std::size_t i = 0; i < inner.size(); ++i) {
    const bool escapes = with_escapes && inner[i] == '\\' && i + 1 < inner.size();
    const std::size_t letter = escapes ? kEscapeLetters.find(inner[i + 1]) : std::string::npos;
    value += letter == std::string::npos ? inner[i] : kEscapedCharacters[letter];
    if (letter != std::string::npos || inner[i] == closer) ++i;
  }
  return value;
}

}  // namespace

bool Token::is(std::string_view word) const {
  return (kind == TokenKind::kWord || kind == TokenKind::kSymbol) &&
         equals_ignoring_case(text, word);
}

std::string Token::value() const {
  if (is_string() || kind == TokenKind::kQuotedName) return unquote(text, is_string());
  return std::string(kind == TokenKind::kVariable ? text.substr(2) : text);
}

Lexer::Lexer(std::string_view text)
    : text_(text), at_(text.size() - without_byte_order_mark(text).size()) {}

Token Lexer::next() {
  skip_blanks();
  const std::size_t start = at_;
  const TokenKind kind = scan();
  return {kind, text_.substr(start, at_ - start), start};
}

void Lexer::skip_blanks() {
  while (true) {
    at_ = std::min(text_.find_first_not_of(kBlanks, at_), text_.size());
    const std::string_view rest = text_.substr(at_);
    if (rest.starts_with(kNoBreakSpace)) {
      at_ += kNoBreakSpace.size();
      continue;
    }
    if (rest.starts_with("--") || rest.starts_with('#')) {
      at_ += std::min(rest.find_first_of("\r\n"), rest.size());
      continue;
    }
    const std::size_t close = rest.starts_with("/*") ? rest.find("*/", 2) : std::string::npos;
    if (close == std::string::npos) return;
    at_ += close + 2;
  }
}

TokenKind Lexer::scan() {
  const std::string_view rest = text_.substr(at_);
  if (rest.empty()) return TokenKind::kEnd;
  if (rest.starts_with("/*")) {
    at_ = text_.size();
    return TokenKind::kUnclosed;
  }
  if (rest.starts_with("@@")) {
    at_ += 2;
    scan_word(/*with_dots=*/true);
    return TokenKind::kVariable;
  }
  if (rest.starts_with("x'") || rest.starts_with("X'")) {
    at_ += 2;
    return scan_quoted('\'', TokenKind::kBlob);
  }
  const char first = text_[at_++];
  switch (first) {
    case '\'': return scan_quoted(first, TokenKind::kString);
    case '"': return scan_quoted(first, TokenKind::kDoubleQuoted);
    case '`': return scan_quoted(first, TokenKind::kQuotedName);
    case '[': return scan_quoted(']', TokenKind::kQuotedName);
    default: break;
  }
  if (!is_digit(first) && !starts_word(first)) return TokenKind::kSymbol;
  scan_word(/*with_dots=*/is_digit(first));
  return is_digit(first) ? TokenKind::kNumber : TokenKind::kWord;
}

TokenKind Lexer::scan_quoted(char closer, TokenKind kind) {
  const bool with_escapes = kind == TokenKind::kString || kind == TokenKind::kDoubleQuoted;
  while (at_ < text_.size()) {
    const char c = text_[at_++];
    const bool doubled = c == closer && closer != ']' && text_.substr(at_).starts_with(closer);
    if (doubled || (c == '\\' && with_escapes)) {
      ++at_;
    } else if (c == closer) {
      return kind;
    }
  }
  at_ = text_.size();
  return TokenKind::kUnclosed;
}

void Lexer::scan_word(bool with_dots) {
  for (; at_ < text_.size(); ++at_) {
    if (text_.substr(at_).starts_with(kNoBreakSpace)) return;
    const char c = text_[at_];
    if (!starts_word(c) && !is_digit(c) && c != '$' && (c != '.' || !with_dots)) return;
  }
}

std::vector<Token> tokenize(std::string_view text) {
  Lexer lexer(text);
  std::vector<Token> tokens{lexer.next()};
  while (tokens.back().kind != TokenKind::kEnd) tokens.push_back(lexer.next());
  return tokens;
}

std::string string_literal(std::string_view text, char mark) {
  std::string literal(1, mark);
  for (const char c : text) {
    if (c == '\\' || c == mark || c == '\0') literal += '\\';
    literal += c == '\0' ? '0' : c;
  }
  return literal += mark;
}

}  // namespace millrace::sql
