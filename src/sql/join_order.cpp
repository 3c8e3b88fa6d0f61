#include "sql/join_order.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>
#include <utility>

namespace millrace::sql {
namespace {

// Measured with SQLite 3.40 on files in the system's cache, in rows scanned.
constexpr double kSearchLevelCost = 0.3;  // each halving of a search in memory
constexpr double kInsertLevelCost = 0.6;
constexpr double kIndexedRowCost = 1.5;  // an entry, then its row
constexpr double kPageMissCost = 40;
constexpr double kFetchedRowCost = 8;
constexpr double kSpooledRowCost = 20;
constexpr double kSpoolSearchCost = 25;

constexpr double kPageBytes = 16384;
constexpr double kIndexEntryBytes = 32;
// SQLite gives an automatic index this cache, whatever the database has.
constexpr double kBuiltIndexCacheBytes = 2e6;
constexpr double kManyRows = std::numeric_limits<double>::infinity();
constexpr double kRowsMax = 1e200;
// Divided by the square of the tables, it is how many partial orders are pursued.
constexpr std::size_t kSearchEffort = 4096;

double levels(double rows) { return std::log2(rows + 2); }
double miss_share(double bytes, double cache) { return bytes > cache ? 1 - cache / bytes : 0; }
bool covers(TableSet all, TableSet part) { return (part & ~all) == 0; }

// How the usable conditions narrow a search of one index.
struct IndexUse {
  const JoinIndex* index = nullptr;
  std::size_t equal_columns = 0;
  double share = 1;
  double searches = 1;
  TableSet needs = 0;
  bool follows_key = false;

  bool is_unique() const { return index->unique && equal_columns == index->columns.size(); }
  // Whether each outer row gets the same long answer. A table with no rows has not been counted.
  bool repeats_much(const JoinTable& table) const {
    if (needs != 0) return false;
    return is_unique() ? searches > kFewRows : table.rows == 0 || table.rows * share > kFewRows;
  }
  // Without statistics SQLite goes by the first two. Beyond them, expect the worst.
  auto appeal() const { return std::tuple(is_unique(), equal_columns, share); }
};

const JoinProbe* best_probe(const JoinTable& table, std::size_t column, TableSet outer) {
  const JoinProbe* best = nullptr;
  for (const JoinProbe& probe : table.probes) {
    if (probe.column != column || !covers(outer, probe.needs)) continue;
    if (best == nullptr || std::tie(probe.kind, probe.share) < std::tie(best->kind, best->share)) {
      best = &probe;
    }
  }
  return best;
}

std::optional<IndexUse> use_of(const JoinTable& table, const JoinIndex& index, TableSet outer) {
  std::optional<IndexUse> use;
  for (const std::size_t column : index.columns) {
    const JoinProbe* probe = best_probe(table, column, outer);
    if (probe == nullptr) break;
    if (!use) use = IndexUse{.index = &index, .follows_key = probe->follows_key};
    use->share *= probe->share;
    use->searches *= probe->values;
    use->needs |= probe->needs;
    if (probe->kind == JoinProbe::Kind::kRange) break;
    ++use->equal_columns;
  }
  return use;
}

std::optional<IndexUse> chosen_index(const JoinTable& table, TableSet outer) {
  std::optional<IndexUse> best;
  for (const JoinIndex& index : table.indexes) {
    const std::optional<IndexUse> use = use_of(table, index, outer);
    if (use && (!best || use->appeal() > best->appeal())) best = use;
  }
  return best;
}

// The equalities that an index made for the query would serve.
struct Equalities {
  bool any = false;
  bool joins = false;
  double share = 1;
};

Equalities equalities_of(const JoinTable& table, TableSet outer) {
  Equalities found;
  for (const JoinProbe& probe : table.probes) {
    if (probe.kind != JoinProbe::Kind::kEqual || !covers(outer, probe.needs)) continue;
    found.any = true;
    if (probe.needs == 0) continue;
    found.joins = true;
    found.share *= probe.share;
  }
  return found;
}

// The first loops of an order.
class PartialPath {
 public:
  explicit PartialPath(const JoinGraph& graph)
      : graph_(&graph), rows_(graph.runs), rows_bound_(graph.runs > 1 ? kManyRows : 1) {}

  TableSet tables() const { return tables_; }
  const std::vector<JoinStep>& steps() const { return steps_; }
  JoinCost cost() const {
    return {std::round(cost_.rows), std::round(cost_.cpu), std::round(cost_.io)};
  }

  // A table that no condition ties to the outer ones would be read whole for each of their rows.
  TableSet next_tables() const {
    TableSet linked = 0;
    for (const JoinLink& link : graph_->links) {
      const TableSet missing = link.tables & ~tables_;
      if ((missing & (missing - 1)) == 0) linked |= missing;
    }
    return linked == 0 || has_one_row_ ? ~tables_ : linked;
  }

  PartialPath then(std::size_t number) const {
    PartialPath next = *this;
    next.add(number);
    return next;
  }

  void add(std::size_t number) {
    const JoinTable& table = graph_->tables[number];
    if (tables_ == 0 && table.gives_order && graph_->rows_wanted) {
      part_run_ = std::min(1.0, *graph_->rows_wanted / std::max(1.0, graph_->joined_rows()));
    }
    JoinStep step{number};
    read(table, step);
    tables_ |= only(number);
    rows_ = std::min(rows_ * table.kept, kRowsMax);
    for (const JoinLink& link : graph_->links) {
      if ((link.tables & only(number)) == 0 || !covers(tables_, link.tables)) continue;
      rows_ *= link.share;
      cost_.cpu += outer_rows();
    }
    has_one_row_ = (has_one_row_ && table.keeps_one) || rows_bound_ <= 1;
    step.rows = rows_ / graph_->runs;
    steps_.push_back(step);
  }

 private:
  double outer_rows() const { return std::max(1.0, rows_ * part_run_); }
  // How often the loop runs; LIMIT can end the outermost part of the way through.
  double loops() const { return tables_ == 0 ? rows_ * part_run_ : outer_rows(); }

  // Follows SQLite's choice of method, and notes where SQLite must be helped to it.
  void read(const JoinTable& table, JoinStep& step) {
    const double bound = std::exchange(rows_bound_, kManyRows);
    const Equalities equalities = equalities_of(table, tables_);
    if (tables_ == 0) in_key_order_ = only(step.table);
    if (table.remote) return fetch(table, equalities, bound);
    const bool would_build = tables_ != 0 && equalities.any && bound > kFewRows;
    const std::optional<IndexUse> use = chosen_index(table, tables_);
    step.hides_filters = use && would_build && equalities.joins && use->repeats_much(table);
    if (use && !step.hides_filters && (use->equal_columns > 0 || !would_build)) {
      search(table, step.table, *use);
      if (use->is_unique()) rows_bound_ = bound * use->searches;
    } else if (would_build) {
      build_index(table, equalities);
      step.needs_index = equalities.joins;
    } else {
      step.rescans = tables_ != 0 && bound > kFewRows;
      charge(loops() * table.rows, loops() * table.bytes);
    }
  }

  void charge(double rows, double bytes) {
    cost_.rows += rows;
    cost_.io += bytes;
  }

  // How many searches are for another value than the one before.
  double new_values(TableSet needs) const {
    double values = graph_->runs;
    for (const JoinStep& step : steps_) {
      if ((needs & only(step.table)) != 0) values = step.rows * graph_->runs * part_run_;
    }
    return std::min(loops(), std::max(1.0, values));
  }

  void search(const JoinTable& table, std::size_t number, const IndexUse& use) {
    const JoinIndex& index = *use.index;
    const double found = use.is_unique() ? use.searches : std::max(1.0, table.rows * use.share);
    const double pages = table.bytes / kPageBytes;
    const double pages_found = index.primary ? std::max(use.searches, pages * use.share) : found;
    double reads = new_values(use.needs) * (pages_found + (index.holds_rows ? 0 : use.searches));
    const bool is_in_order = index.primary && use.follows_key && covers(in_key_order_, use.needs);
    if (is_in_order) in_key_order_ |= only(number);
    // Each page is read once, and beyond that as often as the cache has lost it.
    const double again = is_in_order ? 0 : miss_share(table.bytes, graph_->cache_bytes);
    reads = std::max(std::min(reads, pages), reads * again);
    const double seek = is_in_order && index.holds_rows ? 0 : levels(table.rows) * kSearchLevelCost;
    const double row_cost = index.holds_rows ? 1 : kIndexedRowCost;
    charge(new_values(use.needs) * use.searches * seek + loops() * found * row_cost +
               reads * kPageMissCost,
           reads * kPageBytes);
  }

  void build_index(const JoinTable& table, const Equalities& equalities) {
    const double misses = miss_share(table.kept * kIndexEntryBytes, kBuiltIndexCacheBytes);
    const double insert = levels(table.kept) * kInsertLevelCost + misses * kPageMissCost;
    const double seek = levels(table.kept) * kSearchLevelCost + misses * kPageMissCost;
    charge(table.rows + table.kept * insert + loops() * (seek + table.kept * equalities.share),
           table.bytes);
  }

  // The source applies the filters. A loop that runs again reads a spool.
  void fetch(const JoinTable& table, const Equalities& equalities, double bound) {
    const double row_bytes = table.bytes / std::max(1.0, table.rows);
    const double found = table.kept * equalities.share;
    if (bound <= 1) return charge(loops() * found * kFetchedRowCost, found * row_bytes);
    charge(table.kept * (kFetchedRowCost + kSpooledRowCost) +
               loops() * (kSpoolSearchCost + found * kFetchedRowCost),
           table.kept * row_bytes);
  }

  const JoinGraph* graph_;
  TableSet tables_ = 0;
  TableSet in_key_order_ = 0;
  std::vector<JoinStep> steps_;
  JoinCost cost_;
  double rows_;
  double rows_bound_;  // by unique keys, so whatever the statistics say
  double part_run_ = 1;
  bool has_one_row_ = true;
};

bool is_preferred(const JoinGraph& graph, const PartialPath& a, const PartialPath& b) {
  if (a.cost() != b.cost()) return a.cost() < b.cost();
  return std::ranges::lexicographical_compare(a.steps(), b.steps(), [&](auto& x, auto& y) {
    return std::tie(graph.tables[x.table].name, x.table) <
           std::tie(graph.tables[y.table].name, y.table);
  });
}

// The cheapest ways to add one table to any of `paths`, the best first.
std::vector<PartialPath> longer_paths(const JoinGraph& graph,
                                      const std::vector<PartialPath>& paths) {
  const auto preferred = [&](auto& a, auto& b) { return is_preferred(graph, a, b); };
  const std::size_t count = graph.tables.size();
  std::map<TableSet, PartialPath> best;
  for (const PartialPath& path : paths) {
    const TableSet allowed = path.next_tables();
    for (std::size_t table = 0; table < count; ++table) {
      if ((allowed & only(table)) == 0) continue;
      PartialPath next = path.then(table);
      const auto [held, is_new] = best.try_emplace(next.tables(), next);
      if (!is_new && preferred(next, held->second)) held->second = std::move(next);
    }
  }
  std::vector<PartialPath> longer;
  longer.reserve(best.size());
  for (auto& [tables, path] : best) longer.push_back(std::move(path));
  std::ranges::sort(longer, preferred);
  const std::size_t width = std::max<std::size_t>(1, kSearchEffort / (count * count));
  while (longer.size() > width) longer.pop_back();
  return longer;
}

}  // namespace

double JoinGraph::joined_rows() const {
  double logarithm = 0;
  for (const JoinTable& table : tables) logarithm += std::log(table.kept);
  for (const JoinLink& link : links) logarithm += std::log(link.share);
  return std::min(std::exp(logarithm), kRowsMax);
}

JoinPath path_through(const JoinGraph& graph, std::span<const std::size_t> order) {
  PartialPath path(graph);
  for (const std::size_t table : order) path.add(table);
  return {path.steps(), path.cost()};
}

JoinPath cheapest_path(const JoinGraph& graph) {
  PartialPath best(graph);
  // The first table sets the order of the rows, and with it the price of every later search.
  for (std::size_t first = 0; first < graph.tables.size(); ++first) {
    std::vector paths{PartialPath(graph).then(first)};
    while (paths.front().steps().size() < graph.tables.size()) paths = longer_paths(graph, paths);
    if (first == 0 || is_preferred(graph, paths.front(), best)) best = paths.front();
  }
  return {best.steps(), best.cost()};
}

}  // namespace millrace::sql
