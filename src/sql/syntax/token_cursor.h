#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "sql/syntax/lexer.h"
#include "sql/syntax/statement.h"

namespace millrace::sql {

// Throws the syntax error for `found`, a token of `text`. A string is never shown, since it could
// be a password; with `conceal`, no word or number is either.
[[noreturn]] void throw_syntax_error(std::string_view text, const Token& found,
                                     const std::vector<std::string>& expected,
                                     bool conceal = false);

// A parser's place in one statement. It remembers all that was tried there, so that an error can
// list what would have been accepted.
class TokenCursor {
 public:
  explicit TokenCursor(std::string_view text);

  const Token& peek(std::size_t ahead = 0) const;
  const Token& take();
  bool at_end() const { return peek().kind == TokenKind::kEnd || peek().is(";"); }

  // A phrase is keywords or symbols with one space between. Once its first matches, all must.
  bool accept(std::string_view phrase);
  void expect(std::string_view phrase);
  // As `accept`, but an error does not offer it: for synonyms, and for what is refused by name.
  bool accept_unlisted(std::string_view phrase);
  void expect_end();

  // `what` describes the thing wanted, such as "a job name".
  std::string name(std::string_view what);
  std::string string(std::string_view what);
  ObjectName database_name();
  ObjectName table_name();
  // The text up to the statement's end or, if asked, to the next comma outside parentheses.
  std::string_view expression(bool stop_at_comma);
  // The statement from its first byte, so with its lines in place, to the last token taken.
  std::string_view text_so_far() const;

  // While set, an error shows no word: it could be a badly quoted password.
  void conceal(bool on) { conceal_ = on; }
  [[noreturn]] void fail(std::string_view what = {});

 private:
  std::string_view text_;
  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  std::vector<std::string> expected_;
  bool conceal_ = false;
};

[[noreturn]] void throw_unsupported(std::string_view what);

}  // namespace millrace::sql
