#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "service/mysql/channel.h"

namespace millrace::mysql {

struct Login {
  std::uint32_t capabilities = 0;
  std::string user;
  std::string database;
  std::string plugin;
  std::string proof;  // the plug-in's answer to the challenge
};

Login parse_login(std::string_view payload);

// Greets the client and checks who it is; the caller sends the final OK. Throws ProtocolError.
Login authenticate(Channel& channel, std::uint32_t connection_id, std::string_view server_version,
                   Instant deadline);

}  // namespace millrace::mysql
