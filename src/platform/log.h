#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string_view>
#include <utility>

// The service's log, on standard error. Only log.cpp includes spdlog, which is slow to compile.
namespace millrace::log {

enum class Level : std::uint8_t { kDebug, kInfo, kWarning, kError, kOff };

void set_level(Level level);
// Throws unless `name` is debug, info, warning, error or off.
Level level_named(std::string_view name);
void write(Level level, fmt::string_view format, fmt::format_args args);

template <typename... Args>
void debug(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::kDebug, format, fmt::make_format_args(args...));
}
template <typename... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::kInfo, format, fmt::make_format_args(args...));
}
template <typename... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::kWarning, format, fmt::make_format_args(args...));
}
template <typename... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::kError, format, fmt::make_format_args(args...));
}

}  // namespace millrace::log
