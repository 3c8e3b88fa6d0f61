#pragma once

#include <filesystem>
#include <string>

#include "sql/session.h"

namespace millrace::monitor {

struct ServiceFacts {
  std::string version;
  std::filesystem::path data_folder;
  UnixMillis started = 0;
};

// In Prometheus's text format.
std::string metrics_text(sql::Session& session, const ServiceFacts& service);

}  // namespace millrace::monitor
