#include "platform/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <memory>

#include "core/error.h"
#include "core/text.h"

namespace millrace::log {
namespace {

spdlog::logger& logger() {
  // Never destroyed: a thread may still log while the process exits.
  static spdlog::logger* const instance = [] {
    auto* made =
        new spdlog::logger("millrace", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
    made->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %^%-7l%$ %v", spdlog::pattern_time_type::utc);
    return made;
  }();
  return *instance;
}

spdlog::level::level_enum to_spdlog(Level level) {
  switch (level) {
    case Level::kDebug: return spdlog::level::debug;
    case Level::kInfo: return spdlog::level::info;
    case Level::kWarning: return spdlog::level::warn;
    case Level::kError: return spdlog::level::err;
    case Level::kOff: break;
  }
  return spdlog::level::off;
}

}  // namespace

void set_level(Level level) { logger().set_level(to_spdlog(level)); }

Level level_named(std::string_view name) {
  const std::string word = to_lower(name);
  if (word == "debug") return Level::kDebug;
  if (word == "info") return Level::kInfo;
  if (word == "warning" || word == "warn") return Level::kWarning;
  if (word == "error") return Level::kError;
  if (word == "off") return Level::kOff;
  throw Error(Reason::kInvalid, "unknown log level '{}'. Use debug, info, warning, error or off.",
              name);
}

void write(Level level, fmt::string_view format, fmt::format_args args) {
  if (!logger().should_log(to_spdlog(level))) return;
  logger().log(to_spdlog(level), spdlog::string_view_t(fmt::vformat(format, args)));
}

}  // namespace millrace::log
