#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "connectors/lake/http.h"
#include "core/json.h"

namespace millrace::iceberg {

// Speaks to an Iceberg REST catalog: logs in, and learns the prefix of its routes, on first use.
// Threads may share it.
class RestClient {
 public:
  struct Answer {
    long status = 0;
    Json body;
  };

  explicit RestClient(Properties properties);

  // `route` follows the prefix. With a body it is a POST. Throws unless the status is 2xx, 404 or
  // 409.
  Answer ask(const std::string& route, const Json& body, const Patience& patience);
  const std::string& url() const { return url_; }

 private:
  Answer ask_url(const std::string& url, const Json& body, const Patience& patience);
  std::string prefix(const Patience& patience);
  std::string token(bool renew, const Patience& patience);

  Properties properties_;
  std::string url_;
  std::string token_url_;
  lake::AwsLogin aws_;
  std::mutex mutex_;  // for the two below; never held across a request
  std::optional<std::string> prefix_;
  std::string token_;
};

}  // namespace millrace::iceberg
