#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>
#include <thread>

#include "integration/postgres_test.h"

namespace millrace::harness {
namespace {

using PostgresRecovery = PostgresTest;

TEST_F(PostgresRecovery, StopsWhenTheDestinationIsRestoredToAnOlderCopy) {
  write("CREATE TABLE t (id int PRIMARY KEY)");
  bed_.create_job();
  bed_.require_equal();
  const ScratchFolder backup;
  service_.stop();
  copy(service_.data_folder() / "databases", backup.path());

  service_.start();
  write("INSERT INTO t VALUES (1)");
  const std::string written = ask_source("SELECT pg_current_wal_lsn()");
  bed_.require_equal();
  const std::string acknowledged =
      fmt::format("SELECT confirmed_flush_lsn >= '{}' FROM pg_replication_slots", written);
  await_answer([&] { return ask_source(acknowledged); }, "t");
  service_.stop();

  remove_all(service_.data_folder() / "databases");
  copy(backup.path(), service_.data_folder() / "databases");
  write("INSERT INTO t VALUES (2)");
  service_.start();
  bed_.await("SELECT Health, ErrorMsg FROM jobs()", "NEEDS_ACTION.*DESTINATION_RESTORED.*");
  EXPECT_EQ(bed_.replica()->ask("SELECT count(*) FROM t"), "0");
}

constexpr int kAccounts = 500;
constexpr int kFaults = 12;
constexpr int kReadingsPerFaultMax = 40;

// Each transfer takes from one table what it gives to another, counts itself, and moves an account
// with a large value, which the log leaves out, to a new key.
constexpr const char* kBank = R"(
  CREATE TABLE payers (id int PRIMARY KEY, cents int);
  CREATE TABLE payees (id int PRIMARY KEY, cents int, contract text);
  ALTER TABLE payees ALTER contract SET STORAGE EXTERNAL;
  CREATE TABLE transfers (id int PRIMARY KEY);
  INSERT INTO payers SELECT g, 0 FROM generate_series(1, {0}) g;
  INSERT INTO payees SELECT g, 0, repeat(md5(g::text), 100) FROM generate_series(1, {0}) g)";

constexpr const char* kTransfer = R"(
  UPDATE payers SET cents = cents - {0} WHERE id = {1};
  INSERT INTO transfers SELECT count(*) + 1 FROM transfers;
  UPDATE payees SET cents = cents + {0}, id = -id WHERE id IN ({2}, -{2}))";

class PostgresUnderFire : public PostgresTest, public testing::WithParamInterface<unsigned> {
 protected:
  void transfer_until(const std::stop_token& stop) {
    std::mt19937 random(GetParam() + 1);
    const auto client = source_.connect();
    while (!stop.stop_requested()) {
      client->run(fmt::format(kTransfer, 1 + random() % 99, 1 + random() % kAccounts,
                              1 + random() % kAccounts));
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  }

  void check_a_reading() {
    const Row row = bed_.replica()
                        ->run(
                            "SELECT (SELECT sum(cents) FROM payers) + (SELECT sum(cents) FROM "
                            "payees), count(*), ifnull(max(id), 0) FROM transfers")
                        .at(0);
    EXPECT_EQ(row[0], "0") << "a reader saw part of a transaction";
    EXPECT_EQ(row[1], row[2]) << "a reader saw transactions out of order";
    const int transfers = std::stoi(row[1].value());
    EXPECT_GE(transfers, transfers_seen_) << "the copy went back in time";
    transfers_seen_ = transfers;
  }

  void cause_faults(bool live) {
    for (int fault = 0; fault < kFaults && !HasFailure(); ++fault) {
      for (auto left = 1 + random_() % kReadingsPerFaultMax; left > 0; --left) {
        if (live) check_a_reading();
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
      }
      if (random_() % 4 == 0) {
        source_.cut_connections();
      } else {
        service_.kill();
        service_.start();
      }
    }
  }

 private:
  std::mt19937 random_{GetParam()};
  int transfers_seen_ = 0;
};

TEST_P(PostgresUnderFire, ReadersSeeWholeTransactionsInOrder) {
  write(fmt::format(kBank, kAccounts));
  {
    const std::jthread writer(
        [this](const std::stop_token& stop) { EXPECT_NO_THROW(transfer_until(stop)); });
    bed_.create_job({{"snapshot_split_size", "10"}, {"snapshot_max_rows_per_second", "600"}});
    cause_faults(/*live=*/false);
    bed_.await("SELECT DISTINCT State FROM job_tables()", "LIVE");
    cause_faults(/*live=*/true);
  }
  bed_.require_equal();
  check_a_reading();
}

INSTANTIATE_TEST_SUITE_P(Seed, PostgresUnderFire, testing::Values(1, 2),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace millrace::harness
