#include "sql/sqlite_plan.h"

#include <algorithm>
#include <set>

#include "core/text.h"
#include "sql/index_prompt.h"

namespace millrace::sql {
namespace {

constexpr std::string_view kUnnamedSubquery = "(subquery-";

// A subquery that SQLite merges into its user appears under the names of its own tables.
void add_loop_names(const FromItem& item, std::set<const QueryBlock*>& seen,
                    std::vector<std::string>& names) {
  if (item.name().empty()) {
    names.emplace_back(kUnnamedSubquery);
  } else {
    const bool is_qualified = item.alias.empty() && !item.schema.empty();
    names.push_back(to_lower((is_qualified ? item.schema + '.' : "") + item.name()) + ' ');
    if (is_qualified) names.push_back(to_lower(item.name()) + ' ');  // as an IndexedCopy is called
  }
  if (item.query == nullptr || !seen.insert(item.query).second) return;
  for (const SelectCore* select : item.query->selects) {
    if (!select->streams()) continue;
    for (const FromItem& inner : select->items) add_loop_names(inner, seen, names);
  }
}

bool is_loop_over(const SqlitePlan::Step& step, const std::vector<std::string>& names) {
  if (!step.text.starts_with("SCAN ") && !step.text.starts_with("SEARCH ")) return false;
  const std::string rest = to_lower(step.text.substr(step.text.find(' ') + 1)) + ' ';
  return std::ranges::any_of(names,
                             [&](const std::string& name) { return rest.starts_with(name); });
}

}  // namespace

SqlitePlan::SqlitePlan(sqlite::Connection& connection, const std::string& sql) {
  std::map<std::int64_t, std::size_t> depths;  // of the children of each step
  const std::vector<std::string> prompt{std::string(kIndexPrompt) + ' '};
  for (sqlite::Statement rows = connection.prepare("EXPLAIN QUERY PLAN " + sql); rows.step();) {
    const Step step{rows.integer(1), depths[rows.integer(1)], rows.text(3)};
    depths[rows.integer(0)] = step.depth + 1;
    if (!is_loop_over(step, prompt)) steps_.push_back(step);
  }
}

bool SqlitePlan::scans(const Loop& loop) const {
  return loop.step && steps_[*loop.step].text.starts_with("SCAN ");
}

bool SqlitePlan::is_correlated(const Loop& loop) const {
  if (!loop.step) return false;
  std::size_t depth = steps_[*loop.step].depth;
  for (std::size_t at = *loop.step; at-- > 0;) {
    if (steps_[at].depth >= depth) continue;
    if (steps_[at].text.starts_with("CORRELATED ")) return true;
    depth = steps_[at].depth;
  }
  return false;
}

bool SqlitePlan::searches_index_of(const std::string& table) const {
  return std::ranges::any_of(steps_, [&](const Step& step) {
    return step.text.starts_with("SEARCH ") &&
           step.text.find("INDEX " + table + '_') != std::string::npos;
  });
}

std::vector<SqlitePlan::Loop> SqlitePlan::loops_of(const SelectCore& select) {
  std::vector<std::vector<std::string>> names(select.items.size());
  for (std::size_t table = 0; table < names.size(); ++table) {
    std::set<const QueryBlock*> seen;
    add_loop_names(select.items[table], seen, names[table]);
  }
  const auto has = [](const std::vector<Loop>& loops, std::size_t table) {
    return std::ranges::find(loops, table, &Loop::table) != loops.end();
  };
  std::map<std::int64_t, std::vector<Loop>> by_parent;
  std::size_t most = 0;
  for (std::size_t step = 0; step < steps_.size(); ++step) {
    std::vector<Loop>& loops = by_parent[steps_[step].parent];
    for (std::size_t table = 0; table < names.size(); ++table) {
      if (has(loops, table) || !is_loop_over(steps_[step], names[table])) continue;
      loops.push_back({table, step});
      break;
    }
    most = std::max(most, loops.size());
  }
  std::erase_if(by_parent, [&](const auto& each) { return each.second.size() < most; });
  std::vector<Loop> loops;
  if (!by_parent.empty()) {
    const auto turn = static_cast<std::ptrdiff_t>(calls_[names]++ % by_parent.size());
    loops = std::next(by_parent.begin(), turn)->second;
  }
  for (std::size_t table = 0; table < names.size(); ++table) {
    if (!has(loops, table)) loops.push_back({table});
  }
  return loops;
}

}  // namespace millrace::sql
