#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace millrace::sql {

enum class TokenKind : std::uint8_t {
  kEnd,
  kWord,  // a keyword or a bare name
  kNumber,
  kString,        // 'text'
  kDoubleQuoted,  // a string or a name, depending on where it stands
  kQuotedName,    // `name` or [name]
  kBlob,          // x'00ff'
  kVariable,      // @@name or @@scope.name
  kSymbol,        // any other single character
  kUnclosed,      // a quote or a comment that never ends
};

struct Token {
  TokenKind kind = TokenKind::kEnd;
  std::string_view text;  // as written
  std::size_t offset = 0;

  // Whether this is the given keyword, ignoring case, or the given symbol.
  bool is(std::string_view word) const;
  bool is_string() const { return kind == TokenKind::kString || kind == TokenKind::kDoubleQuoted; }
  bool is_name() const {
    return is_string() || kind == TokenKind::kWord || kind == TokenKind::kQuotedName;
  }
  std::size_t end() const { return offset + text.size(); }
  // What it stands for: without quotes, escapes or `@@`.
  std::string value() const;
};

// Cuts text into tokens, skipping spaces and comments. It accepts any bytes and never throws.
//
// Strings take MySQL's backslash escapes, because clients split scripts and drivers quote
// parameters by that rule. A backslash before any other character stands for itself.
class Lexer {
 public:
  explicit Lexer(std::string_view text);
  Token next();

 private:
  void skip_blanks();
  TokenKind scan();
  TokenKind scan_quoted(char closer, TokenKind kind);
  void scan_word(bool with_dots);

  std::string_view text_;
  std::size_t at_ = 0;
};

// All the tokens; the last is kEnd.
std::vector<Token> tokenize(std::string_view text);

// A string literal that the lexer reads back as `text`.
std::string string_literal(std::string_view text, char mark = '\'');

}  // namespace millrace::sql
