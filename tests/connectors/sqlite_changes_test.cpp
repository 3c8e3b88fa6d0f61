#include <gmock/gmock.h>

#include <cmath>
#include <fstream>
#include <numeric>

#include "connectors/sqlite/destination.h"
#include "connectors/sqlite/transaction.h"
#include "core/text.h"
#include "support/machine.h"

namespace millrace::embedded {
namespace {

using Rows = std::vector<std::vector<Value>>;

Value whole(std::int64_t number) { return Value::integer(number); }
Value words(std::string_view text) { return Value::text(text); }
Value lacking() { return Value(ValueView::absent()); }

class EmbeddedChangesTest : public testing::Test {
 protected:
  EmbeddedChangesTest() {
    destination_->claim();
    work_ = destination_->begin([] {});
  }

  // The table has the column `id`, and these.
  void make(const std::vector<Column>& columns, const Rows& rows, bool keyed = true) {
    table_.schema.columns = {{"id", {TypeKind::kInteger}}};
    for (const Column& column : columns) table_.schema.columns.push_back(column);
    if (keyed) table_.schema.key = {0};
    work_->create_table(table_, ExistingTables::kRefuse);
    put(rows);
  }
  RowSelection select(const Rows& rows) {
    batch_.reset(table_.schema.columns.size());
    for (const auto& row : rows) {
      for (const Value& value : row) batch_.append(value.view());
    }
    indexes_.resize(rows.size());
    std::iota(indexes_.begin(), indexes_.end(), 0);
    return {batch_, indexes_};
  }
  void put(const Rows& rows) { work_->upsert(table_, select(rows)); }
  void update(const Rows& before_and_after) {
    select(before_and_after);
    work_->update(table_, batch_[0], batch_[1]);
  }
  bool alter(const std::vector<Column>& columns, std::vector<ColumnOrigin> origins) {
    FollowedTable after = table_;
    after.schema.columns.resize(1);
    for (const Column& column : columns) after.schema.columns.push_back(column);
    origins.insert(origins.begin(), {"id"});
    if (!work_->alter_table(table_, after, origins)) return false;
    table_ = after;
    return true;
  }
  void start_audit(bool repair) {
    table_.audit = Audit{1, repair};
    work_->begin_audit(table_);
  }
  sqlite::Connection& connection() {
    return dynamic_cast<EmbeddedTransaction&>(*work_).turn().connection();
  }
  std::string ask(const std::string& sql) {
    std::vector<std::string> answers;
    for (auto rows = connection().prepare(sql); rows.step();) {
      answers.push_back(to_display(rows.column(0)));
    }
    return join(answers, " ");
  }
  std::string side_objects() {
    return ask("SELECT name FROM sqlite_schema WHERE name GLOB '_millrace_*_[0-9]*'");
  }
  void commit() {
    work_->commit();
    work_.reset();
    work_ = destination_->begin([] {});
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
  std::unique_ptr<Destination> destination_ = make_destination(
      std::make_shared<Store>(scratch_.path()), {"job", {.name = "j", .target_database = "d"}});
  std::unique_ptr<DestinationTransaction> work_;
  FollowedTable table_{.id = 1, .target = "t", .has_target = true};
  RowBatch batch_;
  std::vector<std::uint32_t> indexes_;
};

TEST_F(EmbeddedChangesTest, ASwapKeepsViewsAndTheIndexesThatStillFit) {
  make({{"a"}, {"b"}}, {{whole(1), words("old"), {}}});
  connection().execute(R"(CREATE INDEX ia ON t (a); CREATE INDEX ib ON t ("b");
                          CREATE VIEW v AS SELECT a FROM t)");
  table_.shadowed = true;
  table_.schema.columns.pop_back();
  work_->create_shadow(table_);
  put({{whole(2), words("new")}});
  EXPECT_EQ(ask("SELECT a FROM v"), "old");
  work_->swap_in_shadow(table_);
  commit();
  EXPECT_EQ(ask("SELECT a FROM v"), "new");
  EXPECT_EQ(ask("SELECT name FROM pragma_index_list('t')"), "ia");
  EXPECT_EQ(side_objects(), "");
}

TEST_F(EmbeddedChangesTest, LettingGoLeavesOnlyTheRows) {
  make({{"a"}}, {{whole(1), {}}}, false);
  work_->create_shadow(table_);
  work_->forget_table(table_);
  EXPECT_EQ(side_objects(), "");
  work_->create_table(table_, ExistingTables::kMerge);
  start_audit(false);
  work_->commit();
  work_.reset();
  destination_->release();
  destination_->claim();
  work_ = destination_->begin([] {});
  EXPECT_EQ(side_objects(), "");
  EXPECT_EQ(ask("SELECT id FROM t"), "1");
}

TEST_F(EmbeddedChangesTest, ColumnsTradeNamesAndNewOnesGetExactValues) {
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

TEST_F(EmbeddedChangesTest, ADroppedColumnLeavesNoTraceEvenBehindAShadow) {
  make({{"a"}, {"b"}}, {{whole(1), words("classified"), words("kept")}});
  connection().execute(
      "CREATE INDEX ia ON t (lower(a)); CREATE INDEX ib ON t (b); CREATE VIEW v AS SELECT a FROM "
      "t");
  table_.shadowed = true;
  work_->create_shadow(table_);
  put({{whole(1), words("classified"), words("kept")}});
  commit();
  table_.schema.left_out = {{"a"}};
  ASSERT_TRUE(alter({{"b"}}, {{"b"}}));
  commit();
  EXPECT_EQ(ask("SELECT name FROM pragma_index_list('t')"), "ib");
  EXPECT_TRUE(files_hold("kept"));
  EXPECT_FALSE(files_hold("classified"));
}

TEST_F(EmbeddedChangesTest, ATypeChangesOnlyIfItsStoredValuesStayValid) {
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
  EXPECT_FALSE(work_->alter_table(table_, rekeyed, {{"id"}, {"n"}}));
  ASSERT_TRUE(alter({}, {}));
  EXPECT_EQ(work_->take_notes().at(1), "");
}

TEST_F(EmbeddedChangesTest, ABagLosesOneEqualRowAtATimeThroughChangesOfColumns) {
  const Column real{"r", {TypeKind::kDouble}};
  make({{"a"}, real}, Rows(400, {whole(1), {}, Value::real(2)}), false);
  work_->remove(table_, select({{whole(1), {}, Value::real(2)}, {whole(1), words(""), {}}}));
  ASSERT_TRUE(alter({{"a"}, real, {"b"}}, {{"a"}, {"r"}, {}}));
  work_->remove(table_, select({{whole(1), {}, Value::real(2), {}}}));
  ASSERT_TRUE(alter({real, {"c"}}, {{"r"}, {"", words("x")}}));
  update({{whole(1), Value::real(2), words("x")}, {whole(2), lacking(), lacking()}});
  EXPECT_EQ(ask("SELECT count(*) FROM t GROUP BY id, c"), "397 1");
}

TEST_F(EmbeddedChangesTest, ARowsHashIsAsDocumented) {
  make({{"a"}, {"b"}}, {{whole(7), {}, words("ab")}}, false);
  EXPECT_EQ(ask("SELECT format('%x', _millrace_hash) FROM t"), "e35bb1d36d3418e1");
}

TEST_F(EmbeddedChangesTest, ABagIsNotMergedIntoRowsOfUnknownOrigin) {
  connection().execute("CREATE TABLE t (id INTEGER); INSERT INTO t VALUES (1)");
  table_.schema.columns = {{"id", {TypeKind::kInteger}}};
  EXPECT_THROW(work_->create_table(table_, ExistingTables::kMerge), Error);
  connection().execute("DELETE FROM t");
  make({}, {{whole(2)}}, false);
  EXPECT_TRUE(work_->contains(table_, batch_[0]));
}

TEST_F(EmbeddedChangesTest, BoundsPlaceDatesOfEveryEra) {
  Rows rows{{whole(0), {}, words("NaN")}};
  for (const char* date :
       {"-infinity", "2024-06-01 BC", "2024-06-01", "2025-01-01", "20240-06-01", "infinity"}) {
    rows.push_back({whole(std::ssize(rows)), words(date), words("1")});
  }
  make({{"d", {TypeKind::kDate}}, {"n", {TypeKind::kDecimal}}}, rows);
  EXPECT_FALSE(work_->remove_within(table_, {{.column = "n", .from = words("0")}}));
  EXPECT_FALSE(work_->remove_within(table_, {{.column = "gone", .among = {whole(1)}}}));
  const auto left_by = [&](const Bound& bound) {
    put(rows);
    return work_->remove_within(table_, {bound}) ? ask("SELECT id FROM t") : "refused";
  };
  EXPECT_EQ(left_by({"d", {}, words("2024-01-01"), words("2025-01-01")}), "0 1 2 4 5 6");
  EXPECT_EQ(left_by({"d", {}, {}, words("2024-01-01"), true}), "3 4 5 6");
  EXPECT_EQ(left_by({"d", {}, words("2025-01-01")}), "0 1 2 3");
  EXPECT_EQ(left_by({"d", {{}, words("infinity")}}), "1 2 3 4 5");
}

TEST_F(EmbeddedChangesTest, FoundRowsComeOnceWhileTheTableIsWritten) {
  const std::vector<Value> row{whole(1), words("Ab "), words("0.000001"), Value::real(NAN)};
  make({{"a"}, {"n", {TypeKind::kDecimal}}, {"r", {TypeKind::kDouble}}}, Rows(2500, row), false);
  put({{whole(2), words("abc"), {}, {}}});
  const RowBatch pattern = select({{lacking(), words("aB"), lacking(), lacking()}}).rows;
  std::size_t found = 0;
  work_->find_rows(table_, pattern[0], [&](const RowBatch& rows) {
    found += rows.size();
    EXPECT_EQ(rows.at(0, 2), row[2].view());
    EXPECT_TRUE(std::isnan(rows.at(0, 3).as_real()));
    for (std::size_t i = 0; i < rows.size(); ++i) work_->update(table_, rows[i], rows[i]);
  });
  EXPECT_EQ(found, 2500);
}

TEST_F(EmbeddedChangesTest, RowsAreFoundInATableWithoutRowid) {
  connection().execute("CREATE TABLE t (id INTEGER PRIMARY KEY, a TEXT) WITHOUT ROWID");
  make({{"a"}}, {{whole(1), words("x")}, {whole(2), words("y")}, {whole(3), words("X")}});
  std::size_t found = 0;
  work_->find_rows(table_, select({{lacking(), words("x")}}).rows[0],
                   [&](const RowBatch& rows) { found += rows.size(); });
  EXPECT_EQ(found, 2);
}

TEST_F(EmbeddedChangesTest, AnAuditFindsAndRepairsExactlyWhatIsWrong) {
  Rows rows(700);
  for (int i = 0; i < 700; ++i) rows[i] = {whole(i), words("a"), words("1")};
  make({{"a"}, {"n", {TypeKind::kDecimal}}}, rows);
  connection().execute(R"(DELETE FROM t WHERE id = 0; UPDATE t SET a = NULL WHERE id = 2;
      UPDATE t SET n = 1.0 WHERE id = 699; INSERT INTO t (id) VALUES (900))");
  const Verdict wrong{700, 1, 1, 2, {"0", "2", "699", "900"}};
  for (const auto& [repair, verdict] : {std::pair{false, wrong}, {true, wrong}, {false, {700}}}) {
    start_audit(repair);
    work_->audit_rows(table_, select(rows));
    work_->audit_rows(table_, select(rows));
    EXPECT_EQ(work_->finish_audit(table_), verdict);
  }
  EXPECT_EQ(side_objects(), "");
}

TEST_F(EmbeddedChangesTest, AnAuditRaisesNoAlarmOverRowsThatAreAheadOfTheLog) {
  const Value old = words("old");
  const Value now = words("new");
  make({{"a"}}, {{whole(1), old}, {whole(2), old}, {whole(3), old}, {whole(4), old}});
  start_audit(false);
  work_->audit_rows(
      table_,
      select(
          {{whole(1), now}, {whole(2), old}, {whole(5), old}, {whole(6), now}, {whole(9), now}}));
  update({{whole(1), {}}, {whole(1), words("passing")}});
  update({{whole(1), {}}, {lacking(), now}});
  work_->remove(table_, select({{whole(2), {}}, {whole(3), {}}}));
  update({{whole(4), {}}, {whole(5), lacking()}});
  put({{whole(6), now}, {whole(7), now}});
  ASSERT_TRUE(alter({{"b"}, {"c"}}, {{"a"}, {"", now}}));
  ASSERT_TRUE(work_->remove_within(table_, {{.column = "id", .from = whole(7)}}));
  EXPECT_EQ(work_->finish_audit(table_), Verdict{3});
}

TEST_F(EmbeddedChangesTest, BagsAreComparedAsMultisets) {
  const std::vector<Value> one{whole(1), {}};
  const std::vector<Value> two{whole(2), words("b")};
  make({{"a"}}, {one, one, one, two}, false);
  connection().execute("INSERT INTO t (id) VALUES (3)");
  start_audit(true);
  table_.shadowed = true;
  put({one, two, two, two});
  table_.shadowed = false;
  EXPECT_THAT(work_->finish_audit(table_), testing::FieldsAre(4, 2, 3, 0, testing::SizeIs(3)));
  work_->remove(table_, select({two}));
  EXPECT_EQ(ask("SELECT id FROM t ORDER BY id"), "1 2 2");
}

}  // namespace
}  // namespace millrace::embedded
