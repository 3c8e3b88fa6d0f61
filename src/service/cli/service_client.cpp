#include "service/cli/service_client.h"

#include <errmsg.h>
#include <mysql.h>
#include <mysqld_error.h>

#include <algorithm>

#include "connectors/mysql/server.h"
#include "core/error.h"

namespace millrace::cli {
namespace {

constexpr unsigned kConnectSeconds = 10;
constexpr unsigned kBinaryCharacterSet = 63;

using Rows = std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)>;

bool is_client_error(MYSQL* connection) {
  return mysql_errno(connection) >= CR_MIN_ERROR && mysql_errno(connection) <= CR_MAX_ERROR;
}

void check_client(MYSQL* connection) {
  if (mysql_errno(connection) == 0) return;
  throw Error(is_client_error(connection) ? Reason::kSourceUnreachable : Reason::kInvalid, "{}",
              mysql_error(connection));
}

// Null if the statement has no result.
Rows start_statement(MYSQL* connection, std::string_view statement) {
  if (mysql_real_query(connection, statement.data(), statement.size()) != 0)
    check_client(connection);
  if (mysql_field_count(connection) == 0) return {nullptr, mysql_free_result};
  Rows rows(mysql_use_result(connection), mysql_free_result);
  if (!rows) check_client(connection);
  return rows;
}

std::vector<Heading> headings_of(MYSQL_RES* rows) {
  std::vector<Heading> headings;
  for (const MYSQL_FIELD& field : std::span(mysql_fetch_fields(rows), mysql_num_fields(rows))) {
    Heading& heading = headings.emplace_back(Heading{field.name});
    if (field.type == MYSQL_TYPE_BLOB && field.charsetnr == kBinaryCharacterSet) {
      heading.kind = Heading::Kind::kBinary;
    } else if (field.type <= MYSQL_TYPE_DOUBLE || field.type == MYSQL_TYPE_LONGLONG ||
               field.type == MYSQL_TYPE_NEWDECIMAL) {
      heading.kind = Heading::Kind::kNumber;
    }
  }
  return headings;
}

[[noreturn]] void throw_unreachable(const ServiceAddress& address, std::string_view cause) {
  throw Error(Reason::kSourceUnreachable,
              "cannot reach {} port {}: {}. Start `millrace serve`, or check --host and --port.",
              address.host, address.port, cause);
}

[[noreturn]] void refuse_without_tls(const ServiceAddress& address) {
  throw Error(Reason::kInvalid,
              "--ssl-mode is {}, but the service has no TLS. Start it with --tls-cert.",
              to_string(address.ssl_mode));
}

void choose_tls(MYSQL* connection, const ServiceAddress& address) {
  if (address.ssl_mode == SslMode::kDisable) return;
  if (address.ssl_mode == SslMode::kVerifyCa && address.ssl_ca.empty()) {
    throw Error(Reason::kInvalid, "--ssl-mode verify-ca needs --ssl-ca.");
  }
  Endpoint endpoint{.host = address.host,
                    .port = address.port,
                    .user = address.user,
                    .ssl_mode = std::min(address.ssl_mode, SslMode::kRequire)};
  // The library would send a password as it is if it asked for TLS and got none, so look first.
  try {
    if (!address.password.empty() && !mysql_source::Server(endpoint).uses_tls()) return;
  } catch (const mysql_source::ServerError& error) {
    throw_unreachable(address, error.cause());
  } catch (const Error&) {
    refuse_without_tls(address);
  }
  endpoint.ssl_mode = address.ssl_mode;
  endpoint.ssl_rootcert = address.ssl_ca;
  mysql_source::ask_for_tls(connection, endpoint);
}

}  // namespace

void ServiceClient::Closer::operator()(st_mysql* connection) const { mysql_close(connection); }

ServiceClient::ServiceClient(const ServiceAddress& address) : connection_(mysql_init(nullptr)) {
  MYSQL* connection = connection_.get();
  if (connection == nullptr) throw std::bad_alloc();
  const unsigned tcp = MYSQL_PROTOCOL_TCP;
  const unsigned off = 0;
  mysql_options(connection, MYSQL_OPT_PROTOCOL, &tcp);
  mysql_options(connection, MYSQL_OPT_CONNECT_TIMEOUT, &kConnectSeconds);
  mysql_options(connection, MYSQL_OPT_LOCAL_INFILE, &off);
  mysql_options(connection, MYSQL_SET_CHARSET_NAME, "utf8mb4");
  choose_tls(connection, address);
  if (mysql_real_connect(connection, address.host.c_str(), address.user.c_str(),
                         address.password.c_str(), nullptr, address.port, nullptr, 0) != nullptr) {
    if (address.ssl_mode >= SslMode::kRequire && mysql_get_ssl_cipher(connection) == nullptr) {
      refuse_without_tls(address);
    }
    return;
  }
  if (mysql_errno(connection) == ER_ACCESS_DENIED_ERROR) {
    throw Error(Reason::kSourceDenied, "access denied for {}. Check --user and --password-file.",
                address.user);
  }
  if (mysql_errno(connection) == CR_SSL_CONNECTION_ERROR) {
    throw Error(Reason::kInvalid, "{}. Check --ssl-mode and --ssl-ca.", mysql_error(connection));
  }
  if (!is_client_error(connection)) check_client(connection);
  throw_unreachable(address, mysql_error(connection));
}

ServiceClient::Outcome ServiceClient::run(std::string_view statement, OutputFormat format,
                                          std::ostream& out) {
  Outcome outcome;
  if (const Rows rows = start_statement(connection_.get(), statement)) {
    outcome.had_result = true;
    const auto printer = make_printer(format, headings_of(rows.get()), out);
    std::vector<Cell> cells(mysql_num_fields(rows.get()));
    for (; MYSQL_ROW row = mysql_fetch_row(rows.get()); ++outcome.rows) {
      const unsigned long* sizes = mysql_fetch_lengths(rows.get());
      for (std::size_t i = 0; i < cells.size(); ++i) {
        cells[i] = row[i] == nullptr ? Cell() : Cell({row[i], sizes[i]});
      }
      printer->row(cells);
    }
    check_client(connection_.get());
    printer->finish();
  }
  if (mysql_warning_count(connection_.get()) > 0) outcome.warnings = fetch_warnings();
  return outcome;
}

std::vector<std::string> ServiceClient::fetch_warnings() {
  std::vector<std::string> warnings;
  const Rows rows = start_statement(connection_.get(), "SHOW WARNINGS");
  while (MYSQL_ROW row = rows ? mysql_fetch_row(rows.get()) : nullptr) {
    const char* message = row[mysql_num_fields(rows.get()) - 1];
    if (message != nullptr) warnings.emplace_back(message);
  }
  return warnings;
}

std::uint64_t ServiceClient::connection_id() const { return mysql_thread_id(connection_.get()); }

}  // namespace millrace::cli
