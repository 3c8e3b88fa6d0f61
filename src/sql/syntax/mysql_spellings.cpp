#include "sql/syntax/mysql_spellings.h"

#include <array>
#include <vector>

#include "core/text.h"

namespace millrace::sql {
namespace {

struct Synonym {
  std::string_view mysql;
  std::string_view sqlite;
  std::size_t fewest_commas = 0;
};

// With one argument, min and max would be aggregates. Unquoted, isnull is an operator.
constexpr auto kSynonyms = std::to_array<Synonym>({{"IF", "iif", 2},
                                                   {"LEAST", "min", 1},
                                                   {"GREATEST", "max", 1},
                                                   {"LCASE", "lower"},
                                                   {"UCASE", "upper"},
                                                   {"CURRENT_DATE", "curdate"},
                                                   {"CURRENT_TIME", "curtime"},
                                                   {"CURRENT_TIMESTAMP", "now"},
                                                   {"ISNULL", "\"isnull\""}});

// A pair of parentheses, by the indexes of its tokens.
struct Enclosure {
  std::size_t open = 0;
  std::size_t close = 0;
  std::vector<std::size_t> commas;
};

// A unit of time is a keyword to MySQL, and a string to our functions.
void respell_date_call(std::span<const Token> tokens, const Enclosure& call, Respellings& found) {
  const Token& name = tokens[call.open - 1];
  const Token& first = tokens[call.open + 1];
  const Token& last = tokens[call.close - 1];
  const bool shifts =
      name.is("DATE_ADD") || name.is("DATE_SUB") || name.is("ADDDATE") || name.is("SUBDATE");
  if (shifts && call.commas.size() == 1 && tokens[call.commas.front() + 1].is("INTERVAL") &&
      last.kind == TokenKind::kWord) {
    found[call.commas.front() + 1] = " ";
    found[call.close - 1] = ", " + quote(last.text, '\'');
  } else if ((name.is("TIMESTAMPADD") || name.is("TIMESTAMPDIFF")) &&
             first.kind == TokenKind::kWord) {
    found[call.open + 1] = quote(first.text, '\'');
  } else if (name.is("EXTRACT") && first.kind == TokenKind::kWord &&
             tokens[call.open + 2].is("FROM")) {
    found[call.open - 1] = first.text;
    found[call.open + 1] = found[call.open + 2] = " ";
  }
}

// SQLite would cast 2024-03-09 to the number 2024.
void respell_cast(std::span<const Token> tokens, const Enclosure& call, Respellings& found) {
  const std::size_t name = call.open - 1;
  const std::size_t type = call.close - 1;
  if (tokens[name].is("CONVERT") && call.commas.size() == 1) {
    found[name] = "CAST";
    found[call.commas.front()] = " AS ";
  } else if (!tokens[name].is("CAST")) {
    return;
  }
  const bool is_time =
      tokens[type].is("DATE") || tokens[type].is("DATETIME") || tokens[type].is("TIME");
  if (!is_time || !(tokens[type - 1].is("AS") || tokens[type - 1].is(","))) return;
  found[name] = tokens[type].text;
  found[type - 1] = found[type] = " ";
}

void respell_call(std::span<const Token> tokens, const Enclosure& call, Respellings& found) {
  respell_date_call(tokens, call, found);
  respell_cast(tokens, call, found);
  const std::size_t name = call.open - 1;
  for (const Synonym& synonym : kSynonyms) {
    if (tokens[name].is(synonym.mysql) && call.commas.size() >= synonym.fewest_commas)
      found[name] = synonym.sqlite;
  }
}

// Whether the parenthesis at `close` ends the column list of a WITH table.
bool ends_with_columns(std::span<const Token> tokens, std::size_t close) {
  if (!tokens[close + 1].is("AS")) return false;
  const Token& next = tokens[close + 2];
  return next.is("(") || next.is("MATERIALIZED") || next.is("NOT");
}

}  // namespace

std::string in_sqlite_dialect(const Token& token) {
  if (!token.is_string()) return std::string(token.text);
  const std::string value = token.value();
  // Some drivers send a binary parameter as a plain string.
  if (!is_utf8(value)) return fmt::format("x'{}'", to_hex(value));
  if (value.find('\0') != std::string::npos) {
    return fmt::format("CAST(x'{}' AS TEXT)", to_hex(value));
  }
  return quote(value, token.text.front());
}

void respell_functions(std::span<const Token> tokens, Respellings& found) {
  std::vector<Enclosure> open;
  for (std::size_t i = 1; i < tokens.size(); ++i) {
    if (tokens[i].is("(")) open.push_back({i});
    if (open.empty()) continue;
    if (tokens[i].is(",")) open.back().commas.push_back(i);
    if (!tokens[i].is(")")) continue;
    open.back().close = i;
    if (!ends_with_columns(tokens, i)) respell_call(tokens, open.back(), found);
    open.pop_back();
  }
}

void respell_patterns(std::span<const Token> tokens, Respellings& found) {
  for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
    const Token& next = tokens[i + 1];
    if (!tokens[i - 1].is("LIKE") || !tokens[i].is_string() || next.is("ESCAPE") || next.is("|"))
      continue;
    const std::string pattern = tokens[i].value();
    const bool is_plain_text = is_utf8(pattern) && pattern.find('\0') == std::string::npos;
    if (is_plain_text && pattern.find('\\') != std::string::npos)
      found[i] = quote(pattern, '\'') + R"( ESCAPE '\')";
  }
}

}  // namespace millrace::sql
