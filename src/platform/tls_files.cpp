#include "platform/tls_files.h"

#include <filesystem>
#include <fstream>
#include <string>

namespace millrace {
namespace {

std::ifstream open_named(std::string_view property, const std::string& path, Reason reason) {
  std::ifstream file;
  if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) file.open(path);
  if (!file.is_open())
    throw Error(reason, "{} is {}, which is no file that Millrace can read.", property, path);
  return file;
}

void require_authority(const Endpoint& endpoint, Reason reason) {
  if (!endpoint.is_postgres() || endpoint.ssl_rootcert != kSystemAuthorities) {
    open_named("ssl_rootcert", endpoint.ssl_rootcert, reason);
  } else if (endpoint.ssl_mode != SslMode::kVerifyFull) {
    throw Error(reason, "ssl_rootcert is system, which needs ssl_mode verify-full.");
  }
}

}  // namespace

void require_tls_files(const Endpoint& endpoint, Reason reason) {
  if (endpoint.ssl_mode == SslMode::kDisable) return;
  if (endpoint.verifies_server() && !endpoint.ssl_rootcert.empty())
    require_authority(endpoint, reason);
  if (!endpoint.ssl_cert.empty()) open_named("ssl_cert", endpoint.ssl_cert, reason);
  // Given no key, MySQL's library looks for one in the certificate's file.
  const std::string& path =
      endpoint.ssl_key.empty() && !endpoint.is_postgres() ? endpoint.ssl_cert : endpoint.ssl_key;
  if (path.empty()) return;
  std::ifstream key = open_named("ssl_key", path, reason);
  for (std::string line; std::getline(key, line);) {
    if (line.starts_with("-----BEGIN ENCRYPTED") || line.starts_with("Proc-Type: 4,ENCRYPTED")) {
      throw Error(reason, "the ssl_key {} has a passphrase. Write a copy without: openssl pkey.",
                  path);
    }
  }
}

}  // namespace millrace
