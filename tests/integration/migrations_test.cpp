// Random DDL, writes and kills on real servers. The seed fixes the statements and the faults, but
// not how far the service has got when each comes.
#include <gtest/gtest.h>

#include <array>
#include <thread>

#include "support/failure.h"
#include "support/mysql_server.h"
#include "support/postgres_server.h"
#include "support/random_table.h"
#include "support/seed.h"
#include "support/testbed.h"

namespace millrace::harness {
namespace {

constexpr int kActs = 4;
constexpr int kStatementsPerAct = 120;
constexpr unsigned kStatementsPerDdl = 10;
constexpr unsigned kStatementsPerFault = 40;
constexpr std::chrono::milliseconds kStatementPause{10};

class Migrations {
 public:
  Migrations(SourceServer& source, Dialect dialect, Target target = Target::kEmbedded)
      : bed_(source, target),
        client_(source.connect()),
        tables_{{{"one", RandomTable::Shape::kKeyed, dialect, random_},
                 {"two", RandomTable::Shape::kKeyed, dialect, random_},
                 {"bag", RandomTable::Shape::kKeyless, dialect, random_}}} {}

  void play() {
    for (RandomTable& table : tables_) run(table.create());
    bed_.create_job({{"exclude_tables", "spare_*"},
                     {"snapshot_split_size", "20"},
                     {"snapshot_max_rows_per_second", "1500"}});
    // Comparing after each act catches a wrong row before some later copy mends it.
    for (int act = 0; act < kActs; ++act) {
      for (int i = 0; i < kStatementsPerAct; ++i) step();
      if (down_) toggle_service();
      bed_.require_equal();
    }
    const Rows verdicts = bed_.service().connect()->run("VERIFY JOB j");
    EXPECT_EQ(verdicts.size(), tables_.size());
    for (const Row& verdict : verdicts) EXPECT_EQ(verdict.at(1), "OK") << shown(verdicts);
  }

 private:
  void step() {
    RandomTable& table = tables_.at(random_.between(0, static_cast<int>(tables_.size()) - 1));
    run(random_.one_in(kStatementsPerDdl) ? table.alter() : table.write());
    if (random_.one_in(down_ ? kStatementsPerDdl : kStatementsPerFault)) toggle_service();
    std::this_thread::sleep_for(kStatementPause);
  }

  void toggle_service() {
    if (down_) {
      bed_.service().start();
    } else {
      bed_.service().kill();
    }
    down_ = !down_;
  }

  void run(const std::string& sql) {
    try {
      client_->run(sql);
    } catch (const Refusal& refusal) {
      fail("the source refused {}: {}", sql, refusal.what());
    }
  }

  RandomValues random_{announced_seed()};
  Testbed bed_;
  std::unique_ptr<SqlClient> client_;
  std::array<RandomTable, 3> tables_;
  bool down_ = false;
};

TEST(PostgresMigrations, LeaveAnEqualCopy) {
  PostgresServer source;
  Migrations(source, Dialect::kPostgres).play();
}

TEST(MysqlMigrations, LeaveAnEqualCopy) {
  MysqlServer source;
  Migrations(source, Dialect::kMysql).play();
}

TEST(PostgresMigrations, LeaveAnEqualCopyInPostgres) {
  PostgresServer source;
  Migrations(source, Dialect::kPostgres, Target::kPostgres).play();
}

TEST(MysqlMigrations, LeaveAnEqualCopyInPostgres) {
  MysqlServer source;
  Migrations(source, Dialect::kMysql, Target::kPostgres).play();
}

TEST(PostgresMigrations, LeaveAnEqualCopyInIceberg) {
  PostgresServer source;
  Migrations(source, Dialect::kPostgres, Target::kIceberg).play();
}

TEST(MysqlMigrations, LeaveAnEqualCopyInIceberg) {
  MysqlServer source;
  Migrations(source, Dialect::kMysql, Target::kIceberg).play();
}

}  // namespace
}  // namespace millrace::harness
