#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/error.h"
#include "core/job_definition.h"

namespace millrace {

enum class SslMode : std::uint8_t { kDisable, kPrefer, kRequire, kVerifyCa, kVerifyFull };

std::string_view to_string(SslMode mode);
// Also knows the spellings of other clients.
std::optional<SslMode> ssl_mode_named(std::string_view name);

// How to reach and log in to a database server.
struct Endpoint {
  std::string scheme;  // the URL's, in lower case and without "jdbc:"
  std::string host;
  int port = 0;  // 0 for the server's usual one
  std::string database;
  std::string user;
  std::string password;
  std::string password_file;
  SslMode ssl_mode = SslMode::kPrefer;
  std::string ssl_rootcert;
  std::string ssl_cert;
  std::string ssl_key;
  bool requires_channel_binding = false;  // PostgreSQL only

  bool is_postgres() const { return scheme.starts_with("postgres"); }
  // Whether the server's certificate is sure to be checked. libpq also checks it under `require`,
  // if it is given an authority.
  bool verifies_server() const {
    return ssl_mode >= SslMode::kVerifyCa ||
           (ssl_mode == SslMode::kRequire && is_postgres() && !ssl_rootcert.empty());
  }
};

// From version 16, libpq takes this `ssl_rootcert` for the machine's authorities, not for a file.
inline constexpr std::string_view kSystemAuthorities = "system";

// What follows a URL's `?`, decoded, with the names in lower case.
Properties url_parameters(std::string_view query);

// Reads `url` or `jdbc_url`, then the properties that override its parts.
Endpoint parse_endpoint(const Properties& properties, Findings& findings);

// A new URL replaces the parameters of the old one too, which is easily overlooked.
void warn_of_weaker_tls(const Properties& before, const Properties& after, Findings& findings);

// The URL with any password in it masked.
std::string mask_url(std::string_view url);

inline constexpr std::string_view kMaskedSecret = "***";
inline constexpr std::string_view kTlsRemedy =
    R"(Check "ssl_mode", "ssl_rootcert", "ssl_cert" and "ssl_key".)";

}  // namespace millrace
