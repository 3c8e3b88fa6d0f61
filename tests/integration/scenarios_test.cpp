#include <gtest/gtest.h>

#include <algorithm>

#include "support/mysql_installation.h"
#include "support/mysql_server.h"
#include "support/postgres_server.h"
#include "support/scenario.h"
#include "support/scenario_file.h"

namespace millrace::harness {
namespace {

std::string case_name(const testing::TestParamInfo<std::filesystem::path>& file) {
  std::string name = file.param.stem();
  std::ranges::replace(name, '-', '_');
  return name;
}

using PostgresScenario = testing::TestWithParam<std::filesystem::path>;

TEST_P(PostgresScenario, Plays) {
  PostgresServer source;
  play_scenario(GetParam(), source);
}

INSTANTIATE_TEST_SUITE_P(, PostgresScenario, testing::ValuesIn(scenario_files("postgres")),
                         case_name);

std::vector<std::filesystem::path> mysql_scenarios() {
  std::vector<std::filesystem::path> files = scenario_files("mysql");
  std::erase_if(files, [](const auto& file) { return !mysql_meets(declared_in(file, "needs")); });
  return files;
}

using MysqlScenario = testing::TestWithParam<std::filesystem::path>;

TEST_P(MysqlScenario, Plays) {
  MysqlServer source(declared_in(GetParam(), "options"));
  play_scenario(GetParam(), source);
}

INSTANTIATE_TEST_SUITE_P(, MysqlScenario, testing::ValuesIn(mysql_scenarios()), case_name);

}  // namespace
}  // namespace millrace::harness
