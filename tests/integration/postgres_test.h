#pragma once

#include <gtest/gtest.h>

#include "support/postgres_server.h"
#include "support/testbed.h"

namespace millrace::harness {

// For the cases that a scenario file cannot express.
class PostgresTest : public testing::Test {
 protected:
  void write(const std::string& sql) { source_.connect()->run(sql); }
  std::string ask_source(const std::string& sql) { return source_.connect_as_admin()->ask(sql); }

  PostgresServer source_;
  Testbed bed_{source_};
  Service& service_ = bed_.service();
};

}  // namespace millrace::harness
