// What the embedded destination does beyond the contract that all destinations keep.
#include <gmock/gmock.h>

#include <cmath>
#include <fstream>

#include "connectors/destination_fixture.h"
#include "connectors/sqlite/destination.h"
#include "connectors/sqlite/transaction.h"
#include "core/text.h"
#include "support/machine.h"

namespace millrace::embedded {
namespace {

class EmbeddedStorageTest : public DestinationFixture {
 protected:
  EmbeddedStorageTest() {
    destination_ = make_destination(std::make_shared<Store>(scratch_.path()),
                                    {"job", {.name = "j", .target_database = "d"}});
    destination_->claim();
  }
  void TearDown() override {
    work_.reset();
    destination_.reset();
  }

  sqlite::Connection& connection() {
    return dynamic_cast<EmbeddedTransaction&>(work()).turn().connection();
  }
  std::string ask(const std::string& sql) {
    std::vector<std::string> answers;
    for (auto rows = connection().prepare(sql); rows.step();) {
      answers.push_back(to_display(rows.column(0)));
    }
    return join(answers, " ");
  }
  bool files_hold(std::string_view text) {
    std::ostringstream bytes;
    for (const auto& file : std::filesystem::directory_iterator(scratch_.path())) {
      if (file.path().string().ends_with("-shm") || file.file_size() == 0) continue;
      bytes << std::ifstream(file.path()).rdbuf();
    }
    return bytes.str().find(text) != std::string::npos;
  }

  harness::ScratchFolder scratch_;
};

TEST_F(EmbeddedStorageTest, ColumnsTradeNamesAndNewOnesGetExactValues) {
  make({{"a"}, {"b"}, {"c"}}, {{whole(1), words("A"), words("B"), words("C")}});
  const ColumnType real{TypeKind::kDouble};
  const std::vector<Value> fills{words("it's"), words({"x\0y", 3}), Value::real(0.1 + 0.2),
                                 Value::real(-INFINITY), Value::real(4.9e-324)};
  ASSERT_TRUE(alter({{"b"}, {"a"}, {"C"}, {"d"}, {"e"}, {"f", real}, {"g", real}, {"h", real}},
                    {{"a"},
                     {"b"},
                     {"c"},
                     {"", fills[0]},
                     {"", fills[1]},
                     {"", fills[2]},
                     {"", fills[3]},
                     {"", fills[4]}}));
  commit();
  EXPECT_EQ(ask("SELECT name FROM pragma_table_info('t')"), "id b a C d e f g h");
  EXPECT_EQ(ask("SELECT a || b FROM t"), "BA");
  auto row = connection().prepare("SELECT d, e, f, g, h FROM t");
  ASSERT_TRUE(row.step());
  for (int i = 0; i < 5; ++i) EXPECT_EQ(Value(row.column(i)), fills[i]) << i;
}

TEST_F(EmbeddedStorageTest, ALongStatementGivesSignsOfLifeToItsOwnTransaction) {
  const std::string count =
      "WITH n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 100000) SELECT count(*) FROM n";
  int signs = 0;
  work_ = destination_->begin([&] {
    ++signs;
    throw Error(Reason::kCanceled, "this must not end the statement");
  });
  EXPECT_EQ(ask(count), "100000");
  EXPECT_GT(signs, 1);
  commit();
  signs = 0;
  EXPECT_EQ(ask(count), "100000");
  EXPECT_EQ(signs, 0);
}

TEST_F(EmbeddedStorageTest, ARestoreUnderTheClaimIsNoticed) {
  using enum sqlite::Connection::Mode;
  const harness::ScratchFolder backups;
  make({}, {{whole(1)}});
  commit();
  sqlite::Connection(scratch_ / "d.sqlite", kReadOnly).copy_to(backups / "d.sqlite");
  put({{whole(2)}});
  commit();
  destination_->check_claim();
  sqlite::Connection(backups / "d.sqlite", kReadOnly).copy_to(scratch_ / "d.sqlite");
  const auto is_restored =
      testing::Throws<Error>(testing::Property(&Error::reason, Reason::kDestinationRestored));
  EXPECT_THAT([&] { destination_->check_claim(); }, is_restored);
  EXPECT_THAT([&] { work(); }, is_restored);
}

TEST_F(EmbeddedStorageTest, ADroppedColumnLeavesNoTraceEvenBehindAShadow) {
  make({{"a"}, {"b"}}, {{whole(1), words("classified"), words("kept")}});
  connection().execute(
      "CREATE INDEX ia ON t (lower(a)); CREATE INDEX ib ON t (b); CREATE VIEW v AS SELECT a FROM "
      "t");
  table_.shadowed = true;
  work().create_shadow(table_);
  put({{whole(1), words("classified"), words("kept")}});
  commit();
  table_.schema.left_out = {{"a"}};
  ASSERT_TRUE(alter({{"b"}}, {{"b"}}));
  ASSERT_THAT(work().erase_columns(table_, {"a"}), testing::IsEmpty());
  commit();
  EXPECT_EQ(ask("SELECT name FROM pragma_index_list('t')"), "ib");
  EXPECT_TRUE(files_hold("kept"));
  EXPECT_FALSE(files_hold("classified"));
}

TEST_F(EmbeddedStorageTest, ATypeChangesOnlyIfItsStoredValuesStayValid) {
  make({{"a", {TypeKind::kDecimal, 10, 2}}, {"b"}}, {{whole(1), words("1.50"), words("7")}});
  const Column wide{"a", {TypeKind::kDecimal, 30, 2}};
  EXPECT_FALSE(alter({wide, {"z", {TypeKind::kInteger}}}, {{"a"}, {"b"}}));
  EXPECT_FALSE(alter({wide, {"A"}}, {{"a"}, {"b"}}));
  EXPECT_FALSE(alter({wide, {"_millrace_x"}}, {{"a"}, {"b"}}));
  EXPECT_EQ(ask("SELECT name || type FROM pragma_table_info('t')"),
            "idINTEGER aDECIMAL(10,2) bTEXT");
  ASSERT_TRUE(alter({wide, {"b"}}, {{"a"}, {"b"}}));
  put({{whole(2), words("12345678901234567890123.45"), {}}});
  commit();
  EXPECT_EQ(ask("SELECT a FROM t"), "1.5 12345678901234567890123.45");
  EXPECT_EQ(ask("PRAGMA integrity_check"), "ok");
  EXPECT_FALSE(alter({{"a", {TypeKind::kDecimal, 31, 3}}, {"b"}}, {{"a"}, {"b"}}));
  ASSERT_TRUE(alter({{"n", wide.type}}, {{"a"}}));
  EXPECT_EQ(ask("SELECT name FROM _millrace_text_decimals"), "n");
  FollowedTable rekeyed = table_;
  rekeyed.schema.columns[0].type = {TypeKind::kDecimal, 20, 0};
  EXPECT_FALSE(work().alter_table(table_, rekeyed, {{"id"}, {"n"}}));
  ASSERT_TRUE(alter({}, {}));
  EXPECT_EQ(work().take_notes().at(1), "");
}

TEST_F(EmbeddedStorageTest, AnErasureWaitsForTheCheckpointThatItsCommitStarts) {
  make({{"a"}, {"b"}}, {{whole(1), words("classified"), words("kept")}});
  commit();
  table_.schema.left_out = {{"a"}};
  ASSERT_TRUE(alter({{"b"}}, {{"b"}}));
  connection().execute("CREATE TABLE ballast AS SELECT zeroblob(20000000)");
  commit();
  EXPECT_EQ(std::filesystem::file_size(scratch_ / "d.sqlite-wal"), 0);
  EXPECT_FALSE(files_hold("classified"));
}

TEST(Checkpoints, CopyAgainThePagesThatAFailedSyncLost) {
  constexpr std::uintmax_t kPageBytes = 4096;
  const harness::ScratchFolder scratch;
  sqlite::Connection writer(scratch / "d", sqlite::Connection::Mode::kCreate);
  writer.execute(R"(
      PRAGMA journal_mode = WAL;
      CREATE TABLE t AS WITH n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 10000)
        SELECT i FROM n;
      PRAGMA wal_checkpoint(PASSIVE))");
  const std::uintmax_t size = std::filesystem::file_size(scratch / "d");
  ASSERT_GT(size, kPageBytes);
  std::filesystem::resize_file(scratch / "d", kPageBytes);
  std::filesystem::resize_file(scratch / "d", size);

  forget_copied_pages(writer);
  writer.execute("INSERT INTO t VALUES (0); PRAGMA wal_checkpoint(TRUNCATE)");
  sqlite::Connection reader(scratch / "d", sqlite::Connection::Mode::kReadOnly);
  EXPECT_EQ(reader.query_integer("SELECT sum(i) FROM t"), 50005000);
}

TEST_F(EmbeddedStorageTest, ARowsHashIsAsDocumented) {
  make({{"a"}, {"b"}}, {{whole(7), {}, words("ab")}}, false);
  EXPECT_EQ(ask("SELECT format('%x', _millrace_hash) FROM t"), "e35bb1d36d3418e1");
}

TEST_F(EmbeddedStorageTest, RowsAreFoundInATableWithoutRowid) {
  connection().execute("CREATE TABLE t (id INTEGER PRIMARY KEY, a TEXT) WITHOUT ROWID");
  make({{"a"}}, {{whole(1), words("x")}, {whole(2), words("y")}, {whole(3), words("X")}});
  std::size_t found = 0;
  work().find_rows(table_, select({{lacking(), words("x")}}).rows[0],
                   [&](const RowBatch& rows) { found += rows.size(); });
  EXPECT_EQ(found, 2);
}

TEST_F(EmbeddedStorageTest, DecimalsThatMayBeTextHaveNoRanges) {
  make({{"n", {TypeKind::kDecimal}}}, {{whole(1), words("NaN")}, {whole(2), words("1")}});
  EXPECT_FALSE(work().remove_within(table_, {{.column = "n", .from = words("0")}}));
}

TEST_F(EmbeddedStorageTest, ATableThatDoesNotFitCanOnlyBeReplaced) {
  define({{"name"}});
  for (const auto& [columns, why] :
       {std::pair{"id INTEGER PRIMARY KEY", "no column name"},
        {"id INTEGER, name TEXT", "primary key"},
        {"id INTEGER PRIMARY KEY, name INT", "would alter values"},
        {"id INTEGER PRIMARY KEY, name TEXT UNIQUE", "unique index"}}) {
    connection().execute(fmt::format(
        "DROP TABLE IF EXISTS t; CREATE TABLE t ({}); INSERT INTO t (id) VALUES (7)", columns));
    EXPECT_THAT([&] { work().create_table(table_, ExistingTables::kMerge); },
                testing::ThrowsMessage<Error>(testing::HasSubstr(why)));
  }
  work().create_table(table_, ExistingTables::kReplace);
  put({{whole(1), words("a")}});
  EXPECT_EQ(ask("SELECT id || name FROM t"), "1a");
}

}  // namespace
}  // namespace millrace::embedded
