#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "support/mysql_installation.h"
#include "support/mysql_server.h"
#include "support/testbed.h"

namespace millrace::harness {

// For the cases that a scenario file cannot express. A suite whose name starts with Mysql runs on
// MariaDB and on MySQL.
class MysqlTest : public testing::Test {
 protected:
  explicit MysqlTest(ServerOptions options = {}) : source_(std::move(options)) {}

  void write(const std::string& sql) { source_.ask(sql); }
  std::string copied_ids() { return bed_.replica()->ask("SELECT id FROM t ORDER BY id"); }
  std::string current_offset() { return service_.ask("SELECT CurrentOffset FROM jobs()"); }

  void await_stop(const std::string& reason) {
    bed_.await("SELECT Status, Health, ErrorMsg ->> 'code', ErrorMsg ->> 'reason' FROM jobs()",
               R"(PAUSED\|NEEDS_ACTION\|CANNOT_RESUME_ERR\|)" + reason);
  }

  MysqlServer source_;
  Testbed bed_{source_};
  Service& service_ = bed_.service();
};

// Whether GTIDs are on, for a parameterised suite.
inline std::vector<bool> gtid_choices() {
  return testing_mariadb() ? std::vector{true} : std::vector{true, false};
}

inline std::string gtid_choice_name(const testing::TestParamInfo<bool>& choice) {
  return choice.param ? "with_gtids" : "without_gtids";
}

}  // namespace millrace::harness
