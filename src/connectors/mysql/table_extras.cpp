#include "connectors/mysql/table_extras.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "connectors/mysql/binlog/tokens.h"
#include "connectors/mysql/foreign_keys.h"
#include "core/text.h"

namespace millrace::mysql_source {
namespace {

using ExtraKind = TableExtra::Kind;
using Pieces = std::vector<std::string>;

// The length of the name or string at the front of `text`, marks included.
std::size_t quoted_length(std::string_view text) {
  const char mark = text.front();
  for (std::size_t i = 1; i < text.size(); ++i) {
    const bool doubled = text[i] == mark && text.substr(i + 1).starts_with(mark);
    if (doubled || (mark == '\'' && text[i] == '\\')) {
      ++i;
    } else if (text[i] == mark) {
      return i + 1;
    }
  }
  return text.size();
}

// Cuts at each `separator` that is outside quotes and parentheses.
Pieces cut_outside(std::string_view text, char separator) {
  Pieces pieces(1);
  for (int depth = 0; !text.empty();) {
    const char c = text.front();
    const std::size_t length = c == '\'' || c == '`' ? quoted_length(text) : 1;
    depth += static_cast<int>(c == '(') - static_cast<int>(c == ')');
    if (c == separator && depth == 0) {
      pieces.emplace_back();
    } else {
      pieces.back() += text.substr(0, length);
    }
    text.remove_prefix(length);
  }
  for (std::string& piece : pieces) piece = std::string(trim(piece));
  std::erase(pieces, "");
  return pieces;
}

std::string_view inside_parentheses(std::string_view text) {
  return text.substr(1, text.size() - 2);
}

// MySQL writes a character set before each string of an expression, as in _utf8mb4'a'.
void drop_introducer(std::string& sql) {
  const std::size_t word = sql.find_last_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") + 1;
  if (word < sql.size() && sql[word] == '_') sql.erase(word);
}

std::string with_standard_quotes(std::string_view text) {
  std::string sql;
  while (!text.empty()) {
    const char c = text.front();
    if (c != '\'' && c != '`') {
      sql += c;
      text.remove_prefix(1);
      continue;
    }
    const std::string_view quoted = text.substr(0, quoted_length(text));
    if (c == '\'') drop_introducer(sql);
    sql += quote(Tokens(quoted).take().text, c == '`' ? '"' : '\'');
    text.remove_prefix(quoted.size());
  }
  return sql;
}

std::vector<std::string> names_in(std::string_view text) {
  std::vector<std::string> names;
  for (Tokens in(text); !in.at_end();) {
    const Token token = in.take();
    if (token.kind == Token::Kind::kQuotedName) names.push_back(token.text);
  }
  return names;
}

std::string standard_default(const std::string& value) {
  if (to_lower(value).starts_with("current_timestamp"))
    return value.ends_with("()") ? "CURRENT_TIMESTAMP" : "CURRENT_TIMESTAMP" + value.substr(17);
  // A BIT is copied as a number.
  if (value.starts_with("b'")) return std::to_string(std::stoull(value.substr(2), nullptr, 2));
  return with_standard_quotes(value);
}

// Such as `a`(10) DESC. The prefix matters only to what is unique.
std::string standard_index_part(const std::string& part, bool unique) {
  if (!part.starts_with('`')) return with_standard_quotes(part);
  const std::size_t end = quoted_length(part);
  std::string column = with_standard_quotes(part.substr(0, end));
  if (!part.substr(end).starts_with('(')) return column + part.substr(end);
  const std::size_t close = part.find(')', end);
  if (unique)
    column = fmt::format("substr({}, 1, {})", column, part.substr(end + 1, close - end - 1));
  return column + part.substr(close + 1);
}

class DefinitionReader {
 public:
  explicit DefinitionReader(const TableSchema& schema) : schema_(schema) {
    for (const std::size_t index : schema.key) key_.insert(schema.columns[index].name);
  }

  TableExtras read(std::string_view create_table) && {
    constexpr std::string_view kCounter = "AUTO_INCREMENT=";
    const Pieces whole = cut_outside(create_table, ' ');
    for (const std::string& piece : whole) {
      if (piece.starts_with(kCounter)) next_value_ = piece.substr(kCounter.size());
    }
    // CREATE TABLE `name` (...)
    for (const std::string& line : cut_outside(inside_parentheses(whole.at(3)), ',')) add(line);
    return std::move(extras_);
  }

 private:
  void add(const std::string& line) {
    const Pieces pieces = cut_outside(line, ' ');
    const std::string& first = pieces.at(0);
    if (first.starts_with('`')) return add_column(pieces);
    if (first == "PRIMARY") return add_index("PRIMARY", pieces.at(2), /*unique=*/true);
    const std::vector<std::string> names = names_in(line);
    const std::string& name = names.at(0);
    if (first == "UNIQUE") return add_index(name, pieces.at(3), /*unique=*/true);
    if (first == "KEY") return add_index(name, pieces.at(2), /*unique=*/false);
    if (first == "CONSTRAINT" && pieces.at(2) == "FOREIGN") return add_foreign_key(name, line);
    if (first == "CONSTRAINT" && pieces.at(2) == "CHECK" &&
        std::ranges::count(pieces, "ENFORCED") == 0) {
      return add_check(name, pieces.at(3));
    }
    extras_.parts.push_back({ExtraKind::kOther, name, {names.begin() + 1, names.end()}, line});
  }

  void add_column(const Pieces& pieces) {
    const std::string name = names_in(pieces[0]).at(0);
    const auto add_part = [&](ExtraKind kind, std::string clause) {
      extras_.parts.push_back({kind, name, {name}, std::move(clause)});
    };
    for (std::size_t i = 1; i < pieces.size(); ++i) {
      const std::string& word = pieces[i];
      const std::string next = i + 1 < pieces.size() ? pieces[i + 1] : "";
      if (word == "NOT" && next == "NULL" && !key_.contains(name)) {
        add_part(ExtraKind::kNotNull, "");
      } else if (word == "DEFAULT" && next.starts_with("'0000-00-00")) {
        add_part(ExtraKind::kOther, fmt::format("{} DEFAULT {}", pieces[0], next));
      } else if (word == "DEFAULT" && next != "NULL") {
        add_part(ExtraKind::kDefault, standard_default(next));
      } else if (word == "AUTO_INCREMENT") {
        add_part(ExtraKind::kCounter, "START WITH " + next_value_);
        if (const auto value = parse_number<std::int64_t>(next_value_))
          extras_.counters[name] = *value - 1;
      } else if (word == "UPDATE") {
        add_part(ExtraKind::kOther, fmt::format("{} ON UPDATE {}", pieces[0], next));
      } else if (word == "AS") {
        add_part(ExtraKind::kOther, fmt::format("{} GENERATED ALWAYS AS {}", pieces[0], next));
      } else if (word == "CHECK") {
        add_check(name, next);
      }
    }
  }

  void add_check(const std::string& name, const std::string& condition) {
    // This is how MariaDB spells the type JSON.
    const bool is_type = condition.starts_with("(json_valid(");
    extras_.parts.push_back({is_type ? ExtraKind::kOther : ExtraKind::kConstraint, name,
                             names_in(condition), "CHECK " + with_standard_quotes(condition)});
  }

  void add_index(const std::string& name, const std::string& list, bool unique) {
    const std::vector<std::string> columns = names_in(list);
    const std::string parts =
        join_each(cut_outside(inside_parentheses(list), ','), ", ",
                  [&](const std::string& part) { return standard_index_part(part, unique); });
    const bool whole_columns = inside_parentheses(list).find('(') == std::string_view::npos;
    if (unique && whole_columns && std::set(columns.begin(), columns.end()) == key_) return;
    extras_.parts.push_back(
        {unique ? ExtraKind::kUniqueIndex : ExtraKind::kIndex, name, columns, '(' + parts + ')'});
  }

  void add_foreign_key(const std::string& name, const std::string& line) {
    Tokens in(line);
    ForeignKey key = take_foreign_key(in, name, schema_.name, /*folds_names=*/false);
    extras_.parts.push_back({ExtraKind::kForeignKey, name, std::move(key.columns),
                             std::string(trim(line.substr(line.rfind(')') + 1))),
                             std::move(key.parent), std::move(key.parent_columns)});
  }

  const TableSchema& schema_;
  std::set<std::string> key_;
  std::string next_value_ = "1";
  TableExtras extras_;
};

}  // namespace

TableExtras extras_in(std::string_view create_table, const TableSchema& schema) {
  return DefinitionReader(schema).read(create_table);
}

}  // namespace millrace::mysql_source
