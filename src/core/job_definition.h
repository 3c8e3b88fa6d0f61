#pragma once

#include <map>
#include <string>

namespace millrace {

using Properties = std::map<std::string, std::string, std::less<>>;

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
  bool operator==(const JobDefinition&) const = default;
};

// The same, with every password masked, those inside URLs too.
Properties without_secrets(Properties properties);
JobDefinition without_secrets(JobDefinition definition);

}  // namespace millrace
