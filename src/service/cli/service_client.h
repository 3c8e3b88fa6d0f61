#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/endpoint.h"
#include "service/cli/result_printer.h"

struct st_mysql;

namespace millrace::cli {

struct ServiceAddress {
  std::string host = "127.0.0.1";
  std::uint16_t port = 9030;
  std::string user = "root";
  std::string password;
  SslMode ssl_mode = SslMode::kPrefer;
  std::string ssl_ca;
};

// A connection to a running service. Failures are Errors: kSourceUnreachable if it is gone, and
// kSourceDenied if it refuses the login.
class ServiceClient {
 public:
  struct Outcome {
    bool had_result = false;
    std::uint64_t rows = 0;
    std::vector<std::string> warnings;
  };

  explicit ServiceClient(const ServiceAddress& address);

  Outcome run(std::string_view statement, OutputFormat format, std::ostream& out);
  std::uint64_t connection_id() const;

 private:
  struct Closer {
    void operator()(st_mysql* connection) const;
  };

  std::vector<std::string> fetch_warnings();

  std::unique_ptr<st_mysql, Closer> connection_;
};

}  // namespace millrace::cli
