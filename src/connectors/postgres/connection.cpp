#include "connectors/postgres/connection.h"

#include <libpq-fe.h>

#include <array>
#include <charconv>

#include "core/text.h"
#include "platform/files.h"
#include "platform/tls_files.h"

namespace millrace::postgres {
namespace {

constexpr int kDefaultPort = 5432;
constexpr int kOldestVersion = 140000;
constexpr int kSystemAuthoritiesFrom = 160000;

// Values must print the same by copy and by log, whatever the server, database or role has set.
constexpr const char* kSetUpSql = R"(
    SET search_path = pg_catalog; SET standard_conforming_strings = on; SET array_nulls = on;
    SET DateStyle = 'ISO, MDY'; SET IntervalStyle = postgres; SET TimeZone = 'UTC';
    SET extra_float_digits = 3; SET bytea_output = hex; SET lc_monetary = 'C';
    SET quote_all_identifiers = off; SET row_security = off; SET client_min_messages = error;
    SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0;
    SET default_transaction_isolation = 'read committed'; SET default_transaction_read_only = off;
    SET jit = off; SET max_parallel_workers_per_gather = 0;
    SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3;
    SELECT current_setting('server_version_num'),
           (SELECT system_identifier FROM pg_control_system()),
           CASE WHEN NOT pg_is_in_recovery()
                THEN ('x' || left(pg_walfile_name(pg_current_wal_lsn()), 8))::bit(32)::bigint END,
           (extract(epoch FROM current_setting('wal_writer_delay')::interval) * 1000)::bigint,
           (SELECT count(set_config(name, '0', false))
            FROM unnest('{idle_session_timeout,transaction_timeout}'::text[]) name
            WHERE current_setting(name, true) IS NOT NULL),
           set_config('millrace.row_search_path', concat_ws(', ', 'pg_catalog, public', (
             SELECT string_agg(DISTINCT opcnamespace::regnamespace::text, ', ') FROM pg_opclass
             WHERE opcdefault AND opcmethod = (SELECT oid FROM pg_am WHERE amname = 'btree'))),
             false))";

struct RoleTraits {
  std::string_view noun;
  std::string_view application_name;
  std::string_view settings;
  Reason unreachable;
  Reason denied;
  Reason failed;
};

// A destination's commits must be durable, and wait for its standbys if it has been set up so.
constexpr std::array<RoleTraits, 3> kRoles = {{
    {"source", kApplicationName, "SET lock_timeout = 500; SET synchronous_commit = local;",
     Reason::kSourceUnreachable, Reason::kSourceDenied, Reason::kSourceError},
    {"destination", "millrace destination",
     "SET lock_timeout = '30s'; SELECT set_config('synchronous_commit', 'on', false) "
     "WHERE current_setting('synchronous_commit') = 'off';",
     Reason::kDestinationUnreachable, Reason::kDestinationDenied, Reason::kDestinationError},
    {"server", "millrace catalog", "SET lock_timeout = 0;", Reason::kSourceUnreachable,
     Reason::kSourceDenied, Reason::kSourceError},
}};

const RoleTraits& traits_of(Role role) { return kRoles.at(static_cast<std::size_t>(role)); }

std::string keyword(std::string_view name, std::string_view value) {
  if (value.empty()) return "";
  std::string pair = fmt::format(" {}='", name);
  for (const char c : value) {
    if (c == '\'' || c == '\\') pair += '\\';
    pair += c;
  }
  return pair + '\'';
}

// The server's own words, without libpq's preamble and hints.
std::string gist(std::string_view message) {
  for (const std::string_view preamble : {"FATAL:  ", "ERROR:  ", "failed: "}) {
    const std::size_t found = message.find(preamble);
    if (found == std::string_view::npos) continue;
    message.remove_prefix(found + preamble.size());
    break;
  }
  return std::string(trim(message.substr(0, message.find('\n'))));
}

std::string_view connect_remedy(std::string_view message) {
  const auto has = [&](std::string_view word) { return message.find(word) != std::string::npos; };
  if (has("the database system") || has("SYSCALL") || has("translate host name")) return "";
  if (has("too many") || has("max_wal_senders") || has("slots are reserved")) {
    return "Free a connection on the server, or raise its limit.";
  }
  if (has("password")) return R"(Check "user" and "password".)";
  if (has("pg_hba.conf")) return "Allow this host and user in the server's pg_hba.conf.";
  if (has("certificate") || has("SSL") || has("private key")) return kTlsRemedy;
  if (has("database")) return "Check the database's name, and the account's CONNECT right.";
  if (has("role")) return "Check the account's LOGIN and REPLICATION attributes.";
  return "";
}

}  // namespace

std::optional<Lsn> parse_lsn(std::string_view text) {
  std::uint32_t high = 0;
  std::uint32_t low = 0;
  const char* end = text.data() + text.size();
  const auto first = std::from_chars(text.data(), end, high, 16);
  if (first.ec != std::errc() || first.ptr == end || *first.ptr != '/') return std::nullopt;
  const auto second = std::from_chars(first.ptr + 1, end, low, 16);
  if (second.ec != std::errc() || second.ptr != end) return std::nullopt;
  return Lsn{high} << 32U | low;
}

std::string format_lsn(Lsn lsn) { return fmt::format("{:X}/{:X}", lsn >> 32U, lsn & UINT32_MAX); }

std::string literal(std::string_view text) { return quote(text, '\''); }

std::string widen_search_path_sql(bool for_transaction) {
  return fmt::format(
      "SELECT set_config('search_path', current_setting('millrace.row_search_path'), {})",
      for_transaction);
}

std::string sql_name(const TableName& name) { return quote(name.schema) + '.' + quote(name.table); }

std::string Server::address() const {
  return fmt::format("{}:{}", endpoint_.host, endpoint_.port != 0 ? endpoint_.port : kDefaultPort);
}

std::string Server::connection_string(bool replication) const {
  interrupter_.check();
  require_tls_files(endpoint_, traits_of(role_).denied);
  // An older one would take the word for a file in the working folder.
  if (endpoint_.verifies_server() && endpoint_.ssl_rootcert == kSystemAuthorities &&
      PQlibVersion() < kSystemAuthoritiesFrom) {
    throw Error(traits_of(role_).denied,
                "ssl_rootcert is system, which needs libpq 16. Name the authorities' file.");
  }
  // With `prefer`, libpq would check the server against this file or its default one, and on
  // failure settle for plain text. So it gets a path that cannot exist.
  const std::string authority =
      endpoint_.ssl_mode > SslMode::kPrefer ? endpoint_.ssl_rootcert : "/dev/null/none";
  const std::string password = endpoint_.password_file.empty()
                                   ? endpoint_.password
                                   : read_first_line(endpoint_.password_file);
  return fmt::format(
             "port={} connect_timeout=5 client_encoding=UTF8 gssencmode=disable "
             "keepalives_idle=30 keepalives_interval=10 keepalives_count=3 tcp_user_timeout=90000 "
             "replication={}",
             endpoint_.port != 0 ? endpoint_.port : kDefaultPort,
             replication ? "database" : "false") +
         keyword("application_name", traits_of(role_).application_name) +
         keyword("host", endpoint_.host) + keyword("dbname", endpoint_.database) +
         keyword("user", endpoint_.user) + keyword("password", password) +
         keyword("sslmode", to_string(endpoint_.ssl_mode)) + keyword("sslrootcert", authority) +
         keyword("sslcert", endpoint_.ssl_cert) + keyword("sslkey", endpoint_.ssl_key) +
         keyword("channel_binding", endpoint_.requires_channel_binding ? "require" : "");
}

void Server::set_up(Connection& connection) {
  const RoleTraits& role = traits_of(role_);
  const TextRow row = connection.query_row(std::string(role.settings) + kSetUpSql);
  const ServerFacts found{static_cast<int>(row.integer(0)), row.text(1),
                          static_cast<std::uint32_t>(row.integer(2)),
                          std::chrono::milliseconds(row.integer(3))};
  if (found.version < kOldestVersion) {
    throw Error(role.failed, "{} runs PostgreSQL {}. Version 14 or later is needed.", address(),
                found.version / 10000);
  }
  const std::lock_guard lock(mutex_);
  if (role_ == Role::kCatalog) {
    facts_ = found;
    return;
  }
  if (found.timeline == 0) {
    throw Error(role.unreachable, "{} is a standby. Give the primary's address.", address());
  }
  if (!facts_) facts_ = found;
  if (facts_->system_id != found.system_id || facts_->timeline != found.timeline) {
    throw Error(role.unreachable, "{} now leads to another server.", address());
  }
}

ServerFacts Server::facts() const {
  const std::lock_guard lock(mutex_);
  return facts_.value();
}

LogPosition Server::position(Lsn lsn) const {
  ServerFacts known = facts();
  return {std::move(known.system_id), known.timeline, lsn};
}

void Server::throw_connect_error(std::string_view message) const {
  const std::string cause = gist(message);
  const std::string_view remedy = connect_remedy(cause);
  throw Error(remedy.empty() ? traits_of(role_).unreachable : traits_of(role_).denied,
              "cannot connect to PostgreSQL at {}: {}. {}", address(), cause,
              remedy.empty() ? "Check the host and port, and that the server is up." : remedy);
}

void Server::throw_query_error(std::string_view state, std::string_view message) const {
  interrupter_.check();
  const std::string cause = gist(message);
  const RoleTraits& role = traits_of(role_);
  if (state.empty() || state.starts_with("08") || state.starts_with("57P")) {
    throw Error(role.unreachable, "the connection to PostgreSQL at {} was lost: {}.", address(),
                cause);
  }
  if (state == "55P03" || state == "40P01") {
    throw Error(role_ == Role::kSource ? Reason::kTableBusy : role.failed,
                "another session on the {} holds a lock: {}.", role.noun, cause);
  }
  if (state == "42501") {
    throw Error(role.denied, "the {} refused {}: {}. Grant the right that is missing.", role.noun,
                endpoint_.user, cause);
  }
  if (role_ == Role::kCatalog && (state == "42P01" || state == "3F000")) {
    throw Error(Reason::kNotFound, "PostgreSQL at {} reported: {}.", address(), cause);
  }
  if (state == "42704" && cause.starts_with("publication")) {
    throw Error(Reason::kPublicationChanged,
                "{} at this point of the source's log, so changes are missing. {}", cause,
                kCopyAgainRemedy);
  }
  throw Error(role.failed, "PostgreSQL at {} reported: {} (SQLSTATE {}).", address(), cause, state);
}

}  // namespace millrace::postgres
