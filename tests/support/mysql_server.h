#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "support/machine.h"
#include "support/process.h"
#include "support/source_server.h"

namespace millrace::harness {

using ServerOptions = std::vector<std::string>;

struct BinlogPlace {
  std::string file;
  std::int64_t offset = 0;
};

// MySQL or MariaDB, as mysql_installation.h chooses, with its default log settings except that the
// binlog is on and holds rows. The view `series.numbers` has a column `g` from 1 to 1000.
class MysqlServer final : public SourceServer {
 public:
  explicit MysqlServer(ServerOptions options = {});

  std::string family() const override { return "MYSQL"; }
  Properties login() const override;
  // kSourceUser cannot write, so this is root too.
  std::unique_ptr<SqlClient> connect() override { return connect_as_admin(); }
  std::unique_ptr<SqlClient> connect_as_admin() override;
  void start() override;
  void stop() override { end_with(SIGTERM); }
  void crash() override { end_with(SIGKILL); }
  void cut_connections() override;
  std::vector<std::string> table_names() override;
  SourceTable read_table(const std::string& name) override;
  std::string footprint() override;

  std::string ask(const std::string& sql) { return connect_as_admin()->ask(sql); }
  BinlogPlace log_end();
  std::filesystem::path data_folder() const { return folder_ / "data"; }

  // Later options override earlier ones.
  void restart_with(const ServerOptions& more);
  // Restarts with TLS on, and returns the server's self-signed certificate.
  std::filesystem::path enable_tls(const std::string& certified_address);
  void disable_tls();

  // A frozen server keeps its connections open and answers none of them.
  void freeze() { process_.value().send(SIGSTOP); }
  void thaw() { process_.value().send(SIGCONT); }

  // Replicates from the start of the primary's log, by GTID if it has them.
  void follow(MysqlServer& primary);
  void catch_up_with(MysqlServer& primary);
  void stop_following() { ask("STOP REPLICA; RESET REPLICA ALL"); }
  // Restarts on the port of a server that is down.
  void take_address_of(const MysqlServer& other);

 private:
  std::unique_ptr<SqlClient> connect_as_root_to(const std::string& database) const;
  void end_with(int signal);

  ScratchFolder folder_;
  ReservedPort own_port_;
  int port_ = own_port_.number();
  ServerOptions options_;
  std::optional<ChildProcess> process_;
};

// Turns MySQL's GTIDs on or off, whatever the version's default. MariaDB always has its own.
ServerOptions gtid_options(bool on);

}  // namespace millrace::harness
