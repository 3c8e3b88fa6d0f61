#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "sql/syntax/lexer.h"

namespace millrace::sql {

// Indexes of tokens, without `end`.
struct TokenRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  bool empty() const { return begin >= end; }
  std::size_t size() const { return end - begin; }
};

// The tokens of a query that SQLite has accepted, so in its dialect: a backslash is an ordinary
// character, and `?3` is one token. Searches stay outside parentheses and CASE.
class QueryTokens {
 public:
  explicit QueryTokens(std::string_view sql);

  std::size_t size() const { return tokens_.size() - 1; }
  // kEnd for any place outside the text.
  const Token& operator[](std::size_t at) const;
  std::string value(std::size_t at) const;
  // The spaces and comments before a token.
  std::string_view blank_before(std::size_t at) const;
  std::string_view text(TokenRange range) const;
  // With a number on each parameter, so that it means the same anywhere.
  std::string numbered_text(TokenRange range) const;

  // The place after a token and all that it opens.
  std::size_t after(std::size_t at) const { return after_[at]; }
  bool is_any(std::size_t at, std::initializer_list<std::string_view> words) const;
  // The end of the range if there is none.
  std::size_t find(TokenRange range, std::initializer_list<std::string_view> words) const;
  std::vector<TokenRange> split(TokenRange range, std::string_view separator) const;
  // Without the parentheses around it, but for a subquery's own.
  TokenRange unwrapped(TokenRange range) const;

  bool opens_query(std::size_t at) const;
  bool is_identifier(std::size_t at) const;
  // Where a name such as `db.t.column` ends; `at` if no column's name starts there.
  std::size_t column_name_end(std::size_t at) const;
  bool is_column_name(TokenRange range) const;
  // Where names of the form `db.table.column` start, for this table.
  std::vector<std::size_t> full_names_of(std::string_view table) const;

 private:
  void match_brackets();

  std::string_view sql_;
  std::vector<Token> tokens_;
  std::vector<std::size_t> after_;
  std::vector<std::size_t> parameters_;  // each token's number, or 0
};

}  // namespace millrace::sql
