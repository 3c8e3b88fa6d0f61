#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/table_provider.h"

struct sqlite3_index_info;
struct sqlite3_value;

// From SQLite's constraints on a virtual table to filters.
namespace millrace::sql {

// What a term compares its column with, in one run of a loop.
struct Operand {
  std::vector<Value> values;  // without NULLs
  bool too_long = false;      // a list, whose values were not read
  bool operator==(const Operand&) const = default;
};

// One condition on one column.
struct Term {
  std::size_t column = 0;
  Filter::Test test = Filter::Test::kAmong;
  bool is_list = false;       // IN
  bool matches_null = false;  // IS
  std::string collation;
  std::optional<Operand> literal;  // if the statement spells it out

  bool takes_operand() const {
    return test != Filter::Test::kNull && test != Filter::Test::kNotNull;
  }
  bool is_upper_bound() const {
    return test == Filter::Test::kLess || test == Filter::Test::kAtMost;
  }
  bool is_lower_bound() const {
    return test == Filter::Test::kGreater || test == Filter::Test::kAtLeast;
  }
};

// What a query holds that makes SQLite misreport an IN to a virtual table, or misjudge it after.
struct ListHazards {
  bool collation = false;   // `a IN (SELECT b COLLATE NOCASE ...)` is reported as binary
  bool row_values = false;  // `(a, b) IN (...)` is reported as `=`, and loses its affinity
};

ListHazards find_list_hazards(std::string_view query);

// Takes the constraints that can become filters, and asks SQLite for their operands in the same
// order. SQLite still tests them all itself.
std::vector<Term> claim_terms(sqlite3_index_info& info, const std::vector<Column>& columns,
                              ListHazards hazards);

Operand read_operand(const Term& term, const Column& column, sqlite3_value* argument);

// Whether no row can pass, as when the operand is NULL.
bool matches_nothing(const Term& term, const Operand& operand);

// A filter that passes every row that the term does, if there is one.
std::optional<Filter> filter_for(const Term& term, const Column& column, const Operand& operand);

// Such as `id > ?`.
std::string term_text(const Term& term, const Column& column);

}  // namespace millrace::sql
