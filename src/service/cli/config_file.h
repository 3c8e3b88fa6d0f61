#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace millrace::cli {

struct Setting {
  std::string name;  // one of those known
  std::string value;
  std::size_t line = 0;
};

// Reads lines of `name = value`. A name may have any letter case, and `_` for `-`. Throws kInvalid,
// with the line's number, for a name that is unknown or repeated, and for any other kind of line.
std::vector<Setting> parse_config(std::string_view text, std::span<const std::string_view> known);

}  // namespace millrace::cli
