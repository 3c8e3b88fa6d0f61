#include "connectors/mysql/column_definition.h"

#include <algorithm>
#include <array>

#include "connectors/mysql/values/charset.h"
#include "connectors/mysql/values/encoding.h"
#include "connectors/mysql/values/logged_type.h"
#include "core/text.h"

namespace millrace::mysql_source {
namespace {

// Above this, a server that is not strict makes a VARCHAR a TEXT.
constexpr std::uint64_t kVarcharBytesMax = 65'532;

constexpr auto kTypeSynonyms = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"integer", "int"},
    {"int1", "tinyint"},
    {"int2", "smallint"},
    {"int3", "mediumint"},
    {"int4", "int"},
    {"int8", "bigint"},
    {"bool", "tinyint"},
    {"boolean", "tinyint"},
    {"dec", "decimal"},
    {"numeric", "decimal"},
    {"fixed", "decimal"},
    {"character", "char"},
});

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

void take_type(Tokens& in, ColumnDefinition& column) {
  column.type = to_lower(in.take().text);
  for (const auto& [synonym, type] : kTypeSynonyms) {
    if (column.type == synonym) column.type = type;
  }
  in.accept("PRECISION");
  if (column.type == "char" && in.accept("VARYING")) column.type = "varchar";
  if (!in.accept("(")) return;
  const bool has_labels = is_among(column.type, {"enum", "set"});
  while (!in.at_end() && !in.accept(")")) {
    const Token token = in.take();
    if (token.is(",")) continue;
    if (has_labels != (token.kind == Token::Kind::kString)) column.understood = false;
    column.arguments.push_back(token.text.substr(0, token.text.find_last_not_of(' ') + 1));
  }
}

// Takes an attribute that has no bearing on the values that the rows have now.
bool take_idle_attribute(Tokens& in) {
  if (in.accept_any({"COMMENT", "COLUMN_FORMAT", "STORAGE", "CHECK", "SRID"})) {
    in.skip();
    return true;
  }
  if (in.accept({"ON", "UPDATE"})) {
    in.take();
    if (in.peek().is("(")) in.skip();
    return true;
  }
  return in.accept_any({"SIGNED", "VISIBLE", "INVISIBLE"});
}

bool take_attribute(Tokens& in, ColumnDefinition& column) {
  if (in.accept("UNSIGNED")) {
    column.is_unsigned = true;
  } else if (in.accept("ZEROFILL")) {
    column.is_unsigned = column.zerofill = true;
  } else if (in.accept({"NOT", "NULL"})) {
    column.nullable = false;
  } else if (in.accept("NULL")) {
    column.nullable = true;
  } else if (in.accept("DEFAULT")) {
    column.default_value = take_constant(in);
    if (column.default_value.kind != Constant::Kind::kComputed) return true;
    if (!in.peek().is("(")) in.take();
    if (in.peek().is("(")) in.skip();
  } else if (in.accept("BINARY")) {
    column.binary_collation = true;
  } else if (in.accept("UNIQUE")) {
    in.accept("KEY");
    column.unique = true;
  } else if (in.accept("FIRST")) {
    column.first = true;
  } else if (in.accept("AFTER")) {
    column.after = in.take().text;
  } else {
    return take_text_rule(in, column.text) || take_idle_attribute(in);
  }
  return true;
}

std::string spell_label(const std::string& label) {
  std::string escaped;
  for (const char c : label) escaped.append(c == '\\' ? 2 : 1, c);
  return quote(escaped, '\'');
}

// With those that the server supplies. Nothing if they make the server choose another type.
std::optional<std::vector<std::string>> full_arguments(const ColumnDefinition& column,
                                                       const std::string& charset) {
  const std::string& type = column.type;
  std::vector<std::string> arguments = column.arguments;
  if (is_among(type, {"enum", "set"})) {
    const auto survives = [&](const std::string& label) { return survives_in(charset, label); };
    if (!std::ranges::all_of(arguments, survives)) return std::nullopt;
    std::ranges::transform(arguments, arguments.begin(), spell_label);
  } else if (type == "decimal") {
    if (arguments.empty()) arguments.emplace_back("10");
    if (arguments.front() == "0") return std::nullopt;
    arguments.resize(2, "0");
  } else if (arguments.empty()) {
    if (is_among(type, {"char", "binary", "bit"})) arguments.emplace_back("1");
  } else if (is_among(type, {"varchar", "varbinary"})) {
    const std::uint64_t length = parse_number<std::uint32_t>(arguments[0]).value_or(UINT32_MAX);
    if (length * std::max(max_character_bytes(charset), 1U) > kVarcharBytesMax) return std::nullopt;
  } else if (is_among(type, {"text", "blob"}) || (type == "float" && arguments.size() == 1) ||
             (type == "year" && arguments[0] != "4")) {
    return std::nullopt;
  }
  return arguments;
}

int integer_bytes(const Encoding& encoding) {
  constexpr std::array<std::uint8_t, 5> kBySize = {field::kTiny, field::kShort, field::kInt24,
                                                   field::kLong, field::kLongLong};
  const auto rank = std::ranges::find(kBySize, encoding.logged.type) - kBySize.begin();
  return encoding.logged.type == field::kLongLong ? 8 : static_cast<int>(rank) + 1;
}

bool holds_strings_of(const Encoding& before, const Encoding& after) {
  const bool same_characters = before.charset == after.charset ||
                               (before.charset == "utf8mb3" && after.charset == "utf8mb4");
  if (!same_characters) return false;
  const LoggedType& from = before.logged;
  const LoggedType& to = after.logged;
  if (from.type == field::kBlob) return to.type == field::kBlob && to.metadata >= from.metadata;
  const bool fixed = from.type == field::kString;
  // BINARY pads its values to its width.
  if (fixed ? before.form == Form::kBytes : from.type != field::kVarchar) return from == to;
  const std::uint64_t bytes = fixed ? fixed_string_width(from.metadata) : from.metadata;
  const std::uint64_t needed = bytes / std::max(max_character_bytes(before.charset), 1U) *
                               std::max(max_character_bytes(after.charset), 1U);
  if (to.type == field::kBlob) return needed < std::uint64_t{1} << (8U * to.metadata);
  if (to.type == field::kVarchar) return needed <= to.metadata;
  return fixed && to.type == field::kString && needed <= fixed_string_width(to.metadata);
}

bool type_has(const Column& column, std::string_view text) {
  return column.source_type.find(text) != std::string::npos;
}

}  // namespace

void skip_until(Tokens& in, std::initializer_list<std::string_view> words) {
  const auto is_next = [&](std::string_view word) { return in.peek().is(word); };
  while (!in.at_end() && std::ranges::none_of(words, is_next)) in.skip();
}

bool take_text_rule(Tokens& in, TextRules& rules) {
  const bool collates = in.accept("COLLATE");
  if (!collates && !in.accept("CHARSET") && !in.accept({"CHARACTER", "SET"})) return false;
  in.accept("=");
  std::string name = to_lower(in.take().text);
  if (name == "utf8" || name.starts_with("utf8_")) name.insert(4, "mb3");
  (collates ? rules.collation : rules.charset) = std::move(name);
  return true;
}

TextRules resolve(TextRules stated, const TextRules& inherited) {
  if (stated.charset.empty() && stated.collation.empty()) return inherited;
  // MariaDB has collations that serve several character sets.
  if (stated.collation.starts_with("uca")) {
    stated.collation.insert(0, (stated.charset.empty() ? inherited : stated).charset + '_');
  }
  if (stated.charset.empty())
    stated.charset = stated.collation.substr(0, stated.collation.find('_'));
  if (stated.collation == "default") stated.collation.clear();
  return stated;
}

ColumnDefinition ColumnDefinition::take(Tokens& in) {
  ColumnDefinition column{.name = in.take().text};
  take_type(in, column);
  const auto is_next = [&](std::string_view word) { return in.peek().is(word); };
  constexpr std::array<std::string_view, 4> kEnds = {",", ")", "PARTITION", "REMOVE"};
  while (!in.at_end() && std::ranges::none_of(kEnds, is_next)) {
    if (take_attribute(in, column)) continue;
    column.understood = false;
    in.skip();
  }
  return column;
}

std::optional<Column> ColumnDefinition::describe(const TextRules& table, bool mariadb) const {
  ColumnFacts facts{.data_type = type, .mariadb = mariadb};
  if (type == "json" && mariadb) {
    facts = {"longtext", "", "utf8mb4", "utf8mb4_bin", mariadb};
  } else if (type.ends_with("text") || is_among(type, {"char", "varchar", "enum", "set"})) {
    const TextRules rules = resolve(text, table);
    if (rules.charset == "binary" || max_character_bytes(rules.charset) == 0) return std::nullopt;
    facts.charset = rules.charset;
    facts.collation = binary_collation ? rules.charset + "_bin" : rules.collation;
  }
  const auto all_arguments = full_arguments(*this, facts.charset);
  if (!understood || !all_arguments || type == "vector") return std::nullopt;
  facts.column_type = facts.data_type;
  if (!all_arguments->empty()) facts.column_type += '(' + join(*all_arguments, ",") + ')';
  if (is_unsigned) facts.column_type += " unsigned";
  if (zerofill) facts.column_type += " zerofill";
  Column column{.name = name, .nullable = nullable.value_or(true)};
  if (!describe_type(facts, column).empty()) return std::nullopt;
  return column;
}

bool keeps_values(const Column& before, const Column& after) {
  const Encoding from = Encoding::parse(before.encoding);
  const Encoding to = Encoding::parse(after.encoding);
  if (from.form == Form::kUnsigned && to.form == Form::kSigned) {
    return integer_bytes(to) > integer_bytes(from);
  }
  if (from.form != to.form) return false;
  const bool keeps_sign = type_has(before, "unsigned") || !type_has(after, "unsigned");
  switch (from.form) {
    case Form::kSigned:
    case Form::kUnsigned: return integer_bytes(to) >= integer_bytes(from);
    case Form::kDecimal:
      // Our values spell out the whole scale.
      return keeps_sign && after.type.scale == before.type.scale &&
             after.type.precision >= before.type.precision;
    case Form::kReal:
    case Form::kRealWithoutNegativeZero:
      return keeps_sign && from.logged == to.logged &&
             (!type_has(after, "(") || before.source_type == after.source_type);
    case Form::kTemporal:
      return from.logged.type == to.logged.type && to.logged.metadata >= from.logged.metadata;
    case Form::kText:
    case Form::kBytes: return holds_strings_of(from, to);
    case Form::kTextLabels:
      return first_of(from.logged.metadata) == first_of(to.logged.metadata) &&
             std::ranges::mismatch(from.labels, to.labels).in1 == from.labels.end();
    default: return before.encoding == after.encoding;
  }
}

bool keeps_meaning(const Column& before, const Column& after) {
  const Encoding from = Encoding::parse(before.encoding);
  const Encoding to = Encoding::parse(after.encoding);
  const bool type_sets_digits = from.form == Form::kTemporal || from.form == Form::kReal ||
                                from.form == Form::kRealWithoutNegativeZero ||
                                type_has(before, "zerofill") || type_has(after, "zerofill");
  return from.form == to.form && from.charset == to.charset && from.collation == to.collation &&
         (!type_sets_digits || before.source_type == after.source_type);
}

}  // namespace millrace::mysql_source
