#include "sql/join_rewriter.h"

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "sql/index_prompt.h"

namespace millrace::sql {
namespace {

// An alias is a name that follows a finished expression.
bool ends_in_alias(const QueryTokens& tokens, TokenRange result) {
  const std::size_t last = result.end - 1;
  if (result.size() > 2 && tokens[last - 1].is("AS")) return true;
  if (result.size() < 2 || !tokens[last].is_name() ||
      tokens.is_any(last, {"END", "NULL", "ISNULL", "NOTNULL"})) {
    return false;
  }
  const Token& before = tokens[last - 1];
  if (before.kind == TokenKind::kSymbol) return before.is(")") || before.text.starts_with('?');
  return !tokens.is_any(last - 1, {"AND", "OR", "NOT", "IS", "IN", "LIKE", "GLOB", "REGEXP",
                                   "MATCH", "ESCAPE", "COLLATE", "OVER", "FROM"});
}

bool is_star(const QueryTokens& tokens, TokenRange result) {
  return tokens[result.end - 1].is("*");
}

// What SQLite matches with the results' aliases: it looks through any parentheses and collations.
TokenRange sort_key(const QueryTokens& tokens, TokenRange term) {
  const TokenRange bare{term.begin, tokens.find(term, {"ASC", "DESC", "NULLS", "COLLATE"})};
  const TokenRange inner = tokens.unwrapped(bare);
  return inner.begin == bare.begin ? bare : sort_key(tokens, inner);
}

// Much as EXPLAIN would call it.
std::string subquery_alias(std::size_t table) {
  return quote(fmt::format("(subquery-{})", table + 1));
}

std::vector<ColumnId> columns_of_star(const JoinScope& scope, TokenRange star) {
  const bool is_bare = star.size() == 1;
  std::vector<ColumnId> columns;
  for (std::size_t table = 0; table < scope.relations().size(); ++table) {
    const std::string& name = scope.select().items[table].name();
    if (!is_bare && !equals_ignoring_case(name, scope.tokens().value(star.begin))) continue;
    for (ColumnId id{table}; id.column < scope.relations()[table].columns.size(); ++id.column) {
      if (!is_bare || std::ranges::count(scope.shared(), id, &SharedColumn::right) == 0) {
        columns.push_back(id);
      }
    }
  }
  return columns;
}

// One prompt serves all the loops inside it.
std::string prompt_before(const JoinStep& step, std::span<const JoinStep> steps) {
  const auto first = std::ranges::find_if(steps, &JoinStep::needs_index);
  const bool is_first = first != steps.end() && first->table == step.table;
  return is_first ? fmt::format(" CROSS JOIN {}", kIndexPrompt) : "";
}

}  // namespace

JoinRewriter::JoinRewriter(const QueryTokens& tokens) : tokens_(tokens) {
  pieces_.reserve(tokens.size() + 1);
  for (std::size_t at = 0; at <= tokens.size(); ++at) {
    pieces_.push_back(tokens.numbered_text({at, at + 1}));
  }
}

std::string JoinRewriter::qualifier_of(const JoinScope& scope, std::size_t table) const {
  const FromItem& item = scope.select().items[table];
  if (item.name().empty()) return subquery_alias(table) + '.';
  const std::string schema = substituted_.contains(&item) ? "temp" : item.schema;
  return (schema.empty() ? "" : quote(schema) + '.') + quote(item.name()) + '.';
}

std::string JoinRewriter::full_name(const JoinScope& scope, ColumnId id) const {
  return qualifier_of(scope, id.table) + quote(scope.column(id).name);
}

std::string JoinRewriter::text() const { return join(pieces_, ""); }

std::string JoinRewriter::take(TokenRange range) {
  std::string text;
  for (std::size_t at = range.begin; at < range.end; ++at) text += std::exchange(pieces_[at], {});
  return text;
}

void JoinRewriter::put(std::size_t at, std::string text) {
  pieces_[at] = std::move(text);
  changed_.insert(at);
}

void JoinRewriter::drop_database_before(std::string_view table) {
  for (const std::size_t at : tokens_.full_names_of(table)) {
    put(at, " ");
    put(at + 1, "");
  }
}

void JoinRewriter::substitute(const FromItem& item, const IndexedCopy& copy) {
  take(item.whole);
  put(item.whole.begin, fmt::format(" temp.{} AS {} ", copy.name, quote(item.name())));
  substituted_.insert(&item);
  for (const auto& [function, expression, column] : copy.conversions) {
    put(expression.begin, fmt::format(" {}({}", function, pieces_[expression.begin]));
    pieces_[expression.end - 1] += ')';
    put(column.begin, " +" + pieces_[column.begin]);
  }
}

void JoinRewriter::leave(const SelectCore& select) { keep_headings(select); }

// An expression is headed by its text, and an outer query may use that as a name.
void JoinRewriter::keep_headings(const SelectCore& select) {
  if (!tokens_[select.keyword].is("SELECT")) return;
  for (const TokenRange result : select.results) {
    if (is_star(tokens_, result) || ends_in_alias(tokens_, result) ||
        tokens_.is_column_name(tokens_.unwrapped(result))) {
      continue;
    }
    const auto change = changed_.lower_bound(result.begin);
    const std::string_view written = tokens_.text(result);
    if ((change == changed_.end() || *change >= result.end) &&
        written.find('?') == std::string::npos) {
      continue;
    }
    const std::string heading = fmt::format("{}{}", written, tokens_.blank_before(result.end));
    pieces_[result.end - 1] += " AS " + quote(trim(heading));
  }
}

void JoinRewriter::follow(const JoinScope& scope, std::span<const JoinStep> steps) {
  const bool moves = !std::ranges::is_sorted(steps, {}, &JoinStep::table);
  if (moves) qualify_shared(scope, expand_stars(scope));
  keep_headings(scope.select());
  for (const JoinStep& step : steps) {
    if (step.hides_filters) hide_filters(scope, step.table);
  }
  return moves ? move_tables(scope, steps) : pin_in_place(scope.select(), steps);
}

// Behind a plus sign a condition means the same, but no index can serve it.
void JoinRewriter::hide_filters(const JoinScope& scope, std::size_t table) {
  for (const TokenRange term : scope.terms()) {
    if (scope.tables_in(term) != only(table)) continue;
    put(term.begin, " +(" + pieces_[term.begin]);
    pieces_[term.end - 1] += ") ";
  }
}

void JoinRewriter::pin_in_place(const SelectCore& select, std::span<const JoinStep> steps) {
  for (const JoinStep& step : steps.subspan(1)) {
    const FromItem& item = select.items[step.table];
    std::string joiner = take(item.joiner);
    if (item.join == FromItem::Join::kInner) {
      joiner = item.natural ? "NATURAL CROSS JOIN" : "CROSS JOIN";
    }
    put(item.joiner.begin, fmt::format("{} {} ", prompt_before(step, steps), joiner));
  }
}

void JoinRewriter::move_tables(const JoinScope& scope, std::span<const JoinStep> steps) {
  const SelectCore& select = scope.select();
  std::string from;
  for (const JoinStep& step : steps) {
    const FromItem& item = select.items[step.table];
    if (!from.empty()) from += prompt_before(step, steps) + " CROSS JOIN";
    from += ' ' + take(item.whole);
    if (item.name().empty()) from += " AS " + subquery_alias(step.table);
  }
  from += take_conditions(scope);
  take({select.from.begin, std::max(select.from.end, select.where.end)});
  put(select.from.begin, from + ' ');
}

std::string JoinRewriter::take_conditions(const JoinScope& scope) {
  const SelectCore& select = scope.select();
  std::vector<std::string> conditions;
  if (!select.where.empty()) conditions.push_back(take(select.where));
  for (const TokenRange condition : select.on) conditions.push_back(take(condition));
  for (const auto& [left, right] : scope.shared()) {
    conditions.push_back(full_name(scope, left) + " = " + full_name(scope, right));
  }
  return conditions.empty() ? "" : " WHERE (" + join(conditions, ") AND (") + ')';
}

std::set<std::string> JoinRewriter::expand_stars(const JoinScope& scope) {
  std::set<std::string> headings;
  for (const TokenRange result : scope.select().results) {
    if (ends_in_alias(tokens_, result)) headings.insert(to_lower(tokens_.value(result.end - 1)));
    if (!is_star(tokens_, result)) continue;
    take(result);
    put(result.begin, ' ' + join_each(columns_of_star(scope, result), ", ", [&](ColumnId id) {
                        headings.insert(to_lower(scope.column(id).name));
                        return full_name(scope, id) + " AS " + quote(scope.column(id).name);
                      }) + ' ');
  }
  return headings;
}

void JoinRewriter::qualify_shared(const JoinScope& scope, std::set<std::string> headings) {
  if (scope.shared().empty()) return;
  const SelectCore& select = scope.select();
  for (TokenRange result : select.results) {
    if (is_star(tokens_, result)) continue;
    if (ends_in_alias(tokens_, result)) --result.end;
    qualify_in(scope, result);
  }
  for (const TokenRange condition : select.on) qualify_in(scope, condition);
  qualify_in(scope, {select.from.end, select.end});
  for (const TokenRange term : tokens_.split(select.query->order_by, ",")) {
    const TokenRange key = sort_key(tokens_, term);
    if (key.size() == 1 && headings.contains(to_lower(tokens_.value(key.begin)))) continue;
    if (select.query->selects.size() == 1) {
      qualify_in(scope, term);
    } else if (const std::optional<ColumnId> id = scope.column_at(key)) {
      if (key.size() == 1 && name_result(scope, *id))
        headings.insert(to_lower(scope.column(*id).name));
    } else if (key.size() > 1) {
      throw Error(Reason::kInvalid, "ORDER BY might match another SELECT of the compound.");
    }
  }
}

// The ORDER BY of a compound belongs to all its SELECTs, so it is the result that must adapt.
bool JoinRewriter::name_result(const JoinScope& scope, ColumnId id) {
  const std::vector<TokenRange>& results = scope.select().results;
  const auto found = std::ranges::find_if(
      results, [&](TokenRange result) { return scope.column_at(result) == id; });
  if (found == results.end()) return false;
  pieces_[found->end - 1] += " AS " + quote(scope.column(id).name);
  return true;
}

void JoinRewriter::qualify_in(const JoinScope& scope, TokenRange range) {
  for (std::size_t at = range.begin; at < range.end;) {
    const std::optional<ColumnId> id =
        tokens_.column_name_end(at) == at + 1 ? scope.column_at({at, at + 1}) : std::nullopt;
    if (id && std::ranges::count(scope.shared(), *id, &SharedColumn::left) != 0) {
      put(at, fmt::format(" {}{}", qualifier_of(scope, id->table), tokens_[at].text));
    }
    at = tokens_.opens_query(at) ? tokens_.after(at) : at + 1;
  }
}

}  // namespace millrace::sql
