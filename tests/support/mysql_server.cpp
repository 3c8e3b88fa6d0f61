#include "support/mysql_server.h"

#include "support/certificate.h"
#include "support/failure.h"
#include "support/mysql_installation.h"
#include "support/mysql_tables.h"
#include "support/pattern.h"
#include "support/waiting.h"

namespace millrace::harness {
namespace {

// None of this is logged, so a replica starts out equal to its primary.
constexpr const char* kMysqlSetUp = R"(
  SET sql_log_bin = 0;
  CREATE USER {0}@'127.0.0.1' IDENTIFIED BY '{1}';
  GRANT SELECT, LOCK TABLES, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO {0}@'127.0.0.1';
  CREATE DATABASE {2} CHARACTER SET utf8mb4;
  CREATE DATABASE series;
  CREATE VIEW series.numbers AS
    WITH RECURSIVE s (g) AS (SELECT 1 UNION ALL SELECT g + 1 FROM s WHERE g < 1000) SELECT g FROM s)";

}  // namespace

MysqlServer::MysqlServer(ServerOptions options) : options_(std::move(options)) {
  // The odd time zone shows up any value that depends on it.
  options_.insert(options_.begin(),
                  {"--bind-address=127.0.0.1", "--socket=" + (folder_ / "socket").string(),
                   "--tmpdir=" + folder_.path().string(), "--server-id=" + own_port_.text(),
                   "--log-bin=binlog", "--relay-log=relay", "--default-time-zone=+05:45",
                   testing_mariadb() ? "--binlog-format=ROW" : "--mysqlx=OFF"});
  create_mysql_data(data_folder());
  start();
  connect_as_root_to("")->run(
      fmt::format(kMysqlSetUp, kSourceUser, kSourcePassword, kSourceDatabase));
}

Properties MysqlServer::login() const {
  return {{"jdbc_url", fmt::format("jdbc:mysql://127.0.0.1:{}/{}", port_, kSourceDatabase)},
          {"user", kSourceUser},
          {"password", kSourcePassword}};
}

std::unique_ptr<SqlClient> MysqlServer::connect_as_admin() {
  return connect_as_root_to(kSourceDatabase);
}

std::unique_ptr<SqlClient> MysqlServer::connect_as_root_to(const std::string& database) const {
  return connect_mysql(
      {.port = port_, .user = "root", .database = database, .multiple_statements = true});
}

void MysqlServer::start() {
  std::vector<std::string> words = mysql_server_command(data_folder());
  words.insert(words.end(), options_.begin(), options_.end());
  words.push_back(fmt::format("--port={}", port_));
  const std::filesystem::path log = folder_ / "log";
  ChildProcess& process = process_.emplace(Command{.words = words}, log);
  const bool ready = eventually([&] {
    if (!process.running()) fail("{} ended while starting:\n{}", words.front(), read_file(log));
    try {
      return connect_as_root_to("") != nullptr;
    } catch (const Disconnection&) {
      return false;
    }
  });
  if (!ready) fail("{} does not answer:\n{}", words.front(), read_file(log));
}

void MysqlServer::end_with(int signal) {
  process_.value().send(signal);
  process_.value().wait();
}

void MysqlServer::cut_connections() {
  const auto admin = connect_as_admin();
  for (const Row& row : admin->run(fmt::format(
           "SELECT id FROM information_schema.processlist WHERE user = '{}'", kSourceUser))) {
    try {
      admin->run("KILL " + row[0].value());
    } catch (const Refusal& refusal) {
      // It may have ended meanwhile.
      if (!matches_part(refusal.what(), "Unknown thread")) throw;
    }
  }
}

std::vector<std::string> MysqlServer::table_names() {
  return mysql_table_names(*connect_as_admin());
}

SourceTable MysqlServer::read_table(const std::string& name) {
  return read_mysql_table(*connect_as_admin(), name);
}

std::string MysqlServer::footprint() { return ask("SHOW DATABASES") + "; " + ask("SHOW TABLES"); }

BinlogPlace MysqlServer::log_end() {
  const Row newest = connect_as_admin()->run("SHOW BINARY LOGS").back();
  return {newest[0].value(), std::stoll(newest[1].value())};
}

void MysqlServer::restart_with(const ServerOptions& more) {
  stop();
  options_.insert(options_.end(), more.begin(), more.end());
  start();
}

std::filesystem::path MysqlServer::enable_tls(const std::string& certified_address) {
  const std::string key = folder_ / "server.key";
  std::string certificate = folder_ / "server.crt";
  output_of({.words = certificate_command(certified_address, key, certificate)});
  restart_with({"--ssl-key=" + key, "--ssl-cert=" + certificate});
  return certificate;
}

void MysqlServer::disable_tls() {
  restart_with({testing_mariadb() ? "--skip-ssl" : "--tls-version="});
}

void MysqlServer::follow(MysqlServer& primary) {
  if (testing_mariadb()) {
    ask(
        fmt::format("CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = {}, MASTER_USER = "
                    "'root', MASTER_USE_GTID = slave_pos",
                    primary.port_));
  } else {
    ask(
        fmt::format("CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = {}, "
                    "SOURCE_USER = 'root', SOURCE_AUTO_POSITION = {}",
                    primary.port_, primary.ask("SELECT @@gtid_mode = 'ON'")));
  }
  ask("START REPLICA");
}

void MysqlServer::catch_up_with(MysqlServer& primary) {
  const BinlogPlace end = primary.log_end();
  if (ask(fmt::format("SELECT {}_POS_WAIT('{}', {}, {}) >= 0",
                      testing_mariadb() ? "MASTER" : "SOURCE", end.file, end.offset,
                      kPatience.count())) != "1") {
    fail("the replica does not catch up: {}", ask("SHOW REPLICA STATUS"));
  }
}

void MysqlServer::take_address_of(const MysqlServer& other) {
  stop();
  port_ = other.port_;
  start();
}

ServerOptions gtid_options(bool on) {
  if (testing_mariadb()) return {};
  return {on ? "--gtid-mode=ON" : "--gtid-mode=OFF", "--enforce-gtid-consistency=ON"};
}

}  // namespace millrace::harness
