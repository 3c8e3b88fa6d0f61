#include "connectors/lake/file_facts.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "connectors/lake/cell.h"
#include "core/time_column.h"
#include "platform/sqlite_types.h"

namespace millrace::lake {
namespace {

constexpr std::size_t kTimeSpansMax = 4096;

bool is_real(const Field& field) {
  return field.kind == Field::Kind::kFloat || field.kind == Field::Kind::kDouble;
}

bool is_dated(const Field& field) {
  return field.kind == Field::Kind::kDate || field.kind == Field::Kind::kTimestamp ||
         field.kind == Field::Kind::kTimestampTz;
}

// In stored form. Nothing for a year whose text does not sort with the others'.
std::optional<Value> stored_bound(const Field& field, const std::optional<std::string>& bytes) {
  const std::optional<Cell> cell = bytes ? deserialized(field, *bytes) : std::nullopt;
  if (!cell || std::isnan(cell->real)) return std::nullopt;
  CellPrinter printer;
  const ValueView value = printer.print(field, *cell);
  if (is_dated(field) && (value.as_string().find('-') != 4 || value.as_string().ends_with("BC")))
    return std::nullopt;
  return Value(field.kind == Field::Kind::kDecimal ? sqlite::stored_decimal(value.as_string())
                                                   : value);
}

using Bounds = std::pair<std::optional<Value>, std::optional<Value>>;

Bounds bounds_of(const Field& field, const ColumnFacts* facts) {
  if (facts == nullptr || !can_prune_by(field)) return {};
  Bounds bounds(stored_bound(field, facts->lower), stored_bound(field, facts->upper));
  if (is_dated(field) && !(bounds.first && bounds.second)) return {};
  // NaN is stored as text, which is above every number.
  if (is_real(field) && facts->nans != 0) bounds.second.reset();
  return bounds;
}

// False too if the two are not of a kind.
bool is_below(ValueView a, ValueView b, bool or_equal = false) {
  if (a.is_string() || b.is_string()) {
    return a.kind() == b.kind() &&
           (or_equal ? a.as_string() <= b.as_string() : a.as_string() < b.as_string());
  }
  static_assert(std::numeric_limits<long double>::digits >= 64);
  const auto exact = [](ValueView value) {
    return value.kind() == ValueKind::kReal ? static_cast<long double>(value.as_real())
                                            : static_cast<long double>(value.as_integer());
  };
  return or_equal ? exact(a) <= exact(b) : exact(a) < exact(b);
}

bool rules_out(const Filter& filter, const Field& field, const FileFacts& file) {
  using enum Filter::Test;
  const ColumnFacts* facts = file.find(field.id);
  if (facts == nullptr || field.is_nested()) return false;
  if (filter.test == kNull) return facts->nulls == 0;
  if (facts->nulls == file.rows) return true;
  const Bounds bounds = bounds_of(field, facts);
  const auto all_above = [&](const Value& value, bool or_equal) {
    return bounds.first && is_below(value.view(), bounds.first->view(), or_equal);
  };
  const auto all_below = [&](const Value& value, bool or_equal) {
    return bounds.second && is_below(bounds.second->view(), value.view(), or_equal);
  };
  switch (filter.test) {
    case kAmong:
      return std::ranges::all_of(filter.values, [&](const Value& value) {
        return all_above(value, false) || all_below(value, false);
      });
    case kLess:
    case kAtMost: return all_above(filter.values.at(0), filter.test == kLess);
    case kGreater:
    case kAtLeast: return all_below(filter.values.at(0), filter.test == kGreater);
    default: return false;
  }
}

}  // namespace

const ColumnFacts* FileFacts::find(int id) const {
  const auto found = std::ranges::find(columns, id, &ColumnFacts::id);
  return found == columns.end() ? nullptr : &*found;
}

ColumnFacts& FileFacts::column(int id) {
  const auto found = std::ranges::find(columns, id, &ColumnFacts::id);
  return found == columns.end() ? columns.emplace_back(ColumnFacts{id}) : *found;
}

// Writers disagree on the order of UUIDs, and a long decimal may be stored as text.
bool can_prune_by(const Field& field) {
  if (field.kind == Field::Kind::kDecimal)
    return field.precision <= std::numeric_limits<double>::digits10;
  return !field.is_nested() && !field.has_nanoseconds() && field.kind != Field::Kind::kUuid &&
         field.kind != Field::Kind::kOther;
}

bool may_match(const FileFacts& file, const Fields& fields, const std::vector<Filter>& filters) {
  return std::ranges::none_of(filters, [&](const Filter& filter) {
    return rules_out(filter, fields.at(filter.column), file);
  });
}

FactsTally::FactsTally(Fields fields)
    : fields_(std::move(fields)), known_(fields_.size()), table_{.bytes = 0} {
  std::vector<Column> columns;
  for (const Field& field : fields_) {
    columns.push_back(column_of(field));
    table_.columns.push_back({field.name});
  }
  table_.time_column = choose_time_column(columns);
}

void FactsTally::add(const FileFacts& file) {
  table_.rows += file.rows;
  table_.bytes = table_.bytes.value_or(0) + file.bytes;
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    const ColumnFacts* facts = file.find(fields_[i].id);
    std::optional<std::int64_t>& nulls = known_[i].nulls;
    nulls = nulls && facts != nullptr && facts->nulls ? std::optional(*nulls + *facts->nulls)
                                                      : std::nullopt;
    if (facts == nullptr || facts->nulls != file.rows) add_bounds(i, file, facts);
  }
}

void FactsTally::add_bounds(std::size_t column, const FileFacts& file, const ColumnFacts* facts) {
  const auto [lower, upper] = bounds_of(fields_[column], facts);
  if (!lower || !upper) {
    known_[column].has_bounds = false;
    return;
  }
  ColumnStatistics& whole = table_.columns[column];
  if (!whole.min || is_below(lower->view(), whole.min->view())) whole.min = lower;
  if (!whole.max || is_below(whole.max->view(), upper->view())) whole.max = upper;
  if (column != table_.time_column) return;
  const TimeSpan span{to_display(lower->view()), to_display(upper->view()),
                      file.rows - facts->nulls.value_or(0)};
  if (table_.time_spans.size() < kTimeSpansMax) return table_.time_spans.push_back(span);
  TimeSpan& last = table_.time_spans.back();
  last = {std::min(last.min, span.min), std::max(last.max, span.max), last.rows + span.rows};
}

StatisticsPtr FactsTally::finish(Confidence confidence, std::int64_t deleted_rows) && {
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    ColumnStatistics& column = table_.columns[i];
    if (const auto nulls = known_[i].nulls; nulls && table_.rows > 0)
      column.null_share = static_cast<double>(*nulls) / static_cast<double>(table_.rows);
    if (known_[i].has_bounds) continue;
    column.min = column.max = std::nullopt;
    if (i == table_.time_column) table_.time_spans.clear();
  }
  table_.confidence = confidence;
  table_.rows = std::max<std::int64_t>(table_.rows - deleted_rows, 0);
  return std::make_shared<const TableStatistics>(std::move(table_));
}

}  // namespace millrace::lake
