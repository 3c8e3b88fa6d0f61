#include "stats/estimates.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <vector>

#include "stats/value_order.h"

namespace millrace::stats {
namespace {

// Where nothing better is known.
constexpr double kGuessedDistinct = 200;
constexpr double kGuessedNullShare = 0.01;
constexpr double kGuessedShareOfBound = 1.0 / 3;

struct End {
  ValueView value;
  bool included = false;
};

bool lists(const std::vector<ValueView>& sorted, ValueView value) {
  return std::ranges::binary_search(sorted, value, comes_before);
}

void sort_and_deduplicate(std::vector<ValueView>& values) {
  std::ranges::sort(values, comes_before);
  const auto repeats =
      std::ranges::unique(values, [](ValueView a, ValueView b) { return compare(a, b) == 0; });
  values.erase(repeats.begin(), repeats.end());
}

// All the filters on one column, as one.
struct Condition {
  bool takes_null = true;
  bool takes_values = true;
  std::optional<End> low;
  std::optional<End> high;
  std::optional<std::vector<ValueView>> among;  // sorted, as `except` is
  std::vector<ValueView> except;

  void add(const Filter& filter) {
    using enum Filter::Test;
    (filter.test == kNull ? takes_values : takes_null) = false;
    switch (filter.test) {
      case kAmong: return keep_only(filter.values);
      case kNotEqual:
        except.push_back(filter.values.at(0).view());
        return sort_and_deduplicate(except);
      case kLess:
      case kAtMost: return tighten(high, {filter.values.at(0).view(), filter.test == kAtMost}, -1);
      case kGreater:
      case kAtLeast: return tighten(low, {filter.values.at(0).view(), filter.test == kAtLeast}, 1);
      case kNull:
      case kNotNull: return;
    }
  }

  bool in_range(ValueView value) const { return passes(low, value, 1) && passes(high, value, -1); }
  // The order of the range's ends; negative unless it has both.
  int compare_ends() const { return low && high ? compare(low->value, high->value) : -1; }

 private:
  // `inward` is the sign of a step from that end into the range.
  static bool passes(const std::optional<End>& end, ValueView value, int inward) {
    if (!end) return true;
    const int order = compare(value, end->value) * inward;
    return order > 0 || (order == 0 && end->included);
  }
  static void tighten(std::optional<End>& end, End other, int inward) {
    if (passes(end, other.value, inward)) end = other;
  }
  void keep_only(const std::vector<Value>& values) {
    std::vector<ValueView> kept;
    for (const Value& value : values) {
      if (!among || lists(*among, value.view())) kept.push_back(value.view());
    }
    sort_and_deduplicate(kept);
    among = std::move(kept);
  }
};

// The share in the condition's range of values that lie evenly from `min` to `max`.
double interpolate(const Condition& condition, ValueView min, ValueView max) {
  if (condition.in_range(min) && condition.in_range(max)) return 1;
  if (compare(min, max) == 0) return 0;
  const Scale scale(min, max);
  const double from =
      condition.low ? scale.below(condition.low->value, !condition.low->included) : 0;
  const double to =
      condition.high ? scale.below(condition.high->value, condition.high->included) : 1;
  return std::max(to - from, 0.0);
}

// Of the rows that have a value, those in the condition's range.
double range_share(const TableStatistics& table, std::size_t column, const Condition& condition) {
  if (!condition.low && !condition.high) return 1;
  if (column == table.time_column) {
    double within = 0;
    double all = 0;
    for (const TimeSpan& span : table.time_spans) {
      const auto rows = static_cast<double>(span.rows);
      within += rows * interpolate(condition, ValueView::text(span.min), ValueView::text(span.max));
      all += rows;
    }
    if (all > 0) return within / all;
  }
  if (column < table.columns.size()) {
    const ColumnStatistics& known = table.columns[column];
    if (known.min && known.max) return interpolate(condition, known.min->view(), known.max->view());
  }
  return (condition.low ? kGuessedShareOfBound : 1) * (condition.high ? kGuessedShareOfBound : 1);
}

// Of the rows that have a value, those that meet the condition.
double value_share(const TableStatistics& table, std::size_t column, const Condition& condition) {
  const double one_value = 1 / estimate_distinct(table, column);
  const auto allowed = [&](ValueView value) {
    return condition.in_range(value) && !lists(condition.except, value);
  };
  if (condition.among) {
    const auto values = static_cast<double>(std::ranges::count_if(*condition.among, allowed));
    return std::min(values * one_value, 1.0);
  }
  if (condition.compare_ends() >= 0) return allowed(condition.low->value) ? one_value : 0;
  const auto holes = static_cast<double>(std::ranges::count_if(
      condition.except, [&](ValueView value) { return condition.in_range(value); }));
  return std::max(range_share(table, column, condition) - holes * one_value, 0.0);
}

double share_of(const TableStatistics& table, std::size_t column, const Condition& condition) {
  const std::optional<double> nulls =
      column < table.columns.size() ? table.columns[column].null_share : std::nullopt;
  if (condition.takes_null) return nulls.value_or(kGuessedNullShare);
  if (!condition.takes_values) return 0;
  return (1 - nulls.value_or(0)) * value_share(table, column, condition);
}

}  // namespace

double estimate_rows(const TableStatistics& table, std::span<const Filter> filters) {
  if (table.rows <= 0) return 0;
  std::map<std::size_t, Condition> conditions;
  for (const Filter& filter : filters) conditions[filter.column].add(filter);
  auto rows = static_cast<double>(table.rows);
  for (const auto& [column, condition] : conditions) rows *= share_of(table, column, condition);
  return std::max(rows, 1.0);
}

double estimate_distinct(const TableStatistics& table, std::size_t column) {
  const std::optional<double> known =
      column < table.columns.size() ? table.columns[column].distinct : std::nullopt;
  return std::max(std::min(known.value_or(kGuessedDistinct), static_cast<double>(table.rows)), 1.0);
}

}  // namespace millrace::stats
