#pragma once

#include <atomic>

#include "service/access/gate.h"
#include "service/http/server.h"

namespace millrace::http {

// What all of the HTTP port has in common: the health routes, and who may see the rest. Nothing
// there changes anything, so it takes only GET and HEAD. Threads may share it.
class Site {
 public:
  // Call it once. Until then the service is not ready, and only the health routes answer.
  void open(access::Gate& gate, Handler pages);
  Response answer(const Request& request) const;

 private:
  std::optional<Response> refusal_of(const Request& request) const;

  access::Gate* gate_ = nullptr;
  Handler pages_;
  std::atomic<bool> open_ = false;
};

}  // namespace millrace::http
