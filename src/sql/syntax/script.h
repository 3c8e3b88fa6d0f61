#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/value.h"
#include "sql/syntax/lexer.h"

// Work on SQL text that needs its tokens but not its grammar.
namespace millrace::sql {

struct ScriptStatement {
  std::string_view text;  // from its first token to its last, without the `;`
  std::size_t offset = 0;
  bool terminated = false;  // whether a `;` follows
};

// Splits a script at each `;` outside quotes and comments. Empty statements are skipped.
class ScriptReader {
 public:
  explicit ScriptReader(std::string_view script) : script_(script), lexer_(script) {}
  std::optional<ScriptStatement> next();

 private:
  std::string_view script_;
  Lexer lexer_;
};

// The number of `?` marks.
std::size_t count_parameters(std::string_view text);

// The text with each `?` replaced by a literal for its value, as far as the values go.
std::string with_parameters(std::string_view text, std::span<const Value> values);

// Whether the statement is a SELECT, WITH or VALUES.
bool is_query(std::string_view text);

}  // namespace millrace::sql
