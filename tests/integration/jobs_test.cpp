#include <fmt/core.h>
#include <gmock/gmock.h>

#include <future>

#include "integration/postgres_test.h"

namespace millrace::harness {
namespace {

class PostgresJobs : public PostgresTest {
 protected:
  void create_named_job(const std::string& name, const Properties& from) {
    service_.ask(fmt::format("CREATE JOB {} ON STREAMING FROM POSTGRES ({}) TO DATABASE replica",
                             name, property_list(from)));
  }

  std::string url_with(const std::string& credentials) const {
    return fmt::format("postgres://{}@127.0.0.1:{}/{}", credentials, source_.port(),
                       kSourceDatabase);
  }
};

TEST_F(PostgresJobs, ALongCopyDoesNotStarveManyOthers) {
  constexpr int kJobs = 12;
  write(
      "CREATE TABLE slow (id int PRIMARY KEY); INSERT INTO slow SELECT generate_series(1, 50000)");
  bed_.create_job({{"include_tables", "slow"},
                   {"snapshot_split_size", "10"},
                   {"snapshot_max_rows_per_second", "100"}});

  for (int i = 0; i < kJobs; ++i) {
    const std::string name = fmt::format("t{}", i);
    write(
        fmt::format("CREATE TABLE {0} (id int PRIMARY KEY, v int);"
                    "INSERT INTO {0} SELECT generate_series(1, 500), {1}",
                    name, i));
    Properties from = source_.login();
    from.insert({{"include_tables", name}, {"snapshot_split_size", "50"}});
    create_named_job(name, from);
  }
  service_.kill();
  service_.start();
  for (int i = 0; i < kJobs; ++i) {
    const std::string name = fmt::format("t{}", i);
    write(fmt::format("UPDATE {} SET v = -v WHERE id % 3 = 0", name));
    service_.ask(fmt::format("WAIT FOR JOB {} TIMEOUT 60", name));
    bed_.require_equal_table(name, name);
  }
  EXPECT_EQ(service_.ask("SELECT State FROM job_tables() WHERE JobName = 'j'"), "COPYING");
}

TEST_F(PostgresJobs, AltersAtTheSameTimeDoNotUndoEachOther) {
  write("CREATE TABLE t (id int PRIMARY KEY)");
  bed_.create_job();
  const std::vector<std::string> keys{"snapshot_split_size", "snapshot_parallelism",
                                      "snapshot_max_rows_per_second"};
  std::vector<std::future<std::string>> alters;
  alters.reserve(keys.size());
  for (const std::string& key : keys) {
    alters.push_back(
        std::async(std::launch::async, &Service::ask, &service_,
                   fmt::format("ALTER JOB j FROM POSTGRES ('{}' = '7') TO DATABASE replica", key)));
  }
  for (auto& alter : alters) alter.get();
  for (const std::string& key : keys)
    EXPECT_THAT(service_.ask("SHOW CREATE JOB j"), testing::HasSubstr(key));
}

TEST_F(PostgresJobs, TwoInstallationsWithTheSameJobNameShareNothing) {
  write("CREATE TABLE t (id int PRIMARY KEY)");
  Testbed other(source_);
  bed_.create_job();
  other.create_job();
  other.wait_for_job();
  other.service().ask("DROP JOB j");
  write("INSERT INTO t VALUES (1)");
  bed_.require_equal();
}

TEST_F(PostgresJobs, APasswordInTheUrlIsDecodedAndNeverShown) {
  write("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
  bed_.source().connect_as_admin()->ask(
      fmt::format("ALTER ROLE app PASSWORD '{}@/'", kSourcePassword));
  create_named_job("j", {{"url", url_with(fmt::format("app:{}%40%2F", kSourcePassword))}});
  bed_.require_equal();
  for (const char* sql : {"SELECT * FROM jobs()", "SELECT * FROM tasks()", "SHOW JOBS",
                          "SHOW STREAMING JOB j", "SHOW CREATE JOB j"}) {
    EXPECT_THAT(service_.ask(sql), testing::Not(testing::HasSubstr(kSourcePassword))) << sql;
  }
}

TEST_F(PostgresJobs, ReadsThePasswordFromAFile) {
  write("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
  const ScratchFolder folder;
  const Properties from = {{"url", url_with("app")}, {"password_file", folder / "password"}};
  EXPECT_THAT(refusal_of([&] { create_named_job("j", from); }),
              testing::HasSubstr(folder / "password"));
  write_file(folder / "password", fmt::format("{}\n", kSourcePassword));
  create_named_job("j", from);
  bed_.require_equal();
}

TEST_F(PostgresJobs, ALeftOutValueReachesNoFile) {
  write(
      "CREATE TABLE t (id int PRIMARY KEY, card text); ALTER TABLE t REPLICA IDENTITY FULL;"
      "INSERT INTO t VALUES (1, 'confidential by copy')");
  bed_.create_job({{"table.t.exclude_columns", "card"}});
  bed_.wait_for_job();
  write("INSERT INTO t VALUES (2, 'confidential by log'); UPDATE t SET id = -id");
  bed_.require_equal({"t.card"});
  service_.kill();

  const auto lacks_it = testing::Not(testing::HasSubstr("confidential"));
  EXPECT_THAT(service_.log(), lacks_it);
  for (const auto& entry : std::filesystem::recursive_directory_iterator(service_.data_folder())) {
    if (entry.is_regular_file()) {
      EXPECT_TRUE(testing::Value(read_file(entry.path()), lacks_it)) << entry.path();
    }
  }
}

}  // namespace
}  // namespace millrace::harness
