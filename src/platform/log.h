#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string_view>
#include <utility>

// The service's log, on standard error. Only log.cpp includes spdlog, which is slow to compile.
namespace millrace::log {

enum class Level : std::uint8_t { kDebug, kInfo, kWarning, kError, kOff };

enum class Format : std::uint8_t { kText, kJson };

// What a line is about. JSON has a member for each part that is not empty.
struct Subject {
  std::string_view job;
  std::string_view reason;  // as in ErrorMsg
};

void set_level(Level level);
// Call it before other threads log.
void set_format(Format format);
// Throws unless `name` is debug, info, warning, error or off.
Level level_named(std::string_view name);
void write(Level level, Subject subject, fmt::string_view format, fmt::format_args args);

// The text follows "job NAME".
template <typename... Args>
void job(Level level, Subject subject, fmt::format_string<Args...> format, Args&&... args) {
  write(level, subject, format, fmt::make_format_args(args...));
}

template <typename... Args>
void debug(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::kDebug, {}, format, fmt::make_format_args(args...));
}
template <typename... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::kInfo, {}, format, fmt::make_format_args(args...));
}
template <typename... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::kWarning, {}, format, fmt::make_format_args(args...));
}
template <typename... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::kError, {}, format, fmt::make_format_args(args...));
}

}  // namespace millrace::log
