#include "sql/query_outline.h"

#include <algorithm>
#include <utility>

#include "core/text.h"

namespace millrace::sql {
namespace {

// Passes over `IS DISTINCT FROM`, and a column called `window`.
std::size_t next_clause(const QueryTokens& tokens, TokenRange range) {
  while (true) {
    const std::size_t at = tokens.find(range, {"FROM", "WHERE", "GROUP", "HAVING", "WINDOW"});
    const bool is_other = (tokens[at].is("FROM") && tokens[at - 1].is("DISTINCT")) ||
                          (tokens[at].is("WINDOW") && !tokens[at + 2].is("AS"));
    if (at == range.end || !is_other) return at;
    range.begin = at + 1;
  }
}

void note_aggregates(const QueryTokens& tokens, TokenRange results, SelectCore& select) {
  for (std::size_t at = results.begin; at < results.end;) {
    if (tokens[at].is("OVER")) select.has_window = true;
    if (tokens[at + 1].is("(") &&
        tokens.is_any(at, {"avg", "count", "decimal_sum", "group_concat", "json_group_array",
                           "json_group_object", "max", "min", "sum", "total"})) {
      const TokenRange arguments{at + 2, tokens.after(at + 1) - 1};
      const bool is_scalar =
          tokens.is_any(at, {"max", "min"}) && tokens.split(arguments, ",").size() > 1;
      if (!is_scalar && !tokens[arguments.end + 1].is("OVER")) select.aggregates = true;
    }
    at = tokens.opens_query(at) ? tokens.after(at) : at + 1;
  }
}

// Empty, and at the range's end, if there is none.
TokenRange next_joiner(const QueryTokens& tokens, TokenRange range) {
  const std::size_t last = tokens.find(range, {",", "JOIN"});
  if (last == range.end) return {last, last};
  std::size_t first = last;
  while (
      tokens[last].is("JOIN") && !tokens[first - 2].is("AS") &&
      tokens.is_any(first - 1, {"NATURAL", "LEFT", "RIGHT", "FULL", "OUTER", "INNER", "CROSS"})) {
    --first;
  }
  return {first, last + 1};
}

void note_joiner(const QueryTokens& tokens, TokenRange joiner, FromItem& item) {
  item.joiner = joiner;
  item.natural = tokens.find(joiner, {"NATURAL"}) < joiner.end;
  if (tokens.find(joiner, {"CROSS"}) < joiner.end) item.join = FromItem::Join::kCross;
  if (tokens.find(joiner, {"LEFT", "RIGHT", "FULL"}) < joiner.end) {
    item.join = FromItem::Join::kOuter;
  }
}

const QueryBlock* find_with_table(const QueryBlock* scope, const std::string& name) {
  for (; scope != nullptr; scope = scope->parent) {
    const auto found = scope->with_tables.find(to_lower(name));
    if (found != scope->with_tables.end()) return found->second;
  }
  return nullptr;
}

}  // namespace

QueryOutline::QueryOutline(const QueryTokens& tokens) : tokens_(tokens) {
  read_query({0, tokens.find({0, tokens.size()}, {";"})}, nullptr);
  // Only now, since a WITH table may use a later one.
  for (SelectCore& select : selects_) {
    for (FromItem& item : select.items) {
      if (item.query == nullptr && item.schema.empty()) {
        item.query = find_with_table(select.query, item.table);
      }
    }
  }
}

QueryBlock& QueryOutline::read_query(TokenRange range, const QueryBlock* parent) {
  QueryBlock& query = queries_.emplace_back();
  query.parent = parent;
  query.depth = parent == nullptr ? 0 : parent->depth + 1;
  if (tokens_[range.begin].is("WITH")) range.begin = read_with(range, query);
  const std::size_t limit = tokens_.find(range, {"LIMIT"});
  const std::size_t order = tokens_.find({range.begin, limit}, {"ORDER"});
  if (order < limit) query.order_by = {order + 2, limit};
  if (limit < range.end) query.limit = {limit + 1, range.end};
  read_subqueries({order, range.end}, query);

  std::vector<SelectCore> selects;
  for (std::size_t at = range.begin; at < order;) {
    const std::size_t end = tokens_.find({at, order}, {"UNION", "EXCEPT", "INTERSECT"});
    selects.push_back(read_select({at, end}, query));
    at = tokens_.find({end, order}, {"SELECT", "VALUES"});
  }
  for (SelectCore& select : selects)
    query.selects.push_back(&selects_.emplace_back(std::move(select)));
  return query;
}

std::size_t QueryOutline::read_with(TokenRange range, QueryBlock& query) {
  query.with = {range.begin, tokens_.find(range, {"SELECT", "VALUES"})};
  const std::size_t first = range.begin + (tokens_[range.begin + 1].is("RECURSIVE") ? 2 : 1);
  for (const TokenRange table : tokens_.split({first, query.with.end}, ",")) {
    const std::size_t body = tokens_.find({tokens_.find(table, {"AS"}), table.end}, {"("});
    query.with_tables[to_lower(tokens_.value(table.begin))] =
        &read_query({body + 1, table.end - 1}, &query);
  }
  return query.with.end;
}

SelectCore QueryOutline::read_select(TokenRange range, const QueryBlock& query) {
  SelectCore select{.query = &query, .keyword = range.begin, .end = range.end};
  select.distinct = tokens_[range.begin + 1].is("DISTINCT");
  const std::size_t first =
      range.begin + (select.distinct || tokens_[range.begin + 1].is("ALL") ? 2 : 1);
  const TokenRange results{first, next_clause(tokens_, {first, range.end})};
  select.results = tokens_.split(results, ",");
  note_aggregates(tokens_, results, select);
  for (std::size_t at = results.end; at < range.end;) {
    const TokenRange body{at + 1, next_clause(tokens_, {at + 1, range.end})};
    if (tokens_[at].is("FROM")) {
      select.from = body;
      read_from(body, select);
    } else {
      read_subqueries(body, query);
    }
    if (tokens_[at].is("WHERE")) select.where = body;
    if (tokens_[at].is("GROUP")) select.group_by = {body.begin + 1, body.end};
    at = body.end;
  }
  read_subqueries(results, query);
  if (!select.group_by.empty()) select.aggregates = true;
  return select;
}

void QueryOutline::read_from(TokenRange range, SelectCore& select) {
  for (TokenRange joiner; !range.empty(); range.begin = joiner.end) {
    const TokenRange next = next_joiner(tokens_, range);
    read_item({range.begin, next.begin}, std::exchange(joiner, next), select);
  }
}

void QueryOutline::read_item(TokenRange range, TokenRange joiner, SelectCore& select) {
  const TokenRange whole{range.begin, tokens_.find(range, {"ON", "USING"})};
  const std::size_t first = select.items.size();
  const bool is_group = tokens_[whole.begin].is("(") && !tokens_.opens_query(whole.begin);
  if (is_group) {
    read_from({whole.begin + 1, tokens_.after(whole.begin) - 1}, select);
  } else {
    FromItem item{.whole = whole};
    read_source(item, select);
    select.items.push_back(std::move(item));
  }
  FromItem& item = select.items.at(first);
  note_joiner(tokens_, joiner, item);
  if (whole.end < range.end && tokens_[whole.end].is("ON")) {
    select.on.push_back({whole.end + 1, range.end});
    read_subqueries(select.on.back(), *select.query);
  } else if (whole.end < range.end) {
    for (const TokenRange name : tokens_.split({whole.end + 2, range.end - 1}, ",")) {
      item.using_columns.push_back(tokens_.value(name.begin));
    }
  }
  if (!is_group) return;
  const bool shares_columns =
      std::any_of(select.items.begin() + static_cast<std::ptrdiff_t>(first), select.items.end(),
                  [](const FromItem& each) { return each.natural || !each.using_columns.empty(); });
  const bool has_alias = tokens_.after(whole.begin) < whole.end;
  if (has_alias || (shares_columns && first > 0)) select.is_flat = false;
}

void QueryOutline::read_source(FromItem& item, const SelectCore& select) {
  std::size_t at = item.whole.begin;
  if (tokens_.opens_query(at)) {
    item.query = &read_query({at + 1, tokens_.after(at) - 1}, select.query);
  } else {
    if (tokens_[at + 1].is(".")) item.schema = tokens_.value(std::exchange(at, at + 2));
    item.table = tokens_.value(at);
  }
  at = tokens_.after(at);
  item.source = {item.whole.begin, at};
  if (at < item.whole.end && tokens_[at].is("(")) {
    item.arguments = {at, tokens_.after(at)};
    read_subqueries(item.arguments, *select.query);
    at = tokens_.after(at);
  }
  if (at == item.whole.end || tokens_.is_any(at, {"INDEXED", "NOT"})) return;
  item.alias = tokens_.value(tokens_[at].is("AS") ? at + 1 : at);
}

void QueryOutline::read_subqueries(TokenRange range, const QueryBlock& parent) {
  for (std::size_t at = range.begin; at < range.end; ++at) {
    if (!tokens_.opens_query(at)) continue;
    read_query({at + 1, tokens_.after(at) - 1}, &parent);
    at = tokens_.after(at) - 1;
  }
}

}  // namespace millrace::sql
