#pragma once

#include <memory>
#include <string>

#include "support/postgres_server.h"

namespace millrace::harness {

// A table of the source and its copy, in forms that can be compared. The copy has no columns if it
// does not exist.
struct TableAndCopy {
  SourceTable table;
  SourceTable copy;
};

// A second PostgreSQL, for jobs to write to. Their account owns its database, and may do no more.
class PostgresReplica {
 public:
  PostgresReplica();

  PostgresServer& server() { return server_; }
  // For CREATE CATALOG.
  Properties catalog_properties() const;
  // Every schema and relation that was not there from the start.
  std::string footprint();
  TableAndCopy read(SourceServer& source, const std::string& name, const std::string& copy_name);

 private:
  PostgresServer server_;
};

}  // namespace millrace::harness
