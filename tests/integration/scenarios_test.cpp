#include <gtest/gtest.h>

#include <algorithm>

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

}  // namespace
}  // namespace millrace::harness
