#include "connectors/iceberg/destination/row_search.h"

#include <algorithm>

#include "connectors/lake/cell.h"
#include "core/text.h"

namespace millrace::iceberg::destination {
namespace {

std::optional<lake::Cell> cell_of(const Field& field, ValueView value) {
  lake::Cell cell;
  return lake::to_cell(field, value, cell) ? std::optional(cell) : std::nullopt;
}

// A listed value that the table could not hold is in no row.
RowTest list_test(const Bound& bound, const Field& field, std::size_t column) {
  std::vector<std::string> listed;
  for (const Value& value : bound.among) {
    if (std::string identity; lake::append_identity(identity, field, value.view()))
      listed.push_back(std::move(identity));
  }
  return [listed, &field, column](RowView row) {
    std::string identity;
    return lake::append_identity(identity, field, row[column]) &&
           std::ranges::count(listed, identity) != 0;
  };
}

std::optional<RowTest> range_test(const Bound& bound, const Field& field, std::size_t column) {
  const auto from = bound.from ? cell_of(field, bound.from->view()) : std::nullopt;
  const auto to = bound.to ? cell_of(field, bound.to->view()) : std::nullopt;
  if (from.has_value() != bound.from.has_value() || to.has_value() != bound.to.has_value())
    return std::nullopt;
  return [from, to, &field, &bound, column](RowView row) {
    const std::optional<lake::Cell> cell = cell_of(field, row[column]);
    if (!cell) return bound.takes_null;
    // NaN is above every number.
    return (!from || !cell->comes_before(*from)) && (!to || cell->comes_before(*to));
  };
}

std::string_view without_trailing_spaces(std::string_view text) {
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

}  // namespace

std::optional<RowTest> test_for(const std::vector<Bound>& bounds, const Sheet& sheet,
                                const TableSchema& source) {
  std::vector<RowTest> tests;
  for (const Bound& bound : bounds) {
    const std::optional<std::size_t> column = source.find_column(bound.column);
    if (!column) return std::nullopt;
    const Field& field = sheet.schema.fields.at(*column);
    // As text, values are in another order, and one may have several spellings.
    const Column& own = source.columns[*column];
    if (field.is_nested() || (field.kind == Field::Kind::kString &&
                              own.own_type.value_or(own.type).kind != TypeKind::kText))
      return std::nullopt;
    std::optional<RowTest> test =
        bound.among.empty() ? range_test(bound, field, *column) : list_test(bound, field, *column);
    if (!test) return std::nullopt;
    tests.push_back(*std::move(test));
  }
  if (tests.empty()) return std::nullopt;
  return [tests](RowView row) {
    return std::ranges::all_of(tests, [&](const RowTest& test) { return test(row); });
  };
}

bool matches(RowView row, RowView pattern, const Sheet& sheet) {
  for (std::size_t column = 0; column < row.width(); ++column) {
    const Field& field = sheet.schema.fields[column];
    const ValueView wanted = pattern[column];
    const ValueView value = row[column];
    if (wanted.is_absent() || wanted == value) continue;
    std::string ours;
    std::string theirs;
    const bool is_same = field.kind == Field::Kind::kString
                             ? wanted.kind() == value.kind() &&
                                   equals_ignoring_case(without_trailing_spaces(wanted.as_string()),
                                                        without_trailing_spaces(value.as_string()))
                             : lake::append_identity(ours, field, value) &&
                                   lake::append_identity(theirs, field, wanted) && ours == theirs;
    if (!is_same) return false;
  }
  return true;
}

}  // namespace millrace::iceberg::destination
