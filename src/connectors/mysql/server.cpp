#include "connectors/mysql/server.h"

#include <errmsg.h>
#include <mysql.h>
#include <mysqld_error.h>

#include <memory>
#include <utility>

#include "platform/clock.h"
#include "platform/files.h"
#include "platform/tls_files.h"

namespace millrace::mysql_source {
namespace {

constexpr int kDefaultPort = 3306;
constexpr int kCatalogWaitSeconds = 86400;

// A long key must sort by all of its bytes.
constexpr std::string_view kSettings =
    "SET NAMES utf8mb4, time_zone = '+00:00', sql_mode = '', autocommit = 1, sql_auto_is_null = 0, "
    "sql_select_limit = 18446744073709551615, sql_big_selects = 1, sql_quote_show_create = 1, "
    "max_sort_length = 32768, sort_buffer_size = 4194304";

int version_number(std::string_view text) {
  std::vector<std::string_view> parts = split_unquoted(text.substr(0, text.find('-')), '.');
  parts.resize(3);
  int number = 0;
  for (const std::string_view part : parts)
    number = number * 100 + parse_number<int>(part).value_or(0);
  return number;
}

ServerFacts read_facts(QueryConnection& connection) {
  const TextRow row = connection.query_row(
      "SELECT VERSION(), @@server_id, @@lower_case_table_names <> 0, "
      "CAST(UNIX_TIMESTAMP(NOW(3)) * 1000 AS SIGNED)");
  ServerFacts facts{.mariadb = row.text(0).find("MariaDB") != std::string::npos,
                    .version = version_number(row.text(0)),
                    .server_id = static_cast<std::uint32_t>(row.integer(1)),
                    .folds_names = row.flag(2),
                    .clock_ahead = row.integer(3) - system_clock().calendar_time()};
  if (facts.version < (facts.mariadb ? 100600 : 80000)) {
    throw Error(Reason::kSourceError,
                "the server runs version {}. MySQL 8.0 or MariaDB 10.6 is the oldest "
                "that works.",
                row.text(0));
  }
  const TextRow own =
      connection.query_row(facts.mariadb ? "SELECT CONCAT('mariadb-', @@server_id), 1"
                                         : "SELECT @@server_uuid, @@gtid_mode = 'ON'");
  facts.identity = own.text(0);
  facts.has_gtids = own.flag(1);
  if (!facts.mariadb && facts.version >= 90600) {
    const TextRows native = connection.query("SHOW VARIABLES LIKE 'innodb_native_foreign_keys'");
    facts.logs_cascades = !native.empty() && native.front().text(1) == "OFF";
  }
  return facts;
}

std::pair<Reason, std::string> judge_error(unsigned number) {
  switch (number) {
    case ER_ACCESS_DENIED_ERROR:
    case ER_ACCESS_DENIED_NO_PASSWORD_ERROR:
    case ER_HOST_NOT_PRIVILEGED:
      return {Reason::kSourceDenied,
              R"( Check "user" and "password", and the account's hosts and REQUIRE clause.)"};
    case ER_DBACCESS_DENIED_ERROR:
    case ER_TABLEACCESS_DENIED_ERROR:
    case ER_COLUMNACCESS_DENIED_ERROR:
    case ER_SPECIFIC_ACCESS_DENIED_ERROR:
      return {Reason::kSourceDenied, " Grant the right that is missing."};
    case CR_SSL_CONNECTION_ERROR: return {Reason::kSourceDenied, fmt::format(" {}", kTlsRemedy)};
    case ER_LOCK_WAIT_TIMEOUT:
    case ER_LOCK_DEADLOCK: return {Reason::kTableBusy, " Another session holds a lock."};
    default: break;
  }
  if (number < CR_MIN_ERROR || number > CR_MAX_ERROR) return {Reason::kSourceError, ""};
  return {Reason::kSourceUnreachable, " Check the host and port, and that the server is up."};
}

}  // namespace

Server::Server(Endpoint endpoint, Role role) : endpoint_(std::move(endpoint)), role_(role) {
  // Not safe to leave to the first connection, of which several threads may make one at once.
  [[maybe_unused]] static const int initialised = mysql_library_init(0, nullptr, nullptr);
  if (endpoint_.port == 0) endpoint_.port = kDefaultPort;
}

std::string Server::address() const { return fmt::format("{}:{}", endpoint_.host, endpoint_.port); }

int Server::silence_seconds() const {
  return role_ == Role::kCatalog ? kCatalogWaitSeconds : kSilenceSeconds;
}

std::string Server::password() const {
  interrupter_.check();
  return endpoint_.password_file.empty() ? endpoint_.password
                                         : read_first_line(endpoint_.password_file);
}

// Reads the server's greeting and hangs up: with no way of logging in allowed, nothing is sent.
bool Server::offers_tls() const {
  interrupter_.check();
  const std::unique_ptr<MYSQL, decltype(&mysql_close)> probe(mysql_init(nullptr), mysql_close);
  if (!probe) throw std::bad_alloc();
  const unsigned protocol = MYSQL_PROTOCOL_TCP;
  mysql_options(probe.get(), MYSQL_OPT_PROTOCOL, &protocol);
  mysql_options(probe.get(), MYSQL_OPT_CONNECT_TIMEOUT, &kConnectSeconds);
  mysql_options(probe.get(), MARIADB_OPT_RESTRICTED_AUTH, "none");
  mysql_real_connect(probe.get(), endpoint_.host.c_str(), endpoint_.user.c_str(), "", nullptr,
                     endpoint_.port, nullptr, 0);
  if (probe->server_capabilities == 0) fail(mysql_errno(probe.get()), mysql_error(probe.get()));
  return (probe->server_capabilities & CLIENT_SSL) != 0;
}

// Asked for TLS without full verification, the library settles for plain text and yet takes the
// connection for encrypted: caching_sha2_password would send the password as it is.
bool Server::uses_tls() {
  if (const std::string_view obstacle = obstacle_to_tls(endpoint_); !obstacle.empty())
    throw Error(Reason::kSourceDenied, "{}", obstacle);
  require_tls_files(endpoint_, Reason::kSourceDenied);
  if (endpoint_.ssl_mode == SslMode::kDisable) return false;
  if (endpoint_.ssl_mode == SslMode::kVerifyFull) return true;
  const std::optional<bool> known = offers_tls_;
  const bool offered = known ? *known : offers_tls();
  if (!offered && endpoint_.ssl_mode >= SslMode::kRequire) refuse_plain_text();
  offers_tls_ = offered;
  return offered;
}

void Server::refuse_plain_text() const {
  offers_tls_ = std::nullopt;
  throw Error(Reason::kSourceDenied,
              "ssl_mode is {}, but {} does not offer TLS. Give the server a certificate.",
              to_string(endpoint_.ssl_mode), address());
}

void Server::set_up(QueryConnection& connection) {
  if (endpoint_.ssl_mode >= SslMode::kRequire &&
      connection.query_row("SHOW SESSION STATUS LIKE 'Ssl_cipher'").text(1).empty()) {
    refuse_plain_text();
  }
  const ServerFacts found = read_facts(connection);
  connection.query(fmt::format("{}, {}, lock_wait_timeout = {}, {} = 0", kSettings, patience_sql(),
                               role_ == Role::kCatalog ? kCatalogWaitSeconds : 1,
                               found.mariadb ? "max_statement_time" : "max_execution_time"));
  connection.query("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
  const std::lock_guard lock(mutex_);
  if (!facts_) facts_ = found;
  if (facts_->identity != found.identity || facts_->has_gtids != found.has_gtids) {
    throw Error(Reason::kSourceUnreachable,
                "{} now leads to another server, or has another gtid_mode.", address());
  }
}

ServerFacts Server::facts() const {
  const std::lock_guard lock(mutex_);
  return facts_.value();
}

void Server::fail(unsigned number, std::string_view message) const {
  interrupter_.check();
  if (message.ends_with('.')) message.remove_suffix(1);
  const auto [reason, remedy] = judge_error(number);
  if (reason == Reason::kSourceUnreachable || number == ER_ACCESS_DENIED_ERROR) {
    offers_tls_ = std::nullopt;
  }
  throw ServerError(
      Error(reason, "MySQL at {}: {} (error {}).{}", address(), message, number, remedy), number,
      message);
}

void Server::fail_query(unsigned number, std::string_view message) const {
  fail(number == CR_SSL_CONNECTION_ERROR ? CR_SERVER_LOST : number, message);
}

std::string patience_sql(int seconds) {
  return fmt::format("net_write_timeout = {0}, wait_timeout = {0}", seconds);
}

std::string_view obstacle_to_tls(const Endpoint& endpoint) {
  if (endpoint.ssl_mode != SslMode::kVerifyCa || !endpoint.ssl_rootcert.empty()) return "";
  return "ssl_mode verify-ca needs ssl_rootcert, the certificate to verify against.";
}

bool must_verify_host(const Endpoint& endpoint) {
  return endpoint.ssl_mode >=
         (MARIADB_PACKAGE_VERSION_ID >= 30400 ? SslMode::kVerifyCa : SslMode::kVerifyFull);
}

void ask_for_tls(MYSQL* connection, const Endpoint& endpoint) {
  const auto set_path = [&](mysql_option option, const std::string& path) {
    if (!path.empty()) mysql_options(connection, option, path.c_str());
  };
  const my_bool enforce = 1;
  const my_bool verify = must_verify_host(endpoint) ? 1 : 0;
  mysql_options(connection, MYSQL_OPT_SSL_ENFORCE, &enforce);
  mysql_options(connection, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verify);
  if (endpoint.verifies_server()) set_path(MYSQL_OPT_SSL_CA, endpoint.ssl_rootcert);
  set_path(MYSQL_OPT_SSL_CERT, endpoint.ssl_cert);
  set_path(MYSQL_OPT_SSL_KEY, endpoint.ssl_key);
}

std::string literal(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) {
    if (c == '\'' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + '\'';
}

std::string sql_name(std::string_view name) { return quote(name, '`'); }

std::string sql_name(const TableName& name) {
  return sql_name(name.schema) + '.' + sql_name(name.table);
}

}  // namespace millrace::mysql_source
