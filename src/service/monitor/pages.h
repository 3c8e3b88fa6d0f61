#pragma once

#include <functional>
#include <memory>

#include "service/http/message.h"
#include "service/monitor/history.h"
#include "service/monitor/metrics.h"

namespace millrace::monitor {

// The dashboard, the JSON routes and the metrics. They learn everything by SQL, so they cannot
// disagree with the status tables, or show a secret that those hide. Threads may share it.
class Pages {
 public:
  using OpenSession = std::function<std::unique_ptr<sql::Session>()>;

  Pages(OpenSession open_session, ServiceFacts service);
  http::Response answer(const http::Request& request) const;

 private:
  http::Response answer_about_job(const std::string& name, const http::Request& request) const;

  OpenSession open_session_;
  ServiceFacts service_;
  History history_;
};

}  // namespace millrace::monitor
