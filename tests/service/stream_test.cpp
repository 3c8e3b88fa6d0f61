#include <gmock/gmock.h>

#include <array>
#include <numeric>
#include <random>

#include "metadata/catalog_registry.h"
#include "service/engine/connectors.h"
#include "service/engine/embedded_ddl.h"
#include "service/engine/stream_reader.h"
#include "sql/results.h"
#include "sql/syntax/parser.h"
#include "support/machine.h"

namespace millrace {
namespace {

// A job's destination, fed by hand with the changes of a table (id, a, b).
class Streams : public testing::Test {
 protected:
  using Rows = std::vector<std::array<int, 3>>;
  static constexpr int kAbsent = -1;

  Streams() {
    store_->create("d");
    const ColumnType integer{TypeKind::kInteger};
    table_.schema = {.name = {"public", "s"},
                     .columns = {{"id", integer}, {"a", integer}, {"b", integer}},
                     .key = {0}};
  }

  template <typename Kind>
  void define(const std::string& text) {
    run_table_statement(*store_, "d", std::get<Kind>(sql::parse(text)), {});
  }

  std::unique_ptr<Destination> destination_for(const std::string& uid, const std::string& insert,
                                               const std::string& where = "1") {
    const auto statement = sql::parse(
        fmt::format("CREATE JOB j ON STREAMING DO INSERT INTO d.t {} FROM cdc_stream('type' = "
                    "'postgres', 'url' = 'postgres://u@localhost/x', 'table' = 's') WHERE {}",
                    insert, where));
    Findings findings;
    const auto spec = make_spec(uid, std::get<sql::CreateJob>(statement).definition, findings);
    findings.refuse_on_problems();
    table_.target = spec->options.selection.target_name(table_.schema.name);
    return ConnectorRegistry(store_, catalogs_, scratch_ / "spool", scratch_ / "staging")
        .make_destination(*spec);
  }

  std::string problems(const std::string& uid, const std::string& insert) {
    Findings findings;
    const auto destination = destination_for(uid, insert);
    destination->check({table_}, ExistingTables::kRefuse, findings);
    return join(findings.problems());
  }

  void start(const std::string& insert, const std::string& where = "1",
             ExistingTables existing = ExistingTables::kRefuse) {
    destination_ = destination_for("0a", insert, where);
    destination_->claim();
    write([&](auto& to) { to.create_table(table_, existing); });
    table_.has_target = true;
  }

  void write(const std::function<void(DestinationTransaction&)>& change) {
    const auto transaction = destination_->begin([] {});
    change(*transaction);
    transaction->commit();
  }

  RowSelection selection(const Rows& rows) {
    batch_.clear();
    for (const auto& row : rows) {
      for (const int n : row)
        batch_.append(n == kAbsent ? ValueView::absent() : ValueView::integer(n));
    }
    indexes_.resize(rows.size());
    std::iota(indexes_.begin(), indexes_.end(), 0);
    return {batch_, indexes_};
  }
  void upsert(const Rows& rows) {
    write([&](auto& to) { to.upsert(table_, selection(rows)); });
  }
  void remove(const Rows& rows) {
    write([&](auto& to) { to.remove(table_, selection(rows)); });
  }
  void update(const Rows& before_and_after) {
    selection(before_and_after);
    write([&](auto& to) { to.update(table_, batch_[0], batch_[1]); });
  }
  void copy_again(const Rows& rows) {
    table_.shadowed = true;
    write([&](auto& to) { to.create_shadow(table_); });
    upsert(rows);
    write([&](auto& to) { to.swap_in_shadow(table_); });
    table_.shadowed = false;
  }

  Verdict verify(const Rows& source, bool repair) {
    Verdict verdict;
    table_.audit = Audit{1, repair};
    write([&](auto& to) {
      to.begin_audit(table_);
      to.audit_rows(table_, selection(source));
      verdict = to.finish_audit(table_);
    });
    table_.audit.reset();
    return verdict;
  }

  void run_outside(const std::string& sql) {
    sqlite::Connection(store_->find("d").value(), sqlite::Connection::Mode::kReadWrite)
        .execute(sql);
  }

  std::string values(const std::string& query) {
    sqlite::Connection connection(store_->find("d").value(), sqlite::Connection::Mode::kReadOnly);
    std::vector<std::string> found;
    for (auto rows = connection.prepare(query); rows.step();) {
      found.push_back(to_display(rows.column(0)));
    }
    return join(found, " ");
  }
  std::string pairs() { return values("SELECT k || ':' || v FROM t ORDER BY rowid"); }

  harness::ScratchFolder scratch_;
  CatalogRegistry catalogs_;
  std::shared_ptr<embedded::Store> store_ = std::make_shared<embedded::Store>(scratch_ / "stores");
  FollowedTable table_{.id = 1, .state = TableState::kCopying};
  std::unique_ptr<Destination> destination_;
  RowBatch batch_{3};
  std::vector<std::uint32_t> indexes_;
};

TEST_F(Streams, KeepAMadeTargetEqualToTheSelect) {
  start("SELECT id AS k, a * 10 + b AS v, __DORIS_DELETE_SIGN__", "a > 0");
  upsert({{1, 1, 1}, {2, 0, 2}, {3, 3, 3}, {4, 4, 4}});
  upsert({{1, 0, 1}, {2, 2, 2}});
  update({{3, kAbsent, kAbsent}, {5, 5, kAbsent}});
  remove({{4, kAbsent, kAbsent}});
  EXPECT_EQ(pairs(), "2:22 5:53");
  copy_again({{5, 1, 1}, {6, 6, 6}});
  EXPECT_EQ(pairs(), "5:11 6:66");
  const Bound six{.column = "id", .among = {Value::integer(6)}};
  write([&](auto& to) { EXPECT_TRUE(to.remove_within(table_, {six})); });
  EXPECT_EQ(pairs(), "5:11");
  verify({{7, 7, 7}}, /*repair=*/true);
  EXPECT_EQ(pairs(), "7:77");
  write([&](auto& to) { to.truncate(table_); });
  EXPECT_EQ(pairs(), "");
}

TEST_F(Streams, RepairATargetInPlace) {
  run_outside("CREATE TABLE t (k INTEGER PRIMARY KEY, v, note DEFAULT 'none')");
  start("(k, v) SELECT id, a", "b > 0");
  const Rows rows{{1, 1, 1}, {2, 2, 1}, {3, 3, 1}, {4, 4, 0}};
  upsert(rows);
  run_outside(
      "UPDATE t SET note = 'mine'; UPDATE t SET v = 9 WHERE k = 2; DELETE FROM t WHERE k = 3; "
      "INSERT INTO t (k) VALUES (4), (5)");
  table_.whole = false;
  EXPECT_EQ(verify(rows, /*repair=*/false), (Verdict{4, 1, 0, 1, {"3", "2"}}));
  table_.whole = true;
  EXPECT_EQ(verify(rows, /*repair=*/true), (Verdict{4, 1, 2, 1, {"3", "4", "5", "2"}}));
  EXPECT_EQ(values("SELECT k || ':' || v || ':' || note FROM t"), "1:1:mine 2:2:mine 3:3:none");
  const Bound two{.column = "id", .among = {Value::integer(2)}};
  write([&](auto& to) { EXPECT_TRUE(to.remove_within(table_, {two})); });
  EXPECT_EQ(values("SELECT k || ':' || note FROM t"), "1:mine 3:none");
}

TEST_F(Streams, VerifyAWideTargetWithOddNames) {
  std::string select = R"(SELECT id, a AS "true", b AS c0)";
  for (int i = 0; i < 1500; ++i) select += fmt::format(", a + {0} AS n{0}", i);
  start(select);
  upsert({{1, 2, 3}, {2, 3, 4}});
  run_outside("UPDATE t SET n1499 = 0 WHERE id = 2");
  EXPECT_EQ(verify({{1, 2, 3}, {2, 3, 4}}, /*repair=*/false), (Verdict{2, 0, 0, 1, {"2"}}));
}

TEST_F(Streams, KeepOneOfTheRowsThatShareAKey) {
  define<sql::CreateTable>("CREATE TABLE t (k varchar(9) PRIMARY KEY, v int)");
  start("SELECT a, id * 10 + b", "b > 0");
  std::mt19937 random(1);
  const auto row = [&] {
    return std::array{static_cast<int>(random() % 6), static_cast<int>(random() % 3),
                      static_cast<int>(random() % 4)};
  };
  const std::string from = " FROM " + table_.target + " WHERE b > 0";
  for (int round = 0; round < 150; ++round) {
    if (round % 3 == 0) remove({row(), row()});
    upsert({row(), row(), row()});
    ASSERT_EQ(values("SELECT k FROM t ORDER BY k"),
              values("SELECT DISTINCT a" + from + " ORDER BY a"));
    ASSERT_EQ(values("SELECT k + 0, v FROM t EXCEPT SELECT a, id * 10 + b" + from), "");
  }
}

TEST_F(Streams, AppendEachChangeOnce) {
  define<sql::CreateTable>("CREATE TABLE t (k int, v int)");
  start("SELECT id, a");
  upsert({{1, 1, 0}, {2, 2, 0}});
  upsert({{1, 1, 0}, {2, 3, 0}});
  upsert({{2, 2, 0}});
  update({{1, kAbsent, kAbsent}, {1, 1, kAbsent}});
  EXPECT_EQ(pairs(), "1:1 2:2 2:3 2:2");
  table_.state = TableState::kLive;
  upsert({{1, 1, 0}});
  remove({{2, 0, 0}});
  copy_again({{1, 1, 0}, {3, 3, 0}});
  EXPECT_EQ(pairs(), "1:1 2:2 2:3 2:2 1:1 3:3");
}

TEST_F(Streams, FollowARenameAndStopAtALoss) {
  start("(k, v) SELECT id, a");
  FollowedTable after = table_;
  after.schema.columns[1].name = "z";
  after.known_as = {{"z", "a"}};
  write([&](auto& to) { to.alter_table(table_, after, {{"id"}, {"a"}, {"b"}}); });
  table_ = after;
  upsert({{1, 2, 3}});
  EXPECT_EQ(pairs(), "1:2");
  after.schema.columns.erase(after.schema.columns.begin() + 1);
  const auto drop = [&] {
    write([&](auto& to) { to.alter_table(table_, after, {{"id"}, {"b"}}); });
  };
  EXPECT_THAT(drop, sql::is_refused(Reason::kSchemaChanged, "column a"));
}

TEST_F(Streams, FollowRenamesFromStateThatLacksTheirRecords) {
  const auto rename_and_copy = [&](const std::string& missing, const std::string& name, int a) {
    run_outside("DELETE FROM _millrace_stream_0a WHERE kind IN (" + missing + ')');
    table_.schema.columns[1].name = name;
    table_.known_as = {{name, "a"}};
    copy_again({{1, 1, 0}, {2, a, 0}});
  };
  define<sql::CreateTable>("CREATE TABLE t (k int, v int)");
  start("SELECT id, a");
  upsert({{1, 1, 0}, {2, 2, 0}});
  rename_and_copy("'renamed', 'arrivals'", "y", 3);
  rename_and_copy("'arrivals'", "z", 4);
  EXPECT_EQ(pairs(), "1:1 2:2 2:3 2:4");
}

TEST_F(Streams, ReadTheFirstOfTwoNamesakesThatHaveNoArrivals) {
  start("(k, v) SELECT id, a");
  table_.schema.columns[1].name = "z";
  table_.known_as = {{"z", "a"}, {"b", "a"}};
  copy_again({{1, 2, 3}});
  EXPECT_EQ(pairs(), "1:2");
}

TEST_F(Streams, OwnTheirTargetUntilDropped) {
  using testing::HasSubstr;
  EXPECT_THAT(problems("0b", "(k) SELECT id, a"), HasSubstr("2 values for 1 columns"));
  start("(k, v) SELECT id, a");
  upsert({{1, 2, 3}});
  EXPECT_EQ(problems("0a", "(k, v) SELECT id, a"), "");
  EXPECT_THAT(problems("0a", "(k, v) SELECT id, b"), HasSubstr("create it anew"));
  EXPECT_THAT(problems("0b", "SELECT id, a"), HasSubstr("already writes"));
  EXPECT_THAT([&] { define<sql::DropTable>("DROP TABLE T"); },
              sql::is_refused(Reason::kReadOnly, "read-only"));
  EXPECT_THAT([&] { define<sql::CreateIndex>("CREATE UNIQUE INDEX i ON t (v)"); },
              sql::is_refused(Reason::kReadOnly, "read-only"));
  define<sql::CreateIndex>("CREATE INDEX i ON t (v DESC)");
  define<sql::DropIndex>("DROP INDEX i ON t");
  destination_->release();
  EXPECT_EQ(values("SELECT name FROM sqlite_schema WHERE name LIKE '%0a%'"), "");
  EXPECT_THAT(problems("0b", "SELECT id, a"), HasSubstr("holds rows"));
  define<sql::DropTable>("DROP TABLE t");
  table_.schema.key.clear();
  EXPECT_EQ(problems("0b", "SELECT id, a"), "");
}

// The same table with no key.
class BagStreams : public Streams {
 protected:
  BagStreams() { table_.schema.key.clear(); }

  // As a job reads a bag: in one transaction, which empties it again if the read is given up.
  void read(const Rows& rows, bool given_up = false) {
    write([&](auto& to) {
      to.truncate(table_);
      to.upsert(table_, selection(rows));
      if (given_up) to.truncate(table_);
    });
    if (!given_up) table_.state = TableState::kCatchingUp;
  }

  void start_merging(const std::string& columns) {
    run_outside("CREATE TABLE t (" + columns + "); INSERT INTO t VALUES (9, 9)");
    start("SELECT id, a", "1", ExistingTables::kMerge);
  }
};

TEST_F(BagStreams, KeepAKeyWhileAnyRowGivesIt) {
  define<sql::CreateTable>("CREATE TABLE t (k varchar(9) PRIMARY KEY, v int)");
  start("SELECT id, a", "a > 0");
  read({});
  std::mt19937 random(1);
  const auto row = [&] {
    return std::array{static_cast<int>(random() % 3), static_cast<int>(random() % 3),
                      static_cast<int>(random() % 2)};
  };
  const std::string from = " FROM " + table_.target + " WHERE a > 0";
  for (int round = 0; round < 150; ++round) {
    upsert({row(), row(), row()});
    remove({row(), row(), row(), row(), row(), row()});
    ASSERT_EQ(values("SELECT k FROM t ORDER BY k"),
              values("SELECT DISTINCT id" + from + " ORDER BY id"));
    ASSERT_EQ(values("SELECT k + 0, v FROM t EXCEPT SELECT id, a" + from), "");
  }
}

TEST_F(BagStreams, CountRowsOfWhichNoColumnIsRead) {
  define<sql::CreateTable>("CREATE TABLE t (k int PRIMARY KEY, v int)");
  start("SELECT 1, 2");
  read({{1, 1, 1}, {2, 2, 2}});
  remove({{1, 1, 1}, {3, 3, 3}});
  EXPECT_EQ(pairs(), "1:2");
  remove({{2, 2, 2}});
  EXPECT_EQ(pairs(), "");
}

TEST_F(BagStreams, AppendEachOfEqualRowsOnce) {
  start("SELECT id AS k, a AS v");
  read({{1, 1, 0}, {1, 1, 0}});
  upsert({{1, 1, 0}});
  remove({{1, 1, 0}});
  EXPECT_EQ(pairs(), "1:1 1:1 1:1");
  copy_again({{1, 1, 0}, {2, 2, 0}, {1, 1, 0}, {1, 1, 0}});
  EXPECT_EQ(pairs(), "1:1 1:1 1:1 2:2 1:1");
}

TEST_F(BagStreams, TakeBackTheRowsThatAFailedReadAppended) {
  start_merging("k INTEGER, v INTEGER");
  read({{1, 1, 0}, {2, 2, 0}}, /*given_up=*/true);
  EXPECT_EQ(pairs(), "9:9");
  read({{1, 1, 0}});
  EXPECT_EQ(pairs(), "9:9 1:1");
}

TEST_F(BagStreams, KeepMergedRowsThroughAFailedRead) {
  start_merging("k INTEGER PRIMARY KEY, v INTEGER");
  read({{1, 1, 0}, {2, 2, 0}}, /*given_up=*/true);
  EXPECT_EQ(pairs(), "9:9");
  read({{1, 1, 0}});
  EXPECT_EQ(pairs(), "1:1 9:9");
  remove({{1, 1, 0}});
  EXPECT_EQ(pairs(), "9:9");
}

TEST_F(Streams, GetTablesWhoseTypesAlterNoValue) {
  define<sql::CreateTable>(
      "CREATE TABLE t (a bigint unsigned NOT NULL, b decimal(30,2) DEFAULT -1, c string COMMENT "
      "'', "
      "d datetime(6), PRIMARY KEY (a), KEY (c)) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4");
  EXPECT_EQ(values("SELECT type FROM pragma_table_info('t')"),
            "DECIMAL BLOB(20,0) DECIMAL BLOB(30,2) TEXT TIMESTAMP TEXT");
  EXPECT_THAT([&] { define<sql::CreateIndex>("CREATE INDEX i ON t (e)"); },
              sql::is_refused(Reason::kInvalid, "no such column"));
  EXPECT_THAT([&] { define<sql::DropTable>("DROP TABLE _MILLRACE_jobs"); },
              sql::is_refused(Reason::kInvalid, "reserved"));
}

TEST_F(Streams, AreQueriedOnlyFromAPositionInAGivenSlot) {
  const auto read = [&] {
    stream::read_changes(
        {{"type", "postgres"}, {"url", "postgres://u@localhost/x"}, {"table", "s"}},
        scratch_ / "spool", {}, {});
  };
  EXPECT_THAT(read, sql::is_refused(Reason::kInvalid, "offset"));
  EXPECT_THAT(read, sql::is_refused(Reason::kInvalid, "slot_name"));
}

}  // namespace
}  // namespace millrace
