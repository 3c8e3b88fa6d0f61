#include "sql/join_estimates.h"

#include <algorithm>
#include <cmath>
#include <exception>
#include <limits>
#include <utility>

#include "core/error.h"
#include "platform/clock.h"
#include "sql/impatience.h"
#include "sql/join_graph.h"

namespace millrace::sql {
namespace {

constexpr double kSubqueryRowsMax = 1e18;

double groups_of(const JoinScope& scope, double rows) {
  double groups = 1;
  for (const TokenRange term : scope.tokens().split(scope.select().group_by, ",")) {
    const std::optional<ColumnId> column = scope.column_at(term);
    groups *= column ? scope.column(*column).distinct.value_or(rows) : rows;
  }
  return std::min(groups, rows);
}

}  // namespace

bool JoinEstimate::trusted() const {
  return std::ranges::all_of(scope.relations(),
                             [](const Relation& each) { return each.statistics->trusted(); });
}

const JoinEstimate* JoinEstimates::of(const SelectCore& select) {
  const auto [place, is_new] = known_.try_emplace(&select);
  std::optional<JoinEstimate>& estimate = place->second;
  if (!is_new) return estimate ? &*estimate : nullptr;
  // SQLite has not looked at a WITH table that nothing uses.
  if (select.items.size() > std::numeric_limits<TableSet>::digits) return nullptr;
  try {
    std::vector<Relation> relations;
    relations.reserve(select.items.size());
    for (const FromItem& item : select.items) relations.push_back(describe(select, item));
    JoinScope scope(tokens_, select, std::move(relations));
    JoinGraph graph = graph_of(query_, scope);
    return &estimate.emplace(JoinEstimate{std::move(scope), std::move(graph)});
  } catch (const std::exception&) {
    return nullptr;
  }
}

Relation JoinEstimates::describe(const SelectCore& select, const FromItem& item) {
  if (has_run_out(query_.patience)) throw Error(Reason::kTimeout, "planning ran out of time.");
  if (item.query == nullptr) return describe_table(query_, item);
  const QueryBlock& block = *item.query;
  TableStatistics size{.confidence = Confidence::kEstimated};
  double rows = 0;
  for (const SelectCore* part : block.selects) {
    const std::optional<double> more = rows_of(*part);
    if (!more) size.confidence = Confidence::kUnknown;
    rows += more.value_or(0);
  }
  rows = std::min(rows, limit_of(query_, tokens_, block).value_or(rows));
  size.rows = std::llround(std::min(rows, kSubqueryRowsMax));
  Relation relation = describe_subquery(query_, tokens_, select, item, std::move(size));

  const SelectCore& first = *block.selects.at(0);
  if (block.selects.size() == 1 && block.limit.empty() && first.streams() &&
      first.items.size() == 1) {
    if (const JoinEstimate* inner = of(first))
      inherit_access(relation, inner->scope.relations().front());
  }
  return relation;
}

std::optional<double> JoinEstimates::rows_of(const SelectCore& select) {
  if (tokens_[select.keyword].is("VALUES")) return static_cast<double>(select.results.size());
  if (select.aggregates && select.group_by.empty()) return 1;
  const JoinEstimate* estimate = of(select);
  if (estimate == nullptr || !estimate->trusted()) return std::nullopt;
  double rows = std::max(1.0, estimate->graph.joined_rows());
  if (std::ranges::count(select.items, FromItem::Join::kOuter, &FromItem::join) != 0) {
    rows = std::max(rows, estimate->graph.tables.front().kept);
  }
  return select.aggregates ? groups_of(estimate->scope, rows) : rows;
}

}  // namespace millrace::sql
