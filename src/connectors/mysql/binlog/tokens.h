#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/schema.h"

namespace millrace::mysql_source {

struct Token {
  enum class Kind : std::uint8_t { kEnd, kWord, kQuotedName, kString, kSymbol };
  Kind kind = Kind::kEnd;
  std::string text;  // without quotes or escapes

  bool is_name() const { return kind == Kind::kWord || kind == Kind::kQuotedName; }
  // A keyword in any letter case, or a symbol.
  bool is(std::string_view word) const;
};

// MySQL's SQL, a token at a time. It takes any text: the server has accepted it already.
// Numbers are words, and the inside of a /*! comment */ is read.
class Tokens {
 public:
  explicit Tokens(std::string_view text, std::uint64_t sql_mode = 0);

  const Token& peek() const { return next_; }
  bool at_end() const { return next_.kind == Token::Kind::kEnd; }
  Token take();
  // Takes all of these words in a row, or nothing.
  bool accept(std::initializer_list<std::string_view> words);
  bool accept(std::string_view word) { return accept({word}); }
  // Takes the next token if it is one of these.
  bool accept_any(std::initializer_list<std::string_view> words);
  // `table` or `database.table`.
  std::optional<TableName> take_table(const std::string& default_database);
  // Takes a token, or a whole parenthesis.
  void skip();

 private:
  void skip_space();
  Token scan();
  std::string scan_quoted(char mark, bool has_escapes);

  std::string_view rest_;
  bool ansi_quotes_;
  bool backslash_escapes_;
  Token next_;
};

// Whether two names may be equal once the server has folded their letters. We know how it does
// that only for ASCII. Any other letter may equal another such, or i or k; without accents, any at
// all.
bool may_fold_alike(std::string_view a, std::string_view b, bool without_accents = false);

}  // namespace millrace::mysql_source
