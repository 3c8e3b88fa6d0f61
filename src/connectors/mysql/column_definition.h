#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "connectors/mysql/constants.h"
#include "connectors/mysql/table_details.h"

namespace millrace::mysql_source {

// A column as ADD, CHANGE or MODIFY spells it.
struct ColumnDefinition {
  std::string name;
  std::string type;  // as information_schema names it
  std::vector<std::string> arguments;
  bool is_unsigned = false;
  bool zerofill = false;
  bool binary_collation = false;
  TextRules text;
  std::optional<bool> nullable;
  Constant default_value;
  bool unique = false;
  bool first = false;
  std::string after;
  bool understood = true;  // all of it, and nothing in it computes values or makes a key

  // Takes everything up to the end of the definition, understood or not.
  static ColumnDefinition take(Tokens& in);
  // As the catalog will describe it, but for its number. Nothing if that is in doubt.
  std::optional<Column> describe(const TextRules& table, bool mariadb) const;
};

// Whether every value of `before` stays as it is when the column becomes `after`.
bool keeps_values(const Column& before, const Column& after);
// Whether, given that, an expression also makes the same of them. They may print or sort otherwise.
bool keeps_meaning(const Column& before, const Column& after);

// Takes CHARACTER SET or COLLATE, with its value.
bool take_text_rule(Tokens& in, TextRules& rules);
// What a column or a table has that states `stated`, in a place that has `inherited`.
TextRules resolve(TextRules stated, const TextRules& inherited);

// Stops before one of these words outside parentheses, or at the end.
void skip_until(Tokens& in, std::initializer_list<std::string_view> words);

}  // namespace millrace::mysql_source
