#pragma once

#include <cstdint>
#include <stop_token>
#include <string>
#include <string_view>

#include "service/access/gate.h"
#include "service/mysql/channel.h"

namespace millrace::mysql {

// Who is let in, and how.
struct Admission {
  access::Gate* gate = nullptr;
  net::TlsIdentity* tls = nullptr;  // null if there is no TLS
  bool tls_required = false;
};

// A client that has yet to say who it is.
struct Visitor {
  std::uint32_t connection_id = 0;
  std::string address;
  std::stop_token gone;
};

struct Login {
  std::uint32_t capabilities = 0;
  std::string user;
  std::string database;
  std::string plugin;
  std::string proof;  // the plug-in's answer to the challenge
};

Login parse_login(std::string_view payload);

// Greets the client and checks who it is; the caller sends the final OK. Throws ProtocolError.
Login authenticate(Channel& channel, const Admission& admission, const Visitor& visitor,
                   std::string_view server_version, Instant deadline);

}  // namespace millrace::mysql
