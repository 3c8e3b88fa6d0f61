#pragma once

#include <array>
#include <string_view>

namespace millrace {

// The keys that parse_endpoint reads.
inline constexpr auto kEndpointProperties = std::to_array<std::string_view>(
    {"url", "jdbc_url", "user", "password", "password_file", "database", "ssl_mode", "ssl_rootcert",
     "ssl_cert", "ssl_key"});

}  // namespace millrace
