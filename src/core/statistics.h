#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/value.h"

namespace millrace {

// How far a row count can be trusted.
enum class Confidence : std::uint8_t {
  kUnknown,
  kLow,        // physical rows, which overcount
  kEstimated,  // the table is being written, or its source guessed
  kExact,      // counted, and at rest since
};

std::string_view to_string(Confidence confidence);

// What is not known is left empty. Bounds are in stored form and order, as a Filter's values are.
struct ColumnStatistics {
  std::string name;
  std::optional<double> null_share;
  std::optional<double> distinct;  // NULL is not counted
  std::optional<Value> min;
  std::optional<Value> max;
};

// The bounds of the time column in one chunk or data file.
struct TimeSpan {
  std::string min;        // ISO text
  std::string max;        // included
  std::int64_t rows = 0;  // those with a time
};

struct TableStatistics {
  Confidence confidence = Confidence::kUnknown;
  std::int64_t rows = 0;
  std::optional<std::int64_t> bytes;
  std::vector<ColumnStatistics> columns;   // in the table's order; may be empty
  std::optional<std::size_t> time_column;  // indexes `columns`
  std::vector<TimeSpan> time_spans;        // in no order, and they may overlap

  // Whether a plan may rest on `rows`.
  bool trusted() const { return confidence >= Confidence::kEstimated; }
  // Ignores letter case, unless that leaves a choice.
  std::optional<std::size_t> find_column(std::string_view name) const;
};

using StatisticsPtr = std::shared_ptr<const TableStatistics>;

// For a table of which nothing is known.
StatisticsPtr unknown_statistics();

// The statistics of the embedded tables. Safe to share between threads.
class EmbeddedStatistics {
 public:
  virtual ~EmbeddedStatistics() = default;
  // Never null. Ignores letter case, reads no table, and waits for no job.
  virtual StatisticsPtr find(std::string_view database, std::string_view table) const noexcept = 0;
};

}  // namespace millrace
