#pragma once

#include <string>
#include <string_view>

#include "core/time.h"

namespace millrace {

// The one user that always exists, and is always an admin.
inline constexpr std::string_view kRootUser = "root";

struct User {
  std::string name;
  bool admin = false;
  std::string password_hash;  // empty if there is no password
  UnixMillis created = 0;     // tells it from an earlier user of the same name
  bool operator==(const User&) const = default;
};

}  // namespace millrace
