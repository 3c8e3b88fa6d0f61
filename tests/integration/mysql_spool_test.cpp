// What the file of a prepared XA transaction holds.
#include <gmock/gmock.h>

#include "integration/mysql_test.h"

namespace millrace::harness {
namespace {

class MysqlSpool : public MysqlTest {
 protected:
  // MariaDB's compressed rows must be unpacked to be sifted.
  MysqlSpool()
      : MysqlTest({"--loose-log-bin-compress=ON", "--loose-log-bin-compress-min-len=10"}) {}

  std::string spooled() {
    std::string bytes;
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(service_.data_folder() / "spool")) {
      if (entry.is_regular_file()) bytes += read_file(entry.path());
    }
    return bytes;
  }
};

TEST_F(MysqlSpool, LacksWhatTheJobLeavesOut) {
  write(R"(CREATE TABLE parent (card text, id int PRIMARY KEY);
           CREATE TABLE t (id int PRIMARY KEY, card text, note text, up int,
                           FOREIGN KEY (up) REFERENCES parent (id) ON DELETE CASCADE);
           CREATE TABLE other (card varchar(20) PRIMARY KEY);
           INSERT INTO parent VALUES ('secret 1', 7);
           INSERT INTO t VALUES (1, 'secret 2', '', NULL), (2, 'secret 3', '', 7))");
  bed_.create_job({{"include_tables", "t"}, {"table.t.exclude_columns", "card"}});
  bed_.wait_for_job();
  bed_.replica()->run("INSERT INTO t (id) VALUES (-1)");
  const auto writer = source_.connect();
  writer->run(R"(XA START 'x';
                 INSERT INTO t VALUES (3, 'secret 4', 'in the open', NULL);
                 UPDATE t SET card = 'secret 5', note = 'changed' WHERE id = 1;
                 DELETE FROM parent;
                 INSERT INTO other VALUES ('secret 6');
                 XA END 'x'; XA PREPARE 'x')");
  bed_.wait_for_job();
  EXPECT_THAT(spooled(), testing::HasSubstr("in the open"));
  EXPECT_THAT(spooled(), testing::Not(testing::HasSubstr("secret")));

  service_.kill();
  service_.start();
  writer->run("XA COMMIT 'x'");
  bed_.wait_for_job();
  EXPECT_EQ(bed_.replica()->ask("SELECT id, coalesce(note, 'planted') FROM t ORDER BY id"),
            "-1|planted; 1|changed; 3|in the open")
      << "only a new copy would remove the planted row";
}

}  // namespace
}  // namespace millrace::harness
