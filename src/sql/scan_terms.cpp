#include "sql/scan_terms.h"

#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <memory>

#include "core/text.h"
#include "platform/sqlite_types.h"
#include "sql/sqlite_values.h"
#include "sql/syntax/lexer.h"

namespace millrace::sql {
namespace {

constexpr std::size_t kListValuesMax = 1000;

struct Operator {
  int code;
  Filter::Test test;
  std::string_view text;
};

constexpr auto kOperators = std::to_array<Operator>({
    {SQLITE_INDEX_CONSTRAINT_EQ, Filter::Test::kAmong, "= ?"},
    {SQLITE_INDEX_CONSTRAINT_IS, Filter::Test::kAmong, "IS ?"},
    {SQLITE_INDEX_CONSTRAINT_NE, Filter::Test::kNotEqual, "<> ?"},
    {SQLITE_INDEX_CONSTRAINT_LT, Filter::Test::kLess, "< ?"},
    {SQLITE_INDEX_CONSTRAINT_LE, Filter::Test::kAtMost, "<= ?"},
    {SQLITE_INDEX_CONSTRAINT_GT, Filter::Test::kGreater, "> ?"},
    {SQLITE_INDEX_CONSTRAINT_GE, Filter::Test::kAtLeast, ">= ?"},
    {SQLITE_INDEX_CONSTRAINT_ISNULL, Filter::Test::kNull, "IS NULL"},
    {SQLITE_INDEX_CONSTRAINT_ISNOTNULL, Filter::Test::kNotNull, "IS NOT NULL"},
});

sqlite::Affinity affinity_of(const ColumnType& type) {
  return sqlite::affinity_of(sqlite::declared_type(type));
}

bool is_numeric(const ColumnType& type) {
  const sqlite::Affinity affinity = affinity_of(type);
  return affinity == sqlite::Affinity::kNumeric || affinity == sqlite::Affinity::kReal;
}

// Compared with a numeric column, text that spells a number is that number.
void add_value(Operand& operand, const Column& column, sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_NULL) return;
  if (type != SQLITE_TEXT || !is_numeric(column.type)) {
    operand.values.emplace_back(argument_value(value));
    return;
  }
  const std::unique_ptr<sqlite3_value, decltype(&sqlite3_value_free)> copy(sqlite3_value_dup(value),
                                                                           sqlite3_value_free);
  if (!copy) throw std::bad_alloc();
  sqlite3_value_numeric_type(copy.get());
  operand.values.emplace_back(argument_value(copy.get()));
}

}  // namespace

ListHazards find_list_hazards(std::string_view query) {
  struct Group {
    bool may_be_row = false;  // rather than a function's arguments
    bool has_comma = false;
  };
  constexpr auto kConditionWords =
      std::to_array<std::string_view>({"WHERE", "ON", "HAVING", "AND", "OR"});
  ListHazards hazards;
  std::vector<Group> open(1);
  const std::vector<Token> tokens = tokenize(query);
  for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
    const Token& before = tokens[i - 1];
    if (tokens[i].is("COLLATE")) {
      hazards.collation = true;
    } else if (tokens[i].is("(")) {
      const auto precedes = [&](std::string_view word) { return before.is(word); };
      open.push_back({!before.is_name() || std::ranges::any_of(kConditionWords, precedes)});
    } else if (tokens[i].is(",")) {
      open.back().has_comma = true;
    } else if (tokens[i].is(")") && open.size() > 1) {
      hazards.row_values |=
          open.back().may_be_row && open.back().has_comma && tokens[i + 1].is("IN");
      open.pop_back();
    }
  }
  return hazards;
}

std::vector<Term> claim_terms(sqlite3_index_info& info, const std::vector<Column>& columns,
                              ListHazards hazards) {
  std::vector<Term> terms;
  for (int i = 0; i < info.nConstraint; ++i) {
    const auto& constraint = info.aConstraint[i];
    const auto* known = std::ranges::find(kOperators, constraint.op, &Operator::code);
    if (constraint.usable == 0 || constraint.iColumn < 0 || known == kOperators.end()) continue;
    const bool is_list = sqlite3_vtab_in(&info, i, -1) != 0;
    if (is_list && hazards.collation) continue;
    if (is_list) sqlite3_vtab_in(&info, i, 1);
    Term term{static_cast<std::size_t>(constraint.iColumn), known->test, is_list,
              constraint.op == SQLITE_INDEX_CONSTRAINT_IS, sqlite3_vtab_collation(&info, i)};
    sqlite3_value* value = nullptr;
    if (!term.takes_operand()) {
      term.literal = Operand();
    } else if (!is_list && sqlite3_vtab_rhs_value(&info, i, &value) == SQLITE_OK) {
      term.literal = read_operand(term, columns[term.column], value);
    }
    const bool may_be_in_row =
        constraint.op == SQLITE_INDEX_CONSTRAINT_EQ && !is_list && !term.literal;
    if (hazards.row_values && may_be_in_row && !is_numeric(columns[term.column].type)) {
      continue;
    }
    terms.push_back(std::move(term));
    info.aConstraintUsage[i].argvIndex = static_cast<int>(terms.size());
  }
  return terms;
}

Operand read_operand(const Term& term, const Column& column, sqlite3_value* argument) {
  Operand operand;
  if (!term.is_list) {
    if (term.takes_operand()) add_value(operand, column, argument);
    return operand;
  }
  sqlite3_value* value = nullptr;
  int result = sqlite3_vtab_in_first(argument, &value);
  for (; result == SQLITE_OK && operand.values.size() < kListValuesMax;
       result = sqlite3_vtab_in_next(argument, &value)) {
    add_value(operand, column, value);
  }
  return result == SQLITE_DONE ? operand : Operand{.too_long = true};
}

bool matches_nothing(const Term& term, const Operand& operand) {
  return term.takes_operand() && !term.matches_null && !operand.too_long && operand.values.empty();
}

// SQLite does not say whether an operand comes from a numeric column. If it does, it is our text
// that is converted: '05' then equals 5, and '9' is less than any word.
std::optional<Filter> filter_for(const Term& term, const Column& column, const Operand& operand) {
  if (!term.takes_operand()) return Filter{term.column, term.test};
  if (operand.values.empty()) {
    if (term.matches_null) return Filter{term.column, Filter::Test::kNull};
    return std::nullopt;
  }
  const bool is_text = affinity_of(column.type) == sqlite::Affinity::kText;
  for (const Value& value : operand.values) {
    const ValueView view = value.view();
    if (is_text && !view.is_string()) return std::nullopt;
    if (view.kind() == ValueKind::kText && !equals_ignoring_case(term.collation, "BINARY")) {
      return std::nullopt;
    }
  }
  const TypeKind kind = column.type.kind;
  const bool may_spell_numbers = kind == TypeKind::kText || kind == TypeKind::kJson;
  if (may_spell_numbers && term.is_upper_bound() && !term.literal) return std::nullopt;
  return Filter{term.column, term.test, operand.values};
}

std::string term_text(const Term& term, const Column& column) {
  if (term.is_list) return column.name + " IN (...)";
  return column.name + ' ' +
         std::string(std::ranges::find(kOperators, term.test, &Operator::test)->text);
}

}  // namespace millrace::sql
