#pragma once

#include <optional>
#include <string>

#include "connectors/postgres/connection.h"
#include "core/job_options.h"

namespace millrace::postgres {

// Where a job's log comes from.
struct LogSettings {
  std::string slot;
  std::string publication;
  bool owns_slot = true;
  bool owns_publication = true;
  StartMode start = StartMode::kInitial;
  Lsn start_lsn = 0;  // for kPosition

  static LogSettings of(const JobSpec& job, Findings& findings);
  static LogSettings of(const JobSpec& job);
};

}  // namespace millrace::postgres
