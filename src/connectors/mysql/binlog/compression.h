#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace millrace::mysql_source {

// The compressed part of one of MariaDB's events, into `out`.
void inflate_event(std::string_view compressed, std::string& out);

// Passes on each event of one of MySQL's compressed transactions. They have no checksums.
// Only one at a time is held in memory.
void unpack_payload(std::string_view body, const std::function<void(std::string_view)>& take_event);

}  // namespace millrace::mysql_source
