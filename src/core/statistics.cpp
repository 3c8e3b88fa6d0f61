#include "core/statistics.h"

#include "core/text.h"

namespace millrace {

std::string_view to_string(Confidence confidence) {
  switch (confidence) {
    case Confidence::kLow: return "LOW";
    case Confidence::kEstimated: return "ESTIMATED";
    case Confidence::kExact: return "EXACT";
    case Confidence::kUnknown: break;
  }
  return "UNKNOWN";
}

std::optional<std::size_t> TableStatistics::find_column(std::string_view name) const {
  std::optional<std::size_t> found;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (columns[index].name == name) return index;
    if (!found && equals_ignoring_case(columns[index].name, name)) found = index;
  }
  return found;
}

StatisticsPtr unknown_statistics() {
  static const StatisticsPtr unknown = std::make_shared<const TableStatistics>();
  return unknown;
}

}  // namespace millrace
