#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "support/comparison.h"
#include "support/sql_client.h"

namespace millrace::harness {

using Properties = std::map<std::string, std::string>;

constexpr const char* kSourceDatabase = "shop";
// An ordinary account with no more rights than a job needs.
constexpr const char* kSourceUser = "app";
constexpr const char* kSourcePassword = "s3cret-Pw";

struct SourceTable {
  std::vector<SourceColumn> columns;
  Rows rows;
};

// A throw-away database server on loopback, running from construction on.
class SourceServer {
 public:
  virtual ~SourceServer() = default;

  // The word after FROM in CREATE JOB.
  virtual std::string family() const = 0;
  // What a job needs to log in as kSourceUser.
  virtual Properties login() const = 0;

  // As an account that may write the database.
  virtual std::unique_ptr<SqlClient> connect() = 0;
  virtual std::unique_ptr<SqlClient> connect_as_admin() = 0;

  virtual void start() = 0;
  virtual void stop() = 0;
  virtual void crash() = 0;
  // Drops every connection that the service has.
  virtual void cut_connections() = 0;

  // The tables that a job follows by default.
  virtual std::vector<std::string> table_names() = 0;
  // `name` is `table` or `schema.table`, without quotes.
  virtual SourceTable read_table(const std::string& name) = 0;
  // The objects that jobs may create here, such as slots.
  virtual std::string footprint() = 0;
};

}  // namespace millrace::harness
