#pragma once

#include <cstdint>

#include "core/job_options.h"
#include "core/position.h"

namespace millrace::mysql_source {

// The ids that a job may take. The source tells its replicas apart by them.
struct ServerIds {
  std::uint32_t first = 1;
  std::uint32_t last = 1;
  std::uint32_t preferred = 1;
};

// How a job reads the binlog.
struct LogSettings {
  ServerIds server_ids;
  StartMode start = StartMode::kInitial;
  LogPosition position;  // for kPosition: a file and an offset, or GTIDs

  static LogSettings of(const JobSpec& job, Findings& findings);
  static LogSettings of(const JobSpec& job);
};

}  // namespace millrace::mysql_source
