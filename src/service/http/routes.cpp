#include "service/http/routes.h"

#include <exception>
#include <utility>

#include "core/text.h"

namespace millrace::http {

void Routes::add(std::string path, Handler handler) {
  handlers_.insert_or_assign(std::move(path), std::move(handler));
}

Response Routes::answer(std::string_view method, std::string_view target) const {
  const auto found = handlers_.find(target.substr(0, target.find('?')));
  if (found == handlers_.end()) {
    const auto path_of = [](const auto& route) { return route.first; };
    return {404, "not found. The paths are " + join_each(handlers_, ", ", path_of) + ".\n"};
  }
  if (method != "GET" && method != "HEAD") return {405, "only GET and HEAD are allowed.\n"};
  try {
    return found->second();
  } catch (const std::exception& error) {
    return {500, std::string(error.what()) + '\n'};
  }
}

void add_health_routes(Routes& routes, std::function<bool()> ready) {
  routes.add("/healthz", [] { return Response{200, "ok\n"}; });
  routes.add("/readyz", [ready = std::move(ready)] {
    return ready() ? Response{200, "ok\n"} : Response{503, "starting or stopping\n"};
  });
}

}  // namespace millrace::http
