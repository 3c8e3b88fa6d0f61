#pragma once

#include <string>

#include "platform/sqlite.h"

namespace millrace::embedded {

// Drops `target` and gives its name to `shadow`, with those of users' indexes that can still be
// made.
void replace_with_shadow(sqlite::Connection& connection, const std::string& target,
                         const std::string& shadow);

}  // namespace millrace::embedded
