#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "platform/sqlite.h"
#include "sql/query_outline.h"

namespace millrace::sql {

// SQLite's plan for a text, as EXPLAIN QUERY PLAN gives it.
class SqlitePlan {
 public:
  struct Step {
    std::int64_t parent = 0;
    std::size_t depth = 0;
    std::string text;
  };

  // How SQLite reads an item of a FROM clause.
  struct Loop {
    std::size_t table = 0;
    std::optional<std::size_t> step;  // none if it is not found in the plan
  };

  SqlitePlan(sqlite::Connection& connection, const std::string& sql);

  // Without those for kIndexPrompt.
  const std::vector<Step>& steps() const { return steps_; }
  bool scans(const Loop& loop) const;
  // Whether it lies in a subquery that runs for each row of another.
  bool is_correlated(const Loop& loop) const;
  bool searches_index_of(const std::string& table) const;
  // Outermost first. The plan tells only the tables' names, so SELECTs with the same ones are
  // matched in the order of the calls.
  std::vector<Loop> loops_of(const SelectCore& select);

 private:
  std::vector<Step> steps_;
  std::map<std::vector<std::vector<std::string>>, std::size_t> calls_;  // by the items' names
};

}  // namespace millrace::sql
