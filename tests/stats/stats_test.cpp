#include <gtest/gtest.h>

#include <random>

#include "connectors/destination_fixture.h"
#include "connectors/sqlite/destination.h"
#include "platform/log.h"
#include "stats/estimates.h"
#include "stats/keeper.h"
#include "stats/sketch.h"
#include "stats/summarizer.h"
#include "support/machine.h"

namespace millrace::stats {
namespace {

using enum Filter::Test;

// 10,000 rows: `n` from 1 to 1000 with a fifth NULL, and nine in ten of `at` on one day.
TableStatistics sales() {
  return {.confidence = Confidence::kExact,
          .rows = 10'000,
          .columns = {{"n", 0.2, 100, whole(1), whole(1000)},
                      {"at", 0.0, 10'000, words("2024-01-01 00:00:00"), words("2024-12-31")},
                      {"name", 0.0, 26, words("key-a"), words("key-z")}},
          .time_column = 1,
          .time_spans = {{"2024-01-01 00:00:00", "2024-01-02 00:00:00", 9000},
                         {"2024-01-02 00:00:00", "2024-12-31 00:00:00", 1000}}};
}

double rows_under(const std::vector<Filter>& filters) { return estimate_rows(sales(), filters); }

TEST(Estimates, TimeRangesFollowTheChunks) {
  EXPECT_NEAR(rows_under({{1, kLess, {words("2024-01-01 06:00:00")}}}), 2250, 1);
  EXPECT_NEAR(rows_under({{1, kAtLeast, {words("2024-07-02")}}}), 500, 1);
  EXPECT_NEAR(rows_under({{1, kAtLeast, {words("2024")}}}), 10'000, 1);
  EXPECT_EQ(rows_under({{1, kGreater, {words("2025")}}}), 1);
  EXPECT_EQ(rows_under({{1, kLess, {whole(2025)}}}), 1) << "numbers come before all text";
}

TEST(Estimates, OtherTestsUseBoundsDistinctCountsAndNulls) {
  EXPECT_NEAR(rows_under({{0, kAtMost, {whole(250)}}}), 2000, 0.01);
  EXPECT_NEAR(rows_under({{2, kLess, {words("key-f")}}}), 2000, 0.01);
  EXPECT_NEAR(rows_under({{0, kAmong, {whole(1), whole(2), Value::real(2)}}}), 160, 0.01);
  EXPECT_NEAR(rows_under({{0, kNotEqual, {whole(1)}}}), 7920, 0.01);
  EXPECT_NEAR(rows_under({{0, kNull}}), 2000, 0.01);
  EXPECT_NEAR(rows_under({{0, kNull}, {2, kLess, {words("key-f")}}}), 400, 0.01);
  EXPECT_NEAR(rows_under({{9, kAmong, {whole(1)}}}), 50, 0.01);
  EXPECT_EQ(estimate_rows({}, {}), 0);
}

TEST(Estimates, NoFilterCountsTwice) {
  const Filter above{0, kGreater, {whole(400)}};
  const Filter five{0, kAmong, {whole(5)}};
  EXPECT_NEAR(rows_under({above, {0, kAtMost, {whole(500)}}}), 800, 0.01);
  EXPECT_EQ(rows_under({above, above, {0, kAtLeast, {whole(7)}}, {0, kNotNull}}),
            rows_under({above}));
  EXPECT_EQ(rows_under({five, five, {0, kLess, {whole(9)}}}), rows_under({five}));
  EXPECT_EQ(rows_under({{0, kAtLeast, {whole(5)}}, {0, kAtMost, {whole(5)}}}), rows_under({five}));
  EXPECT_EQ(rows_under({five, above}), 1);
  EXPECT_EQ(rows_under({five, {0, kNull}}), 1);
}

TEST(Sketch, MergesToWhatOneWouldHaveSeen) {
  std::mt19937 random(std::random_device{}());
  std::vector<std::uint32_t> hashes;
  std::array<DistinctSketch, 2> halves;
  for (std::size_t i = 0; i < 5000; ++i) {
    const auto hash = static_cast<std::uint32_t>(random());
    for (std::size_t copy = 0; copy <= i % 3; ++copy) {
      hashes.push_back(hash);
      halves.at(random() % 2).add(std::array{hash});
    }
  }
  DistinctSketch all;
  all.add(hashes);
  halves[0].merge(DistinctSketch::decode(halves[1].encode()));
  EXPECT_EQ(halves[0], all);
  EXPECT_NEAR(all.estimate(1), 5000, 2500);
}

TEST(BatchSummarizer, TimeBoundsFollowTheOrderOfBytesAtEveryLength) {
  const TableSchema schema{.columns = {{"at", {TypeKind::kTimestamp}}}};
  const Layout layout{.columns = schema.columns, .time_column = 0};
  std::mt19937 random(std::random_device{}());
  for (int round = 0; round < 20'000; ++round) {
    RowBatch rows(1);
    std::vector<std::string> texts;
    for (int row = 0; row < 4; ++row) {
      // They first differ at any place, or only in length.
      std::string& text = texts.emplace_back(1 + random() % 24, '5');
      text[random() % text.size()] = static_cast<char>('4' + random() % 3);
      rows.append(ValueView::text(text));
    }
    rows.append({});
    std::optional<BatchSummarizer> batch = BatchSummarizer::of(layout, schema, rows);
    if (!batch) FAIL() << "the column was not found";
    batch->catch_up(std::array<std::int64_t, 2>{1, 2});
    ASSERT_FALSE(batch->is_complete());
    batch->catch_up(std::array<std::int64_t, 5>{1, 2, 3, 4, 5});
    ASSERT_TRUE(batch->is_complete());
    const TimeSpan times = std::move(*batch).finish().times;
    ASSERT_EQ(times.min, std::ranges::min(texts));
    ASSERT_EQ(times.max, std::ranges::max(texts));
    ASSERT_EQ(times.rows, 4);
  }
}

class SteppedClock final : public Clock {
 public:
  Instant now() const override { return now_; }
  UnixMillis calendar_time() const override { return 0; }
  void sleep(Duration duration) override { now_ += duration; }

 private:
  Instant now_;
};

// A job's table `d.t` under a keeper that works only when it is told to.
class Kept : public DestinationFixture {
 protected:
  Kept() {
    log::set_level(log::Level::kOff);
    start();
    table_.state = TableState::kCopying;
    make({{"kind", {TypeKind::kInteger}}, {"at", {TypeKind::kTimestamp}}, {"note"}}, {});
    commit();
  }
  void TearDown() override { stop(); }

  void start() {
    keeper_ = make_keeper(store_file(), clock_);
    databases_ = std::make_shared<embedded::Store>(scratch_ / "databases", keeper_.get());
    keeper_->load(*databases_);
    destination_ = embedded::make_destination(
        databases_, {.uid = "0a", .definition = {.name = "j", .target_database = "d"}});
    destination_->claim();
  }
  void stop() {
    work_.reset();
    destination_.reset();
    databases_.reset();
    keeper_.reset();
  }
  std::filesystem::path store_file() const { return scratch_ / "statistics.sqlite"; }

  static ValueRows rows(int first, int last) {
    ValueRows made;
    for (int id = first; id <= last; ++id) {
      made.push_back({whole(id), whole(id / 4), words(fmt::format("2024-01-01 00:00:00.{:05}", id)),
                      id % 2 == 0 ? Value() : words("hush")});
    }
    return made;
  }
  void write(const ValueRows& values) {
    put(values);
    commit();
  }
  void go_live() {
    table_.state = TableState::kLive;
    work().store_table(table_);
    commit();
  }
  void settle() {
    do clock_.sleep(std::chrono::seconds(2));
    while (keeper_->tend());
  }
  StatisticsPtr known() const { return keeper_->find("D", "T"); }
  std::string count(std::string_view table = "t") const {
    const StatisticsPtr found = keeper_->find("d", table);
    return fmt::format("{} {}", found->rows, to_string(found->confidence));
  }
  sqlite::Connection outsider() const {
    return {scratch_ / "databases" / "d.sqlite", sqlite::Connection::Mode::kReadWrite};
  }
  // A chunk that is redone gets a new row, without the mark.
  void mark_stored_chunks() const { ask_store("UPDATE chunks SET bytes = 1"); }
  std::int64_t chunks_redone() const { return ask_store("SELECT sum(bytes <> 1) FROM chunks"); }
  std::int64_t ask_store(std::string_view sql) const {
    return sqlite::Connection(store_file(), sqlite::Connection::Mode::kReadWrite)
        .query_integer(sql);
  }
  bool store_holds(std::string_view text) const {
    const auto bytes =
        harness::read_file(store_file()) + harness::read_file(store_file().string() + "-wal");
    return bytes.find(text) != std::string::npos;
  }

  harness::ScratchFolder scratch_;
  SteppedClock clock_;
  std::unique_ptr<Keeper> keeper_;
  std::shared_ptr<embedded::Store> databases_;
};

TEST_F(Kept, ChunksAreSummarisedAsTheyPass) {
  write(rows(10'001, 20'000));
  write(rows(1, 10'000));
  // The clock stands still, so the table is not at rest and is not read.
  keeper_->tend();
  EXPECT_EQ(count(), "20000 ESTIMATED");
  const StatisticsPtr table = known();
  ASSERT_EQ(table->time_spans.size(), 2U);
  EXPECT_EQ(table->time_spans[0].min, "2024-01-01 00:00:00.00001");
  EXPECT_EQ(table->time_spans[1].max, "2024-01-01 00:00:00.20000");
  EXPECT_EQ(estimate_distinct(*table, 0), 20'000);
  EXPECT_NEAR(estimate_distinct(*table, 1), 5000, 1250);
  EXPECT_NEAR(estimate_distinct(*table, 2), 20'000, 3000);
  EXPECT_NEAR(estimate_distinct(*table, 3), 1, 0.01);
  EXPECT_NEAR(table->columns[3].null_share.value(), 0.5, 0.05);
  EXPECT_NEAR(table->bytes.value(), 20'000 * 43, 20'000);
  settle();
  EXPECT_EQ(count(), "20000 ESTIMATED") << "the copy is not over";
  go_live();
  EXPECT_EQ(count(), "20000 EXACT");
}

TEST_F(Kept, RepeatsAndRollbacksAddNothing) {
  write(rows(1, 9000));
  settle();
  mark_stored_chunks();
  write(rows(1, 9000));
  write(rows(5, 6));
  put(rows(9001, 11'000));
  work_.reset();
  go_live();
  settle();
  EXPECT_EQ(count(), "9000 EXACT");
  EXPECT_EQ(chunks_redone(), 0);
}

TEST_F(Kept, WritesAreStillSeenAfterAnAppendHasFailed) {
  outsider().execute("CREATE UNIQUE INDEX one_note ON t (note)");
  EXPECT_THROW(put(rows(1, 2000)), Error);
  work_.reset();
  settle();
  write(rows(1, 2));
  EXPECT_EQ(count(), "2 ESTIMATED");
}

TEST_F(Kept, RandomWritesLeaveCountsAndChunksTrue) {
  const unsigned seed = std::random_device{}();
  SCOPED_TRACE(seed);
  std::mt19937 random(seed);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  for (int step = 0; step < 60; ++step) {
    const int first = below(30'000);
    const int action = below(20);
    const ValueRows some = rows(first, first + below(action % 2 == 0 ? 1500 : 3));
    if (action < 11) put(some);
    if (action >= 9 && action < 15) work().remove(table_, select(some));
    if (action >= 15 && action < 19) update({some[0], rows(-first, -first)[0]});
    if (action == 19) work().truncate(table_);
    if (below(2) == 0) continue;
    commit();
    clock_.sleep(std::chrono::milliseconds(below(1500)));
    keeper_->tend();
    ASSERT_EQ(known()->rows, outsider().query_integer("SELECT count(*) FROM t"));
  }
  go_live();
  settle();
  EXPECT_EQ(ask_store("SELECT sum(row_count) FROM chunks"),
            outsider().query_integer("SELECT count(*) FROM t"));
  EXPECT_EQ(known()->confidence, Confidence::kExact);
}

TEST_F(Kept, RestartRedoesOnlyTheChunksThatDiffer) {
  for (const int first : {1, 20'001, 40'001}) write(rows(first, first + 16'999));
  go_live();
  settle();
  stop();
  mark_stored_chunks();
  outsider().execute("DELETE FROM t WHERE id = 25000");
  start();
  EXPECT_EQ(count(), "51000 ESTIMATED");
  settle();
  EXPECT_EQ(count(), "50999 EXACT");
  EXPECT_EQ(chunks_redone(), 1);
}

TEST_F(Kept, AfterACleanStopNothingIsCountedAgain) {
  write(rows(1, 10));
  go_live();
  settle();
  stop();
  ask_store("UPDATE tables SET row_count = 11");
  start();
  settle();
  EXPECT_EQ(count(), "11 EXACT");
}

TEST_F(Kept, AStoreThatIsBehindIsNotBelieved) {
  write(rows(1, 10));
  go_live();
  settle();
  stop();
  const std::string earlier = harness::read_file(store_file());
  start();
  write(rows(11, 12));
  stop();
  harness::write_file(store_file(), earlier);
  start();
  EXPECT_EQ(count(), "10 ESTIMATED");
  settle();
  EXPECT_EQ(count(), "12 EXACT");
}

TEST_F(Kept, ADamagedStoreIsSetAsideAndRebuilt) {
  write(rows(1, 100));
  go_live();
  stop();
  harness::write_file(store_file(), std::string(5000, 'x'));
  start();
  EXPECT_EQ(count(), "0 UNKNOWN");
  settle();
  EXPECT_EQ(count(), "100 EXACT");
  EXPECT_NEAR(estimate_distinct(*known(), 1), 26, 0.01);
  EXPECT_TRUE(std::filesystem::exists(store_file().string() + ".damaged"));
}

TEST_F(Kept, AStoreThatCannotBeOpenedFailsNothing) {
  stop();
  std::filesystem::remove(store_file());
  std::filesystem::create_directories(store_file() / "in the way");
  start();
  write(rows(1, 100));
  go_live();
  settle();
  EXPECT_EQ(count(), "100 EXACT");
  EXPECT_NEAR(estimate_distinct(*known(), 1), 26, 0.01);
}

TEST_F(Kept, AnotherProgramsWriteShowsWhileTheWriterOpensOrCloses) {
  go_live();
  destination_.reset();
  settle();
  std::unique_ptr<WriteObserver> observer = keeper_->observe(scratch_ / "databases" / "d.sqlite");
  outsider().execute("INSERT INTO t (id) VALUES (1)");
  {
    sqlite::Connection writer = outsider();
    observer->opened(writer);
    observer->begun();
    writer.execute("UPDATE _millrace_jobs SET epoch = epoch + 1");
    observer->committing();
    observer->ended(/*committed=*/true);
    settle();
    EXPECT_EQ(count(), "1 EXACT");
    observer->closing();
    outsider().execute("INSERT INTO t (id) VALUES (2)");
  }
  observer.reset();
  EXPECT_EQ(count(), "1 ESTIMATED");
  settle();
  EXPECT_EQ(count(), "2 EXACT");
}

TEST_F(Kept, OtherProgramsTablesAndWritesAreCounted) {
  go_live();
  outsider().execute(
      "CREATE TABLE w (k PRIMARY KEY) WITHOUT ROWID; INSERT INTO w VALUES (1), (2);"
      "INSERT INTO t (id) VALUES (7)");
  write(rows(1, 2));
  settle();
  EXPECT_EQ(count(), "3 EXACT");
  EXPECT_EQ(count("w"), "2 EXACT");
  {
    const std::atomic<bool> interrupted = false;
    embedded::Database::Turn turn(*databases_->open("d"), interrupted);
    turn.connection().execute("INSERT INTO w VALUES (3)");
    turn.commit();
  }
  EXPECT_EQ(count("w"), "2 ESTIMATED");
  settle();
  EXPECT_EQ(count("w"), "3 EXACT");
  outsider().execute("DROP TABLE w");
  EXPECT_EQ(count("w"), "3 ESTIMATED");
  settle();
  EXPECT_EQ(count("w"), "0 UNKNOWN");
}

TEST_F(Kept, NoCountIsExactBetweenACommitAndItsEnd) {
  go_live();
  settle();
  {
    const std::atomic<bool> interrupted = false;
    embedded::Database::Turn turn(*databases_->open("d"), interrupted);
    turn.connection().execute("INSERT INTO t (id) VALUES (1)");
    EXPECT_EQ(count(), "0 EXACT");
    turn.commit();
    EXPECT_EQ(count(), "0 ESTIMATED");
  }
  settle();
  EXPECT_EQ(count(), "1 EXACT");
}

TEST_F(Kept, WhatIsDroppedIsErased) {
  write(rows(1, 100));
  go_live();
  settle();
  ASSERT_TRUE(store_holds("hush"));
  ASSERT_TRUE(alter({{"at", {TypeKind::kTimestamp}}}, {{"at"}}));
  commit();
  EXPECT_FALSE(store_holds("hush"));
  settle();
  EXPECT_EQ(count(), "100 EXACT");
  EXPECT_EQ(known()->time_column, 1U);
  destination_.reset();
  databases_->drop("d");
  EXPECT_FALSE(store_holds("2024-01-01"));
  EXPECT_EQ(count(), "0 UNKNOWN");
}

}  // namespace
}  // namespace millrace::stats
