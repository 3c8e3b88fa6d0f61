#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/destination.h"
#include "core/job_options.h"
#include "core/patience.h"
#include "core/table_provider.h"

namespace millrace {

// What the service gives a destination in a catalog.
struct JobSurroundings {
  // For this job alone. It need not exist yet, and `release` removes it.
  std::filesystem::path folder;
  // For a destination whose tables' rows are cached with their metadata.
  std::function<void(const TableName&)> table_changed = [](const TableName&) {};
};

// An outside system, named once for reading and for writing. Making one does no I/O, and it keeps
// no metadata: `metadata/` caches what it returns.
//
// Threads may share it. A call that has a `Patience` throws kTimeout or kCanceled once that ends.
class Catalog {
 public:
  virtual ~Catalog() = default;

  // Both in alphabetical order. `tables` throws kNotFound if there is no such database.
  virtual std::vector<std::string> databases(const Patience& patience) = 0;
  virtual std::vector<std::string> tables(const std::string& database,
                                          const Patience& patience) = 0;
  // Throws kNotFound if there is none. What it returns may outlive the catalog.
  virtual std::shared_ptr<const TableProvider> load_table(const TableName& name,
                                                          const Patience& patience) = 0;

  // What a job that writes here has as its `target_kind`; empty if no job can.
  virtual std::string_view destination_kind() const = 0;
  virtual std::unique_ptr<Destination> make_destination(const JobSpec& job,
                                                        const JobSurroundings& surroundings) = 0;
};

}  // namespace millrace
