#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "connectors/lake/field.h"
#include "core/statistics.h"
#include "core/table_provider.h"

// What a table records of each data file, and what can be told from that without opening it.
namespace millrace::lake {

struct ColumnFacts {
  int id = 0;
  std::optional<std::int64_t> values;  // with the NULLs
  std::optional<std::int64_t> nulls;
  std::optional<std::int64_t> nans;
  std::optional<std::string> lower;  // serialized; neither need be a value that occurs
  std::optional<std::string> upper;
};

struct FileFacts {
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
  std::vector<ColumnFacts> columns;

  const ColumnFacts* find(int id) const;
  // Adds it if need be.
  ColumnFacts& column(int id);
};

bool can_prune_by(const Field& field);
// False only if no row can pass them all. They count columns as `fields` has them.
bool may_match(const FileFacts& file, const Fields& fields, const std::vector<Filter>& filters);

// Adds files up to a table's statistics.
class FactsTally {
 public:
  explicit FactsTally(Fields fields);

  void add(const FileFacts& file);
  StatisticsPtr finish(Confidence confidence, std::int64_t deleted_rows) &&;

 private:
  struct Known {
    std::optional<std::int64_t> nulls = 0;
    bool has_bounds = true;
  };

  void add_bounds(std::size_t column, const FileFacts& file, const ColumnFacts* facts);

  Fields fields_;
  std::vector<Known> known_;
  TableStatistics table_;
};

}  // namespace millrace::lake
