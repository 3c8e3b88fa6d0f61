#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/job_definition.h"

namespace millrace::sync {

// The source's database follows it. That tells apart the jobs that write to one schema.
inline constexpr std::string_view kJobNameStart = "sync_";

// The command line of `millrace sync`.
struct Options {
  std::string source_url;
  std::string target;
  std::string tables;
  std::string target_schema;
  std::vector<std::string> settings;  // KEY=VALUE
  std::string data_dir;
  bool once = false;
  bool resync = false;
  bool drop = false;
  bool force = false;
};

// The job that a command line stands for, and where its state is kept between runs.
struct Plan {
  JobDefinition job;  // its comment names the target, with no secret
  std::optional<CatalogDefinition> catalog;
  std::filesystem::path file;  // absolute; empty if the target is the catalog
  std::filesystem::path folder;
};

// Throws kInvalid for what is wrong with the command line itself. Changes nothing.
Plan make_plan(const Options& options);

bool aims_at_postgres(const Options& options);

// The command that removes what the job keeps on the source. It has no password, and needs none.
std::string drop_command(const Options& options);

}  // namespace millrace::sync
