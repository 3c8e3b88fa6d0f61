#include "service/cli/serve.h"

#include <sys/resource.h>

#include <atomic>
#include <csignal>

#include "platform/log.h"
#include "service/cli/stop_signals.h"
#include "service/engine/data_folder.h"
#include "service/engine/session.h"
#include "service/http/server.h"
#include "service/mysql/server.h"

namespace millrace::cli {
namespace {

// Every connection, job and open database takes descriptors, and the usual soft limit is 1024.
void raise_open_files_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  if (setrlimit(RLIMIT_NOFILE, &limit) != 0) log::warning("cannot raise the limit on open files");
}

// Stops the server before what its sessions use is destroyed.
class Serving {
 public:
  Serving(mysql::Server& server, DataFolder& folder) : server_(&server) {
    server.start([&folder](sql::Client client) { return open_session(folder, std::move(client)); });
  }
  ~Serving() { server_->stop(); }
  Serving(const Serving&) = delete;
  Serving& operator=(const Serving&) = delete;

 private:
  mysql::Server* server_;
};

}  // namespace

void serve(const ServeOptions& options) {
  log::set_level(log::level_named(options.log_level));
  // A closed socket or a file at its size limit must fail one call, not end the process.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  raise_open_files_limit();
  StopSignals signals;

  // The ports come first, so that a service that cannot be reached never touches a source.
  std::atomic<bool> ready = false;
  http::Routes routes;
  http::add_health_routes(routes, [&ready] { return ready.load(); });
  mysql::Server sql_server({options.bind, options.port, MILLRACE_VERSION});
  const http::Server http_server(options.bind, options.http_port, std::move(routes));
  DataFolder folder(options.data_dir, !options.no_statistics);
  const Serving serving(sql_server, folder);

  ready = true;
  log::info("millrace {} is serving {} on {}: SQL on port {}, HTTP on port {}", MILLRACE_VERSION,
            options.data_dir, options.bind, sql_server.port(), http_server.port());
  signals.wait();
  ready = false;
  log::info("stopping");
}

}  // namespace millrace::cli
