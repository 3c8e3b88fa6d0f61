#pragma once

#include <cstdint>

#include "core/job_options.h"
#include "core/position.h"

namespace millrace::mysql_source {

// How a job reads the binlog.
struct LogSettings {
  std::uint32_t server_id = 0;  // by which the source tells its replicas apart
  StartMode start = StartMode::kInitial;
  LogPosition position;  // for kPosition: a file and an offset, or GTIDs

  static LogSettings of(const JobSpec& job, Findings& findings);
  static LogSettings of(const JobSpec& job);
};

}  // namespace millrace::mysql_source
