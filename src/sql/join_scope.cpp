#include "sql/join_scope.h"

#include <algorithm>
#include <utility>

#include "core/text.h"
#include "sql/comparisons.h"

namespace millrace::sql {

JoinScope::JoinScope(const QueryTokens& tokens, const SelectCore& select,
                     std::vector<Relation> relations)
    : tokens_(&tokens), select_(&select), relations_(std::move(relations)) {
  for (std::size_t table = 0; table < relations_.size(); ++table) {
    for (std::size_t i = 0; i < relations_[table].columns.size(); ++i) {
      by_name_[to_lower(column({table, i}).name)].push_back({table, i});
      share({table, i});
    }
  }
}

void JoinScope::share(ColumnId right) {
  const FromItem& item = select_->items[right.table];
  const std::string& name = column(right).name;
  const bool is_listed = std::ranges::any_of(item.using_columns, [&](const std::string& each) {
    return equals_ignoring_case(each, name);
  });
  const ColumnId left = by_name_.at(to_lower(name)).front();
  if ((item.natural || is_listed) && left.table < right.table) shared_.push_back({left, right});
}

std::optional<ColumnId> JoinScope::column_at(TokenRange expression) const {
  const TokenRange name = tokens_->unwrapped(expression);
  if (!tokens_->is_column_name(name)) return std::nullopt;
  const auto found = by_name_.find(to_lower(tokens_->value(name.end - 1)));
  if (found == by_name_.end()) return std::nullopt;
  const auto is_part = [&](std::size_t from_end, const std::string& part) {
    return name.size() < from_end ||
           equals_ignoring_case(tokens_->value(name.end - from_end), part);
  };
  for (const ColumnId id : found->second) {
    const FromItem& item = select_->items[id.table];
    if (is_part(3, item.name()) && is_part(5, item.schema)) return id;
  }
  return std::nullopt;
}

TableSet JoinScope::tables_in(TokenRange expression) const {
  TableSet tables = 0;
  std::size_t subquery_end = 0;
  for (std::size_t at = expression.begin; at < expression.end; ++at) {
    if (tokens_->opens_query(at)) subquery_end = std::max(subquery_end, tokens_->after(at));
    const TokenRange name{at, tokens_->column_name_end(at)};
    if (name.empty() || (at < subquery_end && name.size() == 1)) continue;
    if (const auto id = column_at(name)) tables |= only(id->table);
  }
  return tables;
}

std::vector<TokenRange> JoinScope::terms() const {
  std::vector<TokenRange> terms = conjuncts_of(*tokens_, select_->where);
  for (const TokenRange condition : select_->on) {
    for (const TokenRange term : conjuncts_of(*tokens_, condition)) terms.push_back(term);
  }
  return terms;
}

bool JoinScope::looks_ahead() const {
  for (std::size_t table = 0; table + 1 < relations_.size(); ++table) {
    const TokenRange arguments = select_->items[table].arguments;
    for (std::size_t at = arguments.begin; at < arguments.end; ++at) {
      const std::optional<ColumnId> id = column_at({at, tokens_->column_name_end(at)});
      if (id && id->table > table) return true;
    }
  }
  return false;
}

}  // namespace millrace::sql
