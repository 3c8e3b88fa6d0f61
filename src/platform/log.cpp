#include "platform/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <memory>

#include "core/error.h"
#include "core/text.h"

namespace millrace::log {
namespace {

constexpr const char* kTextPattern = "%Y-%m-%dT%H:%M:%S.%eZ %^%-7l%$ %v";
constexpr const char* kJsonPattern = R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l"%v})";

Format current_format = Format::kText;

std::string json_members(Subject subject, std::string_view message) {
  std::string members;
  for (const auto& [name, value] :
       {std::pair("job", subject.job), {"reason", subject.reason}, {"message", message}}) {
    if (value.empty()) continue;
    members += fmt::format(R"(,"{}":)", name);
    append_json_string(members, to_valid_utf8(value));
  }
  return members;
}

spdlog::logger& logger() {
  // Never destroyed: a thread may still log while the process exits.
  static spdlog::logger* const instance = [] {
    auto* made =
        new spdlog::logger("millrace", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
    made->set_pattern(kTextPattern, spdlog::pattern_time_type::utc);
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

void set_format(Format format) {
  current_format = format;
  logger().set_pattern(format == Format::kJson ? kJsonPattern : kTextPattern,
                       spdlog::pattern_time_type::utc);
}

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

void write(Level level, Subject subject, fmt::string_view format, fmt::format_args args) {
  if (!logger().should_log(to_spdlog(level))) return;
  std::string text = fmt::vformat(format, args);
  if (!subject.job.empty()) text = fmt::format("job {} {}", subject.job, text);
  text = current_format == Format::kJson ? json_members(subject, text) : on_one_line(text);
  logger().log(to_spdlog(level), spdlog::string_view_t(text));
}

}  // namespace millrace::log
