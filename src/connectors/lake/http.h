#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "connectors/lake/settings.h"
#include "core/patience.h"
#include "platform/descriptor.h"

namespace millrace::lake {

struct HttpRequest {
  std::string method = "GET";
  // Encoded, and with its parameters in order: libcurl signs it as it stands.
  std::string url;
  std::vector<std::string> headers;
  std::string_view body;
  const AwsLogin* login = nullptr;
  std::string service = "s3";
  const Descriptor* into = nullptr;  // takes the body of a 200
};

struct HttpResponse {
  long status = 0;
  std::string body;

  bool ok() const { return status / 100 == 2; }
};

// Tries again a few times after a broken connection, throttling or a server's error, so the request
// may have been carried out more than once. Follows no redirect. Throws only if there is no answer.
HttpResponse send(const HttpRequest& request, const Patience& patience);

// `what` is, for instance, "read s3://a/b"; `detail` is the server's own word.
[[noreturn]] void throw_refusal(const HttpResponse& response, std::string_view what,
                                std::string_view detail);

std::string percent_encoded(std::string_view text, std::string_view kept = "");

// Without a final slash. Throws, naming the property, unless it is an http or https address.
std::string checked_url(std::string url, std::string_view property);

}  // namespace millrace::lake
