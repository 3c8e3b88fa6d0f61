#pragma once

#include <optional>
#include <string>

#include "sql/session.h"

// The status tables as JSON, with their own column names.
namespace millrace::monitor {

// Which of a job's tables to list. Those that need attention come first.
struct TableChoice {
  std::string match;  // a part of the name, in any letter case
  std::optional<std::int64_t> limit;
};

std::string jobs_json(sql::Session& session);
// With its tables and tasks. Nothing if there is no such job.
std::optional<std::string> job_json(sql::Session& session, const std::string& name,
                                    const TableChoice& choice);
std::string caches_json(sql::Session& session);

}  // namespace millrace::monitor
