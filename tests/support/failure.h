#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace millrace::harness {

// Ends the test. An exception, unlike ASSERT, also leaves the helpers that called us.
template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw std::runtime_error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace millrace::harness
