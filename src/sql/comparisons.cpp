#include "sql/comparisons.h"

#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <string>

#include "core/error.h"

namespace millrace::sql {
namespace {

struct Sign {
  std::string_view text;
  Filter::Test test;
  Filter::Test mirrored;
};

constexpr auto kSigns = std::to_array<Sign>({
    {"=", Filter::Test::kAmong, Filter::Test::kAmong},
    {"==", Filter::Test::kAmong, Filter::Test::kAmong},
    {"<>", Filter::Test::kNotEqual, Filter::Test::kNotEqual},
    {"!=", Filter::Test::kNotEqual, Filter::Test::kNotEqual},
    {"<", Filter::Test::kLess, Filter::Test::kGreater},
    {"<=", Filter::Test::kAtMost, Filter::Test::kAtLeast},
    {">", Filter::Test::kGreater, Filter::Test::kLess},
    {">=", Filter::Test::kAtLeast, Filter::Test::kAtMost},
});

std::vector<Comparison> compare_rows(const QueryTokens& tokens, TokenRange left, Filter::Test test,
                                     TokenRange right) {
  const std::vector<TokenRange> lefts = tokens.split(tokens.unwrapped(left), ",");
  const std::vector<TokenRange> rights = tokens.split(tokens.unwrapped(right), ",");
  std::vector<Comparison> all;
  if (lefts.size() != rights.size() || (lefts.size() > 1 && test != Filter::Test::kAmong))
    return all;
  for (std::size_t i = 0; i < lefts.size(); ++i) all.push_back({lefts[i], test, {rights[i]}});
  return all;
}

std::vector<Comparison> compare_by_sign(const QueryTokens& tokens, TokenRange term) {
  const std::initializer_list<std::string_view> marks = {"=", "<", ">", "!"};
  for (std::size_t at = tokens.find(term, marks); at < term.end;) {
    std::size_t end = at;
    while (tokens.is_any(end, marks)) ++end;
    // The others are shifts and JSON's arrows.
    const auto* sign = std::ranges::find(kSigns, tokens.text({at, end}), &Sign::text);
    if (sign != kSigns.end() && !tokens[at - 1].is("-")) {
      return compare_rows(tokens, {term.begin, at}, sign->test, {end, term.end});
    }
    at = tokens.find({end, term.end}, marks);
  }
  return {};
}

std::vector<Comparison> compare_by_is(const QueryTokens& tokens, TokenRange left, TokenRange rest) {
  bool negated = tokens[rest.begin].is("NOT");
  if (negated) ++rest.begin;
  if (tokens[rest.begin].is("DISTINCT")) {
    negated = !negated;
    rest.begin += 2;
  }
  using enum Filter::Test;
  if (rest.size() == 1 && tokens[rest.begin].is("NULL"))
    return {{left, negated ? kNotNull : kNull}};
  return compare_rows(tokens, left, negated ? kNotEqual : kAmong, rest);
}

// Planning must not sleep, read a table or take long.
bool is_cheap(const QueryTokens& tokens, TokenRange expression) {
  for (std::size_t at = expression.begin; at < expression.end; ++at) {
    if (tokens.is_any(at, {"SELECT", "IN"})) return false;
    if (tokens[at].is_name() && tokens[at + 1].is("(") && at + 1 < expression.end &&
        !tokens.is_any(at, {"CAST", "curdate", "date", "date_add", "date_sub", "datetime",
                            "from_unixtime", "now", "strftime", "unix_timestamp", "unixepoch"})) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::optional<Comparison> Comparison::mirrored() const {
  const auto* sign = std::ranges::find(kSigns, test, &Sign::test);
  if (is_list || sign == kSigns.end()) return std::nullopt;
  return Comparison{right.front(), sign->mirrored, {left}};
}

std::vector<TokenRange> conjuncts_of(const QueryTokens& tokens, TokenRange condition) {
  const TokenRange whole = tokens.unwrapped(condition);
  if (whole.empty()) return {};
  if (tokens.find(whole, {"OR"}) < whole.end) return {whole};
  std::vector<TokenRange> parts;
  bool awaits_bound = false;
  for (const TokenRange part : tokens.split(whole, "AND")) {
    if (!awaits_bound) parts.push_back(part);
    parts.back().end = part.end;
    awaits_bound = tokens.find(part, {"BETWEEN"}) < part.end;
  }
  if (parts.size() == 1) return parts;
  std::vector<TokenRange> terms;
  for (const TokenRange part : parts) {
    for (const TokenRange term : conjuncts_of(tokens, part)) terms.push_back(term);
  }
  return terms;
}

std::vector<Comparison> comparisons_of(const QueryTokens& tokens, TokenRange term) {
  using enum Filter::Test;
  if (tokens.find(term, {"OR"}) < term.end) return {};
  const std::size_t at = tokens.find(term, {"NOT", "IS", "IN", "BETWEEN", "ISNULL", "NOTNULL"});
  if (at == term.end) return compare_by_sign(tokens, term);
  const TokenRange left{term.begin, at};
  const TokenRange rest{at + 1, term.end};
  if (tokens[at].is("IS")) return compare_by_is(tokens, left, rest);
  if (tokens[at].is("IN")) return {{left, kAmong, tokens.split(tokens.unwrapped(rest), ","), true}};
  if (tokens[at].is("ISNULL")) return {{left, kNull}};
  if (tokens[at].is("NOTNULL")) return {{left, kNotNull}};
  const std::vector<TokenRange> bounds = tokens.split(rest, "AND");
  if (!tokens[at].is("BETWEEN") || bounds.size() != 2) return {};
  return {{left, kAtLeast, {bounds.front()}}, {left, kAtMost, {bounds.back()}}};
}

std::optional<Value> constant_value(const PreparedQuery& query, const QueryTokens& tokens,
                                    TokenRange expression) {
  if (!is_cheap(tokens, expression)) return std::nullopt;
  try {
    sqlite::Statement statement =
        query.connection.prepare("SELECT " + tokens.numbered_text(expression));
    const int count = sqlite3_bind_parameter_count(statement.handle());
    for (int i = 0; i < count && i < std::ssize(query.parameters); ++i) {
      statement.bind(i + 1, query.parameters[i].view());
    }
    if (statement.step() && !statement.column(0).is_null()) return Value(statement.column(0));
  } catch (const Error&) {
    return std::nullopt;  // it names a column of an outer query
  }
  return std::nullopt;
}

}  // namespace millrace::sql
