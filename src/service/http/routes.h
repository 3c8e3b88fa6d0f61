#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace millrace::http {

struct Response {
  unsigned status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
};

// What the HTTP port serves. Nothing there changes anything, so it takes only GET and HEAD.
class Routes {
 public:
  // Runs on the one HTTP thread, so it must not block.
  using Handler = std::function<Response()>;

  void add(std::string path, Handler handler);
  Response answer(std::string_view method, std::string_view target) const;

 private:
  std::map<std::string, Handler, std::less<>> handlers_;
};

// /healthz says that the process answers; /readyz, that it takes statements.
void add_health_routes(Routes& routes, std::function<bool()> ready);

}  // namespace millrace::http
