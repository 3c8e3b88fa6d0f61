#include "service/monitor/pages.h"

#include <map>
#include <utility>

#include "core/text.h"
#include "service/monitor/api.h"

namespace millrace::monitor {
namespace {

constexpr std::string_view kJobPath = "/api/jobs/";
constexpr std::string_view kHistoryPath = "/api/history/";

std::optional<http::Response> dashboard_file(std::string_view path) {
  static const std::map<std::string_view, std::string_view> files{
#include <dashboard_files.inc>
  };
  static const std::map<std::string_view, std::string_view> types{{".css", "text/css"},
                                                                  {".html", "text/html"},
                                                                  {".js", "text/javascript"},
                                                                  {".svg", "image/svg+xml"}};
  const auto file =
      files.find(path == "/" ? "index.html" : path.substr(path.starts_with('/') ? 1 : 0));
  if (file == files.end()) return std::nullopt;
  const std::string_view type = types.at(file->first.substr(file->first.rfind('.')));
  return {{200, std::string(file->second), std::string(type) + "; charset=utf-8"}};
}

http::Response json_response(std::string json, unsigned status = 200) {
  return {status, std::move(json) + '\n', "application/json"};
}

http::Response json_error(unsigned status, std::string_view message) {
  std::string json = R"({"error":)";
  append_json_string(json, to_valid_utf8(message));
  return json_response(json + '}', status);
}

}  // namespace

Pages::Pages(OpenSession open_session, ServiceFacts service)
    : open_session_(std::move(open_session)),
      service_(std::move(service)),
      history_(open_session_()) {}

http::Response Pages::answer(const http::Request& request) const {
  const std::string& path = request.path;
  if (path == "/metrics") {
    return {200, metrics_text(*open_session_(), service_),
            "text/plain; version=0.0.4; charset=utf-8"};
  }
  if (path == "/api/jobs" || path == kJobPath) return json_response(jobs_json(*open_session_()));
  if (path == "/api/caches") return json_response(caches_json(*open_session_()));
  if (path.starts_with(kJobPath)) return answer_about_job(path.substr(kJobPath.size()), request);
  if (path.starts_with(kHistoryPath)) {
    return json_response(history_.json(path.substr(kHistoryPath.size())));
  }
  return dashboard_file(path).value_or(http::Response{
      404, "not found. Try /, /metrics, /api/jobs, /api/jobs/NAME, /healthz or /readyz.\n"});
}

http::Response Pages::answer_about_job(const std::string& name,
                                       const http::Request& request) const {
  TableChoice choice;
  if (request.parameters.contains("match")) choice.match = request.parameters.at("match");
  if (request.parameters.contains("limit")) {
    choice.limit = parse_number<std::uint32_t>(request.parameters.at("limit"));
    if (!choice.limit) return json_error(400, "limit must be a whole number.");
  }
  std::optional<std::string> json = job_json(*open_session_(), name, choice);
  if (json) return json_response(*std::move(json));
  return json_error(404, "there is no job named " + name + ". /api/jobs lists them.");
}

}  // namespace millrace::monitor
