#include "service/cli/serve.h"

#include <cstdlib>

#include "core/text.h"
#include "platform/clock.h"
#include "platform/log.h"
#include "service/cli/input_files.h"
#include "service/cli/stop_signals.h"
#include "service/engine/folder_layout.h"
#include "service/engine/session.h"
#include "service/http/site.h"
#include "service/monitor/pages.h"
#include "service/mysql/server.h"

namespace millrace::cli {
namespace {

std::unique_ptr<net::TlsIdentity> load_tls(const ServeOptions& options) {
  if (options.tls_cert.empty() && options.tls_key.empty() && !options.require_tls) return nullptr;
  if (options.tls_cert.empty() || options.tls_key.empty()) {
    throw Error(Reason::kInvalid, "TLS needs both --tls-cert and --tls-key.");
  }
  return std::make_unique<net::TlsIdentity>(options.tls_cert, options.tls_key);
}

// Empty if none is given.
std::string given_root_password(const ServeOptions& options) {
  if (options.root_password_file.empty()) return "";
  std::string password = read_password_file(options.root_password_file);
  if (!password.empty()) return password;
  throw Error(Reason::kInvalid, "the first line of {} is empty. Put root's password there.",
              options.root_password_file);
}

bool stores_root_password(const std::string& folder) {
  StoredState state = layout::peek_state(folder).value_or(StoredState());
  return !state.users[std::string(kRootUser)].password_hash.empty();
}

[[noreturn]] void refuse_bind(const ServeOptions& options) {
  throw Error(Reason::kInvalid,
              "--bind {} is refused: root has no password, so only a loopback address is safe. "
              "Give it one with --root-password-file, or use 127.0.0.1.",
              options.bind);
}

void settle_root_password(access::Users& users, const std::string& password,
                          const ServeOptions& options) {
  const std::string root(kRootUser);
  if (!password.empty() && !(users.root_has_password() && users.check_password(root, password))) {
    users.set_password(root, password);
  }
  if (net::is_loopback(options.bind)) return;
  if (!users.root_has_password()) refuse_bind(options);
  users.require_root_password();
  if (options.tls_cert.empty()) {
    log::warning("other machines can connect, and without --tls-cert nothing is encrypted");
  }
}

// Stops the servers before what their connections use is destroyed.
struct ServerStopper {
  ~ServerStopper() {
    sql.stop();
    http.stop();
  }
  mysql::Server& sql;
  http::Server& http;
};

}  // namespace

void serve(const ServeOptions& options) {
  const UnixMillis started = system_clock().calendar_time();
  log::set_level(log::level_named(options.log_level));
  log::set_format(to_lower(options.log_format) == "json" ? log::Format::kJson : log::Format::kText);
  prepare_process();
  StopSignals signals(EXIT_SUCCESS);
  const std::unique_ptr<net::TlsIdentity> tls = load_tls(options);
  const std::string root_password = given_root_password(options);
  if (net::is_reachable_by_others(options.bind) && root_password.empty() &&
      !stores_root_password(options.data_dir)) {
    refuse_bind(options);
  }

  // The ports come first, so that a service that cannot be reached never touches a source.
  mysql::Server sql_server({options.bind,
                            options.port,
                            MILLRACE_VERSION,
                            {.connections = options.max_connections},
                            std::chrono::seconds(options.idle_timeout)});
  http::Site site;
  http::Server http_server({options.bind, options.http_port, tls.get()},
                           [&site](const http::Request& request) { return site.answer(request); });
  DataFolder folder(options.data_dir, {.keep_statistics = !options.no_statistics});
  settle_root_password(folder.users(), root_password, options);
  access::Gate gate(folder.users());
  const monitor::Pages pages([&folder] { return open_own_session(folder); },
                             {MILLRACE_VERSION, options.data_dir, started});

  const ServerStopper stopper{sql_server, http_server};
  sql_server.start({&gate, tls.get(), options.require_tls}, [&folder](sql::Client client) {
    return open_session(folder, std::move(client));
  });
  site.open(gate, [&pages](const http::Request& request) { return pages.answer(request); });
  const bool is_ipv6 = options.bind.find(':') != std::string::npos;
  log::info("millrace {} is serving {}: SQL on port {}, the dashboard at http{}://{}:{}/",
            MILLRACE_VERSION, options.data_dir, sql_server.port(), tls ? "s" : "",
            is_ipv6 ? '[' + options.bind + ']' : options.bind, http_server.port());
  signals.wait();
  log::info("stopping");
}

}  // namespace millrace::cli
