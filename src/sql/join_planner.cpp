#include "sql/join_planner.h"

#include <sqlite3.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "sql/affinity.h"
#include "sql/index_prompt.h"
#include "sql/indexed_copy.h"
#include "sql/join_estimates.h"
#include "sql/join_graph.h"
#include "sql/join_rewriter.h"
#include "sql/sandbox.h"
#include "sql/sqlite_plan.h"

namespace millrace::sql {
namespace {

constexpr std::string_view kApplied;
constexpr std::string_view kPlanningError = "ERROR";

using JoinOrder = std::vector<std::size_t>;

struct Decision {
  std::string_view skipped;  // the reason
  JoinOrder order;           // empty if it is left to SQLite

  std::string text() const {
    return skipped.empty() ? "applied" : fmt::format("skipped ({})", skipped);
  }
};

JoinOrder written_order(const SelectCore& select) {
  JoinOrder order(select.items.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

JoinOrder order_of(const auto& steps) {
  JoinOrder order;
  for (const auto& step : steps) order.push_back(step.table);
  return order;
}

bool has_join(const SelectCore& select, FromItem::Join kind) {
  return std::ranges::find(select.items, kind, &FromItem::join) != select.items.end();
}

bool is_join(const SelectCore& select) { return select.items.size() > 1; }

// SQLite numbers a subquery's repeated names, and from the fifth on at random.
std::string without_random_number(const char* name) {
  const std::string_view text = name == nullptr ? "" : name;
  const std::size_t colon = text.rfind(':');
  const bool is_random = colon != std::string_view::npos && text.size() > colon + 2 &&
                         parse_number<std::uint32_t>(text.substr(colon + 1));
  return std::string(is_random ? text.substr(0, colon) : text);
}

using IndexedCopies = std::map<const FromItem*, IndexedCopy>;

// All that a client can see of a statement, other than its rows.
std::vector<std::string> signature_of(const sqlite::Statement& statement,
                                      const IndexedCopies& copies) {
  sqlite3_stmt* handle = statement.handle();
  std::vector<std::string> parts{std::to_string(sqlite3_bind_parameter_count(handle))};
  for (int i = 0; i < sqlite3_column_count(handle); ++i) {
    for (const auto part :
         {sqlite3_column_name, sqlite3_column_decltype, sqlite3_column_table_name}) {
      parts.push_back(without_random_number(part(handle, i)));
    }
    for (const auto& [item, copy] : copies) {
      if (parts.back() == copy.name) parts.back() = copy.original;
    }
  }
  return parts;
}

class JoinPlanner {
 public:
  explicit JoinPlanner(const PreparedQuery& query)
      : query_(query), sql_(query.translation.sql.text()), tokens_(query.translation.sql.text()) {}

  // Nothing if the query is to run as written.
  std::optional<sqlite::Statement> plan(const sqlite::Statement& written) {
    if (std::ranges::any_of(outline_.selects(), is_join)) equip_connection();
    for (const bool may_move : {true, false}) {
      try {
        return attempt(written, may_move);
      } catch (const std::exception&) {
        copies_.clear();
        // Reported as the reason of each join.
        for (auto& [select, decision] : decisions_) {
          decision = {decision.skipped.empty() ? kPlanningError : decision.skipped};
        }
      }
    }
    return std::nullopt;
  }

  Preparation preparation() const {
    Preparation all;
    for (const auto& [item, copy] : copies_) {
      all.required += copy.fill.required;
      all.indexes.insert(all.indexes.end(), copy.fill.indexes.begin(), copy.fill.indexes.end());
    }
    return all;
  }

  std::vector<std::string> explain(const VirtualTables& tables) {
    SqlitePlan plan(query_.connection, sql_);
    std::map<std::size_t, double> rows;  // by step
    std::vector<std::string> lines(2);
    const SelectCore& main = main_select();
    for (const SelectCore& select : outline_.selects()) {
      const std::vector<SqlitePlan::Loop> loops = plan.loops_of(select);
      const Decision& decision = decisions_[&select];
      const JoinOrder order = decision.order.empty() ? order_of(loops) : decision.order;
      const std::string names = join_each(order, ", ", [&](std::size_t table) {
        return select.items[table].name().empty() ? "(subquery)" : select.items[table].name();
      });
      if (&select == &main) {
        lines[0] = "join order: " + (names.empty() ? "none" : names);
        lines[1] = "reorder: " + decision.text();
      } else if (is_join(select)) {
        lines.push_back(fmt::format("other join: {}: {}", names, decision.text()));
      }
      note_rows(select, order, loops, rows);
    }
    for (std::size_t i = 0; i < plan.steps().size(); ++i) {
      std::vector<std::string> told = tables.explain(plan.steps()[i].text);
      if (rows.contains(i)) told.front() += fmt::format(" (~{:.0f} rows)", rows[i]);
      for (const std::string& line : told) {
        lines.push_back(std::string(2 * plan.steps()[i].depth, ' ') + line);
      }
    }
    return lines;
  }

 private:
  // Searches go back to the same pages, where a scan does not.
  void equip_connection() {
    const OwnStatements allowed(query_.connection);
    for (const Database& database : query_.translation.databases) {
      query_.connection.execute(fmt::format("PRAGMA {}.cache_size = -{}",
                                            quote(schema_name(database)),
                                            join_cache_bytes(query_.translation) >> 10U));
    }
    define_index_prompt(query_.connection);
    define_conversions(query_.connection);
  }

  std::optional<sqlite::Statement> attempt(const sqlite::Statement& written, bool may_move) {
    std::optional<SqlitePlan> own_plan;
    for (const SelectCore& select : outline_.selects()) {
      Decision& decision = decisions_[&select] = {reason_to_skip(select, may_move)};
      const JoinEstimate* estimate = is_join(select) ? estimates_.of(select) : nullptr;
      // A table function that is held ahead of its argument's table silently gives no rows.
      if (estimate == nullptr || estimate->scope.looks_ahead()) continue;
      if (decision.skipped.empty()) {
        decision.order = order_of(cheapest_path(estimate->graph).steps);
      } else if (!is_enabled() || is_hinted(select)) {
        decision.order = written_order(select);
      } else {
        if (!own_plan) own_plan.emplace(query_.connection, sql_);
        decision.order = order_against_scans(*estimate, *own_plan, may_move);
      }
    }
    make_copies();
    if (copies_.empty() &&
        std::ranges::all_of(decisions_, [](auto& each) { return each.second.order.empty(); })) {
      return std::nullopt;
    }
    std::string sql = rewritten();
    sqlite::Statement planned = query_.connection.prepare(sql);
    if (signature_of(planned, copies_) != signature_of(written, {})) {
      throw Error(Reason::kInternal, "the planned query has other columns.");
    }
    sql_ = std::move(sql);
    return planned;
  }

  // Keeps those that SQLite then searches.
  void make_copies() {
    const auto is_nested = [](const SelectCore& select) { return select.query->parent != nullptr; };
    std::optional<SqlitePlan> plan;
    if (std::ranges::any_of(outline_.selects(), is_nested)) plan.emplace(query_.connection, sql_);
    for (const SelectCore& select : outline_.selects()) {
      const auto loops = plan ? plan->loops_of(select) : std::vector<SqlitePlan::Loop>();
      const bool repeats =
          !loops.empty() && plan->is_correlated(loops.front()) && runs_often(select);
      const JoinOrder& order = decisions_[&select].order;
      const JoinEstimate* estimate = repeats || !order.empty() ? estimates_.of(select) : nullptr;
      if (estimate == nullptr) continue;
      if (repeats && plan->scans(loops.front()))
        copy(estimate->scope, order.empty() ? loops.front().table : order.front());
      for (const JoinStep& step : path_through(estimate->graph, order).steps) {
        if (step.rescans) copy(estimate->scope, step.table);
      }
    }
    if (copies_.empty()) return;
    try {
      const SqlitePlan tried(query_.connection, rewritten());
      std::erase_if(copies_,
                    [&](const auto& each) { return !tried.searches_index_of(each.second.name); });
    } catch (const Error&) {
      copies_.clear();
    }
  }

  void copy(const JoinScope& scope, std::size_t table) {
    if (needs_its_database(scope.select().items[table])) return;
    if (auto made = make_indexed_copy(query_.connection, scope, table, ++copies_made_))
      copies_[&scope.select().items[table]] = *std::move(made);
  }

  // Whether that is all that tells its columns from a namesake's.
  bool needs_its_database(const FromItem& item) const {
    const auto is_namesake = [&](const FromItem& other) {
      return equals_ignoring_case(other.name(), item.name()) &&
             !equals_ignoring_case(other.schema, item.schema);
    };
    return !tokens_.full_names_of(item.name()).empty() &&
           std::ranges::any_of(outline_.selects(), [&](const SelectCore& select) {
             return std::ranges::any_of(select.items, is_namesake);
           });
  }

  // For a correlated subquery: unless the SELECTs around it are known to have few rows.
  bool runs_often(const SelectCore& select) {
    return std::ranges::any_of(outline_.selects(), [&](const SelectCore& outer) {
      const QueryBlock* block = select.query->parent;
      while (block != nullptr && block != outer.query) block = block->parent;
      if (block == nullptr) return false;
      const JoinEstimate* estimate = estimates_.of(outer);
      return estimate == nullptr || !estimate->trusted() ||
             std::ranges::any_of(estimate->graph.tables,
                                 [](const JoinTable& table) { return table.kept > kFewRows; }) ||
             estimate->graph.joined_rows() > kFewRows;
    });
  }

  bool is_enabled() const {
    return query_.environment.variables.get("use_join_reorder").as_integer() != 0;
  }

  bool is_hinted(const SelectCore& select) const {
    const EditedText& sql = query_.translation.sql;
    Lexer words(sql.original().substr(sql.original_offset(tokens_[select.keyword].offset)));
    words.next();
    Token word = words.next();
    if (word.is("DISTINCT") || word.is("ALL")) word = words.next();
    return word.is("STRAIGHT_JOIN") || has_join(select, FromItem::Join::kCross);
  }

  std::string_view reason_to_skip(const SelectCore& select, bool may_move) {
    if (!is_enabled()) return "DISABLED";
    if (!is_join(select)) return "NO_JOINS";
    if (has_join(select, FromItem::Join::kOuter)) return "NON_INNER_JOIN";
    if (is_hinted(select)) return "HINTED_JOIN";
    const JoinEstimate* estimate = estimates_.of(select);
    if (estimate == nullptr) return kPlanningError;
    if (!estimate->trusted() || is_narrowed_outside(select)) return "UNKNOWN_ROW_COUNT";
    const ValueView most = query_.environment.variables.get("join_reorder_max_joins");
    if (std::ssize(select.items) - 1 > most.as_integer()) return "TOO_MANY_JOINS";
    return may_move && select.is_flat ? kApplied : kPlanningError;
  }

  // SQLite merges a plain subquery into its only user, whose conditions then apply to the
  // subquery's tables. An order that was chosen without them could be far off.
  bool is_narrowed_outside(const SelectCore& select) const {
    std::set<const SelectCore*> seen;  // WITH tables may use each other
    for (const SelectCore* inner = &select;
         inner->streams() && inner->query->limit.empty() && seen.insert(inner).second;) {
      std::vector<const SelectCore*> users;
      for (const SelectCore& user : outline_.selects()) {
        users.insert(users.end(), std::ranges::count(user.items, inner->query, &FromItem::query),
                     &user);
      }
      if (users.size() != 1) return false;
      inner = users.front();
      if (is_join(*inner) || !inner->where.empty() || !inner->query->limit.empty()) return true;
    }
    return false;
  }

  // Empty, unless SQLite by itself would scan a table for each outer row.
  static JoinOrder order_against_scans(const JoinEstimate& estimate, SqlitePlan& plan,
                                       bool may_move) {
    const SelectCore& select = estimate.scope.select();
    const std::vector<SqlitePlan::Loop> loops = plan.loops_of(select);
    const JoinPath path = path_through(estimate.graph, order_of(loops));
    for (std::size_t i = 0; i < loops.size(); ++i) {
      const JoinStep& step = path.steps[i];
      if (!step.hides_filters && !((step.needs_index || step.rescans) && plan.scans(loops[i])))
        continue;
      const bool can_move = may_move && select.is_flat && !has_join(select, FromItem::Join::kOuter);
      return can_move ? order_of(loops) : written_order(select);
    }
    return {};
  }

  std::string rewritten() {
    JoinRewriter rewriter(tokens_);
    for (const auto& [item, copy] : copies_) rewriter.drop_database_before(item->name());
    for (const SelectCore& select : outline_.selects()) {
      for (const FromItem& item : select.items) {
        if (copies_.contains(&item)) rewriter.substitute(item, copies_.at(&item));
      }
      const JoinOrder& order = decisions_[&select].order;
      if (order.empty()) {
        rewriter.leave(select);
      } else {
        const JoinEstimate& estimate = *estimates_.of(select);
        rewriter.follow(estimate.scope, path_through(estimate.graph, order).steps);
      }
    }
    return rewriter.text();
  }

  // The outermost join, and of several the first.
  const SelectCore& main_select() const {
    return *std::ranges::min_element(outline_.selects(), {}, [](const SelectCore& select) {
      return std::tuple(!is_join(select), select.query->depth, select.keyword);
    });
  }

  void note_rows(const SelectCore& select, const JoinOrder& order,
                 const std::vector<SqlitePlan::Loop>& loops, std::map<std::size_t, double>& rows) {
    const JoinEstimate* estimate = estimates_.of(select);
    if (estimate == nullptr) return;
    double before = 0;
    for (const JoinStep& step : path_through(estimate->graph, order).steps) {
      if (!estimate->scope.relations()[step.table].statistics->trusted()) return;
      const bool is_outer = select.items[step.table].join == FromItem::Join::kOuter;
      before = std::max(step.rows, is_outer ? before : 1);
      const auto loop = std::ranges::find(loops, step.table, &SqlitePlan::Loop::table);
      if (loop->step) rows[*loop->step] = before;
    }
  }

  const PreparedQuery& query_;
  std::string sql_;  // that is to run
  QueryTokens tokens_;
  QueryOutline outline_{tokens_};
  JoinEstimates estimates_{query_, tokens_};
  std::map<const SelectCore*, Decision> decisions_;
  IndexedCopies copies_;
  std::size_t copies_made_ = 0;
};

}  // namespace

Preparation plan_joins(const PreparedQuery& query, sqlite::Statement& statement) {
  try {
    JoinPlanner planner(query);
    std::optional<sqlite::Statement> planned = planner.plan(statement);
    Preparation preparation = planner.preparation();
    if (planned) statement = *std::move(planned);
    return preparation;
  } catch (const std::exception&) {
    return {};  // the query as written is right, if slower
  }
}

std::vector<std::string> explain_joins(const PreparedQuery& query, const sqlite::Statement& written,
                                       const VirtualTables& tables) {
  JoinPlanner planner(query);
  planner.plan(written);
  return planner.explain(tables);
}

}  // namespace millrace::sql
