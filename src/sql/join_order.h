#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

// What an order of nested loops costs, and which is cheapest. It knows neither SQL nor files.
namespace millrace::sql {

// A bit for each table. SQLite joins no more than fit.
using TableSet = std::uint64_t;
inline TableSet only(std::size_t table) { return TableSet{1} << table; }

// So many scans are still quicker than building an index, and so many rows than searching one.
inline constexpr double kFewRows = 16;

struct JoinIndex {
  std::vector<std::size_t> columns;
  bool unique = false;
  bool primary = false;     // the rows lie in its order
  bool holds_rows = false;  // it is the table itself
};

// A condition by which a table's rows can be looked up, once other tables have theirs.
struct JoinProbe {
  enum class Kind : std::uint8_t { kEqual, kList, kRange };

  std::size_t column = 0;
  Kind kind = Kind::kEqual;
  TableSet needs = 0;
  double share = 1;          // of the rows, that one look-up finds
  double values = 1;         // in the list
  bool follows_key = false;  // its value is the start of the primary key of `needs`
};

struct JoinTable {
  std::string name;
  double rows = 0;
  double kept = 0;  // by the conditions on it alone
  double bytes = 0;
  bool remote = false;
  bool keeps_one = false;   // they name a value that no two rows share
  bool gives_order = true;  // as the outer loop, it leaves nothing to sort
  std::vector<JoinIndex> indexes;
  std::vector<JoinProbe> probes;
};

// A condition on several tables, and the share of their combinations that it keeps.
struct JoinLink {
  TableSet tables = 0;
  double share = 1;
};

struct JoinGraph {
  std::vector<JoinTable> tables;
  std::vector<JoinLink> links;
  double runs = 1;  // more for a subquery that depends on an outer row
  std::optional<double> rows_wanted;
  double cache_bytes = 0;

  double joined_rows() const;
};

// Compared member by member. Each is a whole number, so that rounding decides no tie.
struct JoinCost {
  double rows = 0;  // read; other work counts as the rows that a scan reads in the same time
  double cpu = 0;   // conditions tested
  double io = 0;    // bytes read from files and sources
  auto operator<=>(const JoinCost&) const = default;
};

struct JoinStep {
  std::size_t table = 0;
  double rows = 0;  // that the join has after it
  // Unless the query builds one, the table is scanned for each outer row.
  bool needs_index = false;
  // SQLite would rather search an index for the table's own filters, again for each outer row.
  bool hides_filters = false;
  // SQLite would scan the table for each of many outer rows, and build no index.
  bool rescans = false;
};

struct JoinPath {
  std::vector<JoinStep> steps;
  JoinCost cost;
};

JoinPath path_through(const JoinGraph& graph, std::span<const std::size_t> order);

// Equal costs are decided by the tables' names, so the written order plays no part. Up to eight
// tables, every subset is tried from every first table; beyond, the cheapest so far.
JoinPath cheapest_path(const JoinGraph& graph);

}  // namespace millrace::sql
