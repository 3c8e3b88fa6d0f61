// ALTER JOB and RESYNC take a job to another server or another place in the binlog.
#include <gmock/gmock.h>

#include "integration/mysql_test.h"

namespace millrace::harness {
namespace {

class MysqlMove : public MysqlTest {
 protected:
  MysqlMove() : MysqlTest(gtid_options(true)) {
    write("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
    bed_.create_job();
    bed_.require_equal();
  }

  void point_job_at(const MysqlServer& server) {
    service_.ask(fmt::format("ALTER JOB j FROM MYSQL ({}) TO DATABASE replica",
                             property_list(server.login())));
  }

  void move_job_to(const BinlogPlace& place) {
    service_.ask(fmt::format(R"(ALTER JOB j PROPERTIES ('offset' = '{{"file":"{}","pos":"{}"}}'))",
                             place.file, place.offset));
  }

  static ServerOptions replica_options() {
    return testing_mariadb() ? ServerOptions{"--log-slave-updates"} : gtid_options(true);
  }
};

TEST_F(MysqlMove, FollowsAPromotedReplicaOnAnotherPort) {
  MysqlServer standby(replica_options());
  // The two logs get different names and offsets for the same transaction.
  standby.ask("FLUSH LOCAL BINARY LOGS; FLUSH LOCAL BINARY LOGS");
  standby.follow(source_);
  bed_.replica()->run("INSERT INTO t VALUES (-1)");
  service_.kill();
  write("INSERT INTO t VALUES (2)");
  standby.catch_up_with(source_);
  standby.stop_following();
  source_.crash();
  standby.ask("INSERT INTO t VALUES (3)");

  service_.start();
  bed_.await("SELECT Health FROM jobs()", "RETRYING");
  point_job_at(standby);
  bed_.wait_for_job();
  EXPECT_EQ(copied_ids(), "-1; 1; 2; 3") << "only a new copy would remove the planted row";

  service_.kill();
  standby.ask("DELETE FROM t WHERE id = 1");
  service_.start();
  bed_.wait_for_job();
  EXPECT_EQ(copied_ids(), "-1; 2; 3");
}

// It has its old identity, and a binlog that no longer reaches to where the copy was read.
TEST_F(MysqlMove, ReturnsToAPrimaryThatWasRebuilt) {
  MysqlServer standby(replica_options());
  standby.follow(source_);
  standby.catch_up_with(source_);
  point_job_at(standby);
  bed_.wait_for_job();
  write("INSERT INTO t VALUES (2)");
  standby.catch_up_with(source_);
  standby.stop_following();
  bed_.wait_for_job();

  // No dump thread may hold the binlog.
  source_.restart_with({});
  write(testing_mariadb()
            ? fmt::format("RESET MASTER; SET GLOBAL gtid_binlog_state = '{}'",
                          source_.ask("SELECT @@global.gtid_binlog_state"))
            : fmt::format("RESET BINARY LOGS AND GTIDS; SET GLOBAL gtid_purged = '{}'",
                          source_.ask("SELECT @@global.gtid_executed")));
  point_job_at(source_);
  bed_.wait_for_job();
  service_.kill();
  service_.start();
  bed_.wait_for_job();
  write("INSERT INTO t VALUES (3)");
  bed_.wait_for_job();
  EXPECT_EQ(copied_ids(), "1; 2; 3");
}

TEST_F(MysqlMove, PassesOverATransaction) {
  service_.ask("PAUSE JOB j");
  write("INSERT INTO t VALUES (2)");
  const BinlogPlace after = source_.log_end();
  write("INSERT INTO t VALUES (3)");
  move_job_to(after);
  service_.ask("RESUME JOB j");
  bed_.wait_for_job();
  EXPECT_EQ(copied_ids(), "1; 3");
}

TEST_F(MysqlMove, BackwardsRepeatsNoRowOfATableWithNoKey) {
  write("CREATE TABLE bag (n int); INSERT INTO bag VALUES (1)");
  bed_.require_equal();
  const BinlogPlace before = source_.log_end();
  write("INSERT INTO bag VALUES (2); INSERT INTO t VALUES (2)");
  bed_.require_equal();
  move_job_to(before);
  write("INSERT INTO bag VALUES (3)");
  bed_.require_equal();
}

TEST_F(MysqlMove, BackwardsKeepsRowsThatMovedWithoutTheirValues) {
  write("CREATE TABLE m (id int PRIMARY KEY, v int); INSERT INTO m VALUES (1, 10), (5, 50)");
  bed_.require_equal();
  const BinlogPlace before = source_.log_end();
  write("SET binlog_row_image = MINIMAL; UPDATE m SET id = id + 1; INSERT INTO m VALUES (5, 51)");
  bed_.require_equal();
  move_job_to(before);
  bed_.require_equal();
}

TEST_F(MysqlMove, ResyncRevivesAJobThatLostItsBinlog) {
  service_.kill();
  write("UPDATE t SET id = 2; FLUSH BINARY LOGS");
  // A file stays for as long as a dump thread or crash recovery may need it.
  const std::string newest = source_.log_end().file;
  await_answer(
      [&] {
        source_.cut_connections();
        return source_.ask(fmt::format("PURGE BINARY LOGS TO '{}'; SHOW BINARY LOGS", newest));
      },
      newest + ".*");
  service_.start();
  await_stop("BINLOG_LOST");
  EXPECT_THAT(service_.ask("SELECT ErrorMsg FROM jobs()"), testing::HasSubstr("RESYNC JOB"));
  EXPECT_EQ(copied_ids(), "1");

  service_.ask("RESYNC JOB j");
  bed_.require_equal();
  write("INSERT INTO t VALUES (3)");
  bed_.require_equal();
}

}  // namespace
}  // namespace millrace::harness
