#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace millrace {

using Properties = std::map<std::string, std::string, std::less<>>;

// DO INSERT INTO table (columns) SELECT select_list FROM cdc_stream(...) alias WHERE where.
// The expressions are in SQLite's dialect.
struct StreamInsert {
  std::string table;
  std::vector<std::string> columns;
  std::vector<std::string> select_list;
  std::string alias;
  std::string where;
  bool operator==(const StreamInsert&) const = default;
};

// A job as CREATE JOB states it.
struct JobDefinition {
  std::string name;
  std::string definer;
  std::string comment;
  Properties properties;
  std::string source_kind;  // in lower case, such as "postgres"
  Properties source;
  std::string target_catalog;  // empty for the embedded store
  std::string target_database;
  Properties target;
  std::optional<StreamInsert> stream;  // `source` then has the arguments of cdc_stream
  // The kind of system behind `target_catalog`, such as "postgres". It is looked up at CREATE.
  std::string target_kind;
  bool operator==(const JobDefinition&) const = default;
};

// A catalog as CREATE CATALOG states it.
struct CatalogDefinition {
  std::string name;
  Properties properties;
  bool operator==(const CatalogDefinition&) const = default;
};

// The same, with every password, key and token masked, those inside URLs too.
Properties without_secrets(Properties properties);
JobDefinition without_secrets(JobDefinition definition);

}  // namespace millrace
