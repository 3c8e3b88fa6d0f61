#pragma once

#include <map>
#include <optional>
#include <stop_token>
#include <string>

namespace millrace::http {

struct Request {
  std::string method;
  std::string path;                                            // decoded
  std::map<std::string, std::string, std::less<>> parameters;  // likewise
  std::optional<std::string> host;
  std::string authorization;
  std::string peer_address;
  std::stop_token gone;
};

struct Response {
  unsigned status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
};

}  // namespace millrace::http
