#include "sql/join_graph.h"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include "core/text.h"
#include "sql/comparisons.h"
#include "sql/syntax/statement_limits.h"
#include "stats/estimates.h"

namespace millrace::sql {
namespace {

// Guesses, where statistics say nothing.
constexpr double kShareOfUnknown = 1.0 / 3;
constexpr double kValuesOfSubquery = 100;
constexpr double kRunsOfSubquery = 100;
constexpr double kBytesOfValue = 12;

constexpr std::size_t kListValuesWeighed = 32;
// A count from a sketch is a little off, even for a column with no value twice.
constexpr double kDistinctShareOfUnique = 0.9;

bool leads_an_index(const Relation& relation, std::size_t column, bool primary) {
  return std::ranges::any_of(relation.indexes, [&](const JoinIndex& index) {
    return index.columns.front() == column && (index.primary || !primary);
  });
}

// As SQLite converts it for a comparison with that column.
Value with_affinity(const Value& value, const RelationColumn& column) {
  if (!column.numeric || value.view().kind() != ValueKind::kText) return value;
  const std::optional<double> number = parse_number<double>(value.view().as_string());
  return number ? Value::real(*number) : value;
}

// A comparison of a column with something that its own table has no part in.
struct Restriction {
  ColumnId column;
  Filter::Test test = Filter::Test::kAmong;
  std::optional<Filter> filter;  // if the values are known
  JoinProbe probe;

  bool can_probe() const {
    return test != Filter::Test::kNotEqual && test != Filter::Test::kNotNull;
  }
};

class GraphBuilder {
 public:
  GraphBuilder(const PreparedQuery& query, const JoinScope& scope)
      : query_(query), scope_(scope), tokens_(scope.tokens()), filters_(scope.relations().size()) {
    for (std::size_t i = 0; i < filters_.size(); ++i) {
      const Relation& relation = scope.relations()[i];
      const double width = kBytesOfValue * static_cast<double>(relation.columns.size());
      const std::optional<std::int64_t> bytes = relation.statistics->bytes;
      graph_.tables.push_back(
          {.name = scope.select().items[i].name(),
           .rows = relation.rows_scanned,
           .kept = 1,  // a share, until the filters are weighed
           .bytes = bytes ? static_cast<double>(*bytes) : relation.rows_scanned * width,
           .remote = relation.remote,
           .indexes = relation.indexes});
    }
    graph_.cache_bytes = static_cast<double>(join_cache_bytes(query.translation));
  }

  JoinGraph build() && {
    for (const TokenRange term : scope_.terms()) add_term(term);
    for (const SharedColumn& shared : scope_.shared())
      equal_.emplace_back(shared.left, shared.right);
    link_equal_columns();
    for (std::size_t i = 0; i < filters_.size(); ++i) weigh_filters(i);
    note_limit();
    return std::move(graph_);
  }

 private:
  const Relation& relation(ColumnId id) const { return scope_.relations()[id.table]; }

  double distinct(ColumnId id) const {
    const RelationColumn& column = scope_.column(id);
    if (column.distinct) return std::max(1.0, std::min(*column.distinct, relation(id).rows()));
    return stats::estimate_distinct(*relation(id).statistics, column.in_statistics);
  }

  void add_term(TokenRange term) {
    const std::vector<Comparison> comparisons = comparisons_of(tokens_, term);
    if (comparisons.empty()) keep_share(scope_.tables_in(term), add_alternatives(term));
    for (const Comparison& comparison : comparisons) add_comparison(comparison);
  }

  void keep_share(TableSet tables, double share) {
    if (std::has_single_bit(tables)) {
      graph_.tables[std::countr_zero(tables)].kept *= share;
    } else if (tables != 0) {
      graph_.links.push_back({tables, share});
    }
  }

  void add_comparison(const Comparison& comparison) {
    const std::vector<Restriction> sides = restrictions_of(comparison);
    if (sides.size() == 2 && comparison.test == Filter::Test::kAmong) {
      equal_.emplace_back(sides.front().column, sides.back().column);
      return;
    }
    TableSet tables = scope_.tables_in(comparison.left);
    for (const TokenRange value : comparison.right) tables |= scope_.tables_in(value);
    for (const Restriction& side : sides) {
      if (side.can_probe()) graph_.tables[side.column.table].probes.push_back(side.probe);
    }
    if (sides.empty()) return keep_share(tables, kShareOfUnknown);
    const Restriction& side = sides.front();
    if (side.probe.needs == 0 && side.probe.kind == JoinProbe::Kind::kEqual)
      fixed_.insert(side.column);
    if (!side.filter) return keep_share(tables, side.probe.share);
    filters_[side.column.table].push_back(*side.filter);
  }

  std::vector<Restriction> restrictions_of(const Comparison& comparison) {
    std::vector<Restriction> sides;
    for (const auto& turned : {std::optional(comparison), comparison.mirrored()}) {
      const std::optional<ColumnId> column = turned ? scope_.column_at(turned->left) : std::nullopt;
      if (!turned || !column) continue;
      TableSet needs = 0;
      for (const TokenRange value : turned->right) needs |= scope_.tables_in(value);
      if ((needs & only(column->table)) == 0) sides.push_back(restrict(*column, *turned, needs));
    }
    return sides;
  }

  Restriction restrict(ColumnId column, const Comparison& comparison, TableSet needs) {
    using enum Filter::Test;
    Restriction made{column,
                     comparison.test,
                     needs == 0 ? filter_of(column, comparison) : std::nullopt,
                     {column.column, JoinProbe::Kind::kRange, needs, kShareOfUnknown}};
    if (comparison.test == kNotEqual) made.probe.share = 1;
    if (made.filter) {
      made.probe.share = stats::estimate_rows(*relation(column).statistics, {&*made.filter, 1}) /
                         std::max(1.0, relation(column).rows());
    }
    if (comparison.test != kAmong) return made;
    made.probe.kind = comparison.is_list ? JoinProbe::Kind::kList : JoinProbe::Kind::kEqual;
    made.probe.values = static_cast<double>(comparison.right.size());
    const bool lists_a_query = comparison.is_list && comparison.right.size() == 1 && !made.filter;
    if (lists_a_query) made.probe.values = kValuesOfSubquery;
    made.probe.share = std::min(1.0, made.probe.values / distinct(column));
    return made;
  }

  std::optional<Filter> filter_of(ColumnId id, const Comparison& comparison) {
    const RelationColumn& column = scope_.column(id);
    if (comparison.right.size() > kListValuesWeighed) return std::nullopt;
    // A column without statistics needs a number of its own, or all such would count as one.
    Filter filter{std::min(column.in_statistics, SIZE_MAX - id.column), comparison.test};
    for (const TokenRange expression : comparison.right) {
      const std::optional<Value> value = constant_value(query_, tokens_, expression);
      if (!value) {
        const bool is_nested = scope_.select().query->parent != nullptr;
        if (is_nested && tokens_.is_column_name(expression)) graph_.runs = kRunsOfSubquery;
        return std::nullopt;
      }
      filter.values.push_back(with_affinity(*value, column));
    }
    return filter;
  }

  // For an OR, SQLite searches a table once for each branch, if every branch has an index.
  // Returns the share of rows that the term keeps.
  double add_alternatives(TokenRange term) {
    const std::vector<TokenRange> branches = tokens_.split(term, "OR");
    if (branches.size() < 2) return kShareOfUnknown;
    std::map<std::size_t, std::vector<JoinProbe>> searches;
    double share = 0;
    for (const TokenRange branch : branches) {
      std::map<std::size_t, JoinProbe> indexed;
      share += weigh_branch(branch, indexed);
      for (const auto& [table, probe] : indexed) searches[table].push_back(probe);
    }
    for (const auto& [table, probes] : searches) {
      if (probes.size() < branches.size()) continue;
      JoinProbe all{probes.front().column, JoinProbe::Kind::kList, 0, 0, 0};
      for (const JoinProbe& probe : probes) {
        all.needs |= probe.needs;
        all.share = std::min(1.0, all.share + probe.share);
        all.values += probe.values;
      }
      graph_.tables[table].probes.push_back(all);
    }
    return std::min(1.0, share);
  }

  double weigh_branch(TokenRange branch, std::map<std::size_t, JoinProbe>& indexed) {
    double share = kShareOfUnknown;
    for (const TokenRange term : conjuncts_of(tokens_, branch)) {
      for (const Comparison& comparison : comparisons_of(tokens_, term)) {
        for (const Restriction& side : restrictions_of(comparison)) {
          share = std::min(share, side.probe.share);
          if (side.can_probe() &&
              leads_an_index(relation(side.column), side.column.column, false)) {
            indexed.try_emplace(side.column.table, side.probe);
          }
        }
      }
    }
    return share;
  }

  // Each value of the side with fewer is taken to have a partner.
  double equal_share(ColumnId a, ColumnId b) const {
    const bool knows_a = scope_.column(a).distinct.has_value();
    if (knows_a != scope_.column(b).distinct.has_value()) return 1 / distinct(knows_a ? a : b);
    return 1 / std::max(distinct(a), distinct(b));
  }

  void probe_by(ColumnId column, ColumnId value) {
    // The text would be compared as a number, which its index cannot do.
    const bool is_text = !scope_.column(column).numeric && !scope_.column(column).origin.empty();
    if (is_text && scope_.column(value).numeric) return;
    graph_.tables[column.table].probes.push_back(
        {.column = column.column,
         .needs = only(value.table),
         .share = equal_share(column, value),
         .follows_key = leads_an_index(relation(value), value.column, true)});
  }

  // An equality that follows from the others removes no more rows.
  void link_equal_columns() {
    std::map<ColumnId, ColumnId> merged;
    const auto root = [&](ColumnId id) {
      while (merged.contains(id)) id = merged.at(id);
      return id;
    };
    std::map<TableSet, double> shares;
    for (const auto& [a, b] : equal_) {
      probe_by(a, b);
      probe_by(b, a);
      const bool follows = root(a) == root(b) || (fixed_.contains(a) && fixed_.contains(b));
      if (root(a) != root(b)) merged.emplace(root(a), root(b));
      const double own = follows ? 1 : equal_share(a, b);
      const auto [share, is_first] = shares.try_emplace(only(a.table) | only(b.table), own);
      // The columns of a compound key are far from independent.
      const double least = 1 / std::max(1.0, std::min(relation(a).rows(), relation(b).rows()));
      if (!is_first)
        share->second = std::min({share->second, own, std::max(share->second * own, least)});
    }
    for (const auto& [tables, share] : shares) graph_.links.push_back({tables, share});
  }

  void weigh_filters(std::size_t number) {
    JoinTable& table = graph_.tables[number];
    const Relation& relation = scope_.relations()[number];
    table.kept *= stats::estimate_rows(*relation.statistics, filters_[number]);
    table.keeps_one = relation.statistics->trusted() && relation.rows() <= 1;
    for (const JoinProbe& probe : table.probes) {
      if (probe.needs != 0 || probe.kind == JoinProbe::Kind::kRange) continue;
      // A key tells what statistics may not.
      table.kept = std::min(table.kept, relation.rows() * probe.share);
      const double values = relation.columns[probe.column].distinct.value_or(0);
      const bool is_unique = values > 0 && values >= kDistinctShareOfUnique * relation.rows();
      if (probe.values == 1 && is_unique) table.keeps_one = true;
    }
    table.kept = std::max(table.kept, 1.0);
  }

  void note_limit() {
    const SelectCore& select = scope_.select();
    const QueryBlock& block = *select.query;
    if (!select.streams() || block.selects.size() > 1) return;
    graph_.rows_wanted = limit_of(query_, tokens_, block);
    if (block.order_by.empty()) return;
    const auto first = scope_.column_at(
        {block.order_by.begin, tokens_.find(block.order_by, {",", "ASC", "DESC"})});
    for (JoinTable& table : graph_.tables) table.gives_order = false;
    if (first && leads_an_index(relation(*first), first->column, false)) {
      graph_.tables[first->table].gives_order = true;
    }
  }

  const PreparedQuery& query_;
  const JoinScope& scope_;
  const QueryTokens& tokens_;
  JoinGraph graph_;
  std::vector<std::vector<Filter>> filters_;  // by table
  std::vector<std::pair<ColumnId, ColumnId>> equal_;
  std::set<ColumnId> fixed_;  // equal to a constant
};

}  // namespace

JoinGraph graph_of(const PreparedQuery& query, const JoinScope& scope) {
  return GraphBuilder(query, scope).build();
}

std::optional<double> limit_of(const PreparedQuery& query, const QueryTokens& tokens,
                               const QueryBlock& block) {
  std::optional<double> rows;
  for (TokenRange rest = block.limit; !rest.empty();) {
    const std::size_t end = tokens.find(rest, {",", "OFFSET"});
    const std::optional<Value> value = constant_value(query, tokens, {rest.begin, end});
    const auto number = value ? parse_number<double>(to_display(value->view())) : std::nullopt;
    if (!number || *number < 0) return std::nullopt;
    rows = rows.value_or(0) + *number;
    rest.begin = end + 1;
  }
  return rows;
}

std::size_t join_cache_bytes(const Translation& query) {
  return kJoinCacheBytes / std::max<std::size_t>(1, query.databases.size());
}

}  // namespace millrace::sql
