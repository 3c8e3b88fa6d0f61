#pragma once

#include <memory>
#include <string>

#include "support/machine.h"
#include "support/process.h"
#include "support/source_server.h"

namespace millrace::harness {

// A warehouse in a local folder, for jobs to write to. The tests see its namespace `d` through
// pyiceberg, which tests/lake/outsider.py runs.
class IcebergReplica {
 public:
  IcebergReplica();

  // For CREATE CATALOG.
  Properties catalog_properties() const;
  // Takes SQLite's SQL. Each statement sees the tables as they are now, and its writes are
  // committed as another engine's.
  std::unique_ptr<SqlClient> connect() const;
  // The names of the tables.
  std::string footprint() const;
  void empty();

 private:
  ScratchFolder folder_;
  ReservedPort port_;
  ChildProcess outsider_;
};

}  // namespace millrace::harness
