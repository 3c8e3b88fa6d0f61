#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "connectors/iceberg/destination/row_codec.h"
#include "connectors/iceberg/destination/staging.h"

namespace millrace::iceberg::destination {

// Keys that count up, in rows of one file that follow each other.
struct Run {
  std::string prefix;
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::int64_t file = 0;
  std::int64_t position = 0;  // of the first

  std::int64_t size() const { return last - first + 1; }
};

// Extends the last run, or starts another.
void add_to_runs(std::vector<Run>& runs, const RowKey& key, std::int64_t position);

// Says in which file, and where, each live row of a sheet is. It holds nothing that the table does
// not, and so can be made again from it.
class KeyIndex {
 public:
  KeyIndex(Turn& turn, std::int64_t sheet) : turn_(turn), sheet_(sheet) {}

  // The last run within these numbers, cut to them.
  std::optional<Run> find(const std::string& prefix, std::int64_t first, std::int64_t last);
  // Its keys must not be there.
  void add(const Run& run);
  // The same as `find`, but takes it out.
  std::optional<Run> take(const std::string& prefix, std::int64_t first, std::int64_t last);

  // These rows are to be deleted by the next publication. Their keys are kept until then, in case
  // another engine moves them first.
  void doom(const Run& run);
  void mark_dead(std::int64_t file, std::int64_t first_position, std::int64_t last_position);
  // Whether each row of the file is live.
  std::vector<bool> liveness(std::int64_t file, std::int64_t rows);

 private:
  std::optional<Run> find_whole(const std::string& prefix, std::int64_t first, std::int64_t last);

  Turn& turn_;
  std::int64_t sheet_;
};

}  // namespace millrace::iceberg::destination
