#include <gmock/gmock.h>

#include <future>

#include "connectors/destination_fixture.h"
#include "connectors/sites.h"
#include "support/testbed.h"

namespace millrace {
namespace {

using testing::IsEmpty;

constexpr std::int64_t kMiB = std::int64_t{1} << 20U;
constexpr const char* kPrimaryKey = "t_pkey|PRIMARY KEY (id)";

class PostponedKey : public DestinationFixture {
 protected:
  PostponedKey() {
    restart();
    define({{"a"}});
    table_.state = TableState::kCopying;
    table_.estimate.bytes = 100 * kMiB;
  }
  void TearDown() override {
    work_.reset();
    destination_.reset();
  }

  void restart() {
    destination_ = site_.open({"job", {.name = "job", .target_database = "d"}});
    destination_->claim();
  }
  void create() {
    work().create_table(table_, ExistingTables::kRefuse);
    work().store_table(table_);
    commit();
  }
  std::unique_ptr<DestinationTransaction> write_chunk(std::int64_t id, std::string_view text) {
    RowBatch rows(2);
    rows.append(ValueView::integer(id));
    rows.append(ValueView::text(text));
    auto chunk = destination_->begin_chunk([] {});
    chunk->upsert(table_, {rows, rows.indexes()});
    return chunk;
  }
  void copy(std::int64_t id, std::string_view text) {
    write_chunk(id, text)->commit_chunk([] {});
  }
  void copy_with_a_repeat() {
    create();
    copy(1, "old");
    copy(2, "b");
    copy(1, "new");
    ASSERT_EQ(key(), "");
  }
  void finish() {
    table_.state = TableState::kCatchingUp;
    work().store_table(table_);
  }

  std::string ask(const std::string& sql) {
    commit();
    return outsider_->ask(sql);
  }
  std::string rows() { return ask("SELECT * FROM t ORDER BY 1"); }
  std::string key() {
    return ask(
        "SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint "
        "WHERE conrelid = 't'::regclass AND contype = 'p'");
  }
  void expect_keyed(const std::string& expected_rows) {
    EXPECT_EQ(rows(), expected_rows);
    EXPECT_EQ(key(), kPrimaryKey);
    EXPECT_THAT(site_.side_objects(), IsEmpty());
  }

  PostgresSite site_;
  std::unique_ptr<harness::SqlClient> outsider_ = site_.outsider();
};

TEST_F(PostponedKey, IsAddedWhenTheCopyEndsAndTheLastRowWrittenStays) {
  copy_with_a_repeat();
  finish();
  expect_keyed("1|new; 2|b");
}

TEST_F(PostponedKey, IsAddedForTheFirstChange) {
  copy_with_a_repeat();
  put({{whole(2), words("changed")}});
  expect_keyed("1|new; 2|changed");
  copy(2, "again");
  expect_keyed("1|new; 2|again");
}

TEST_F(PostponedKey, IsAddedOnceByTheChunksOfALaterRun) {
  create();
  copy(1, "old");
  copy(2, "old");
  restart();
  auto other = std::async(std::launch::async, [&] { copy(1, "a"); });
  copy(2, "b");
  other.get();
  expect_keyed("1|a; 2|b");
}

TEST_F(PostponedKey, IsAddedByAChunkThatWaitedForOneThatFailed) {
  create();
  copy(1, "old");
  restart();
  auto failing = write_chunk(2, "b");
  auto other = std::async(std::launch::async, [&] { copy(1, "new"); });
  harness::await_answer(
      [&] { return outsider_->ask("SELECT count(*) FROM pg_locks WHERE NOT granted"); }, "1");
  failing.reset();
  other.get();
  expect_keyed("1|new");
}

TEST_F(PostponedKey, IsAddedBeforeTheTableIsAltered) {
  copy_with_a_repeat();
  ASSERT_TRUE(alter({{"z"}}, {{"a"}}));
  expect_keyed("1|new; 2|b");
}

TEST_F(PostponedKey, KeepsItsColumnsWhenANewCopyHasOthers) {
  copy_with_a_repeat();
  table_.schema.key = {1};
  table_.shadowed = true;
  work().create_shadow(table_);
  work().drop_shadow(table_);
  expect_keyed("1|new; 2|b");
}

TEST_F(PostponedKey, IsAddedWhenTheTableIsGivenUp) {
  copy_with_a_repeat();
  work().forget_table(table_);
  expect_keyed("1|new; 2|b");
}

TEST_F(PostponedKey, IsAddedWhenTheJobIsDropped) {
  copy_with_a_repeat();
  destination_->release();
  expect_keyed("1|new; 2|b");
}

TEST_F(PostponedKey, IsStillOwedAfterARollback) {
  copy_with_a_repeat();
  finish();
  work_.reset();
  ASSERT_EQ(key(), "");
  finish();
  expect_keyed("1|new; 2|b");
}

TEST_F(PostponedKey, HasItsColumnsInTheSourcesOrder) {
  define({{"Part", {TypeKind::kInteger, 32}}});
  table_.schema.key = {1, 0};
  create();
  ASSERT_EQ(key(), "");
  finish();
  EXPECT_EQ(key(), R"(t_pkey|PRIMARY KEY ("Part", id))");
}

TEST_F(PostponedKey, KeepsItsOwnNameIfTheUsualOneIsTaken) {
  copy_with_a_repeat();
  outsider_->run("CREATE SEQUENCE t_pkey");
  finish();
  EXPECT_THAT(key(), testing::EndsWith("_unique_1|PRIMARY KEY (id)"));
}

TEST_F(PostponedKey, MayBeAddedByAUser) {
  create();
  copy(1, "old");
  outsider_->run("ALTER TABLE t ADD PRIMARY KEY (id)");
  copy(1, "new");
  finish();
  expect_keyed("1|new");
}

TEST_F(PostponedKey, IsUniqueAlsoBesideAUsersOwnKey) {
  copy_with_a_repeat();
  outsider_->run("ALTER TABLE t ADD n serial PRIMARY KEY");
  finish();
  put({{whole(2), words("changed")}});
  EXPECT_EQ(ask("SELECT id, a FROM t ORDER BY id"), "1|new; 2|changed");
}

TEST_F(PostponedKey, TakesChangesWhileAReaderHoldsTheTable) {
  copy_with_a_repeat();
  const auto reader = site_.outsider();
  reader->run("BEGIN; SELECT FROM t");
  finish();
  put({{whole(2), words("changed")}});
  EXPECT_EQ(rows(), "1|new; 2|changed");
  EXPECT_EQ(key(), "");
  reader->run("COMMIT");
  restart();
  put({{whole(2), words("again")}});
  expect_keyed("1|new; 2|again");
}

TEST_F(PostponedKey, ThatGaveWayToAReaderIsDeclaredByAChunkOfALaterRun) {
  copy_with_a_repeat();
  const auto reader = site_.outsider();
  reader->run("BEGIN; SELECT FROM t");
  finish();
  ASSERT_EQ(key(), "");
  reader->run("COMMIT");
  restart();
  copy(2, "again");
  expect_keyed("1|new; 2|again");
}

TEST_F(PostponedKey, IsAddedToATableThatWasPublishedMeanwhile) {
  copy_with_a_repeat();
  outsider_->run("CREATE PUBLICATION onward FOR TABLE t");
  finish();
  expect_keyed("1|new; 2|b");
  outsider_->run("DROP PUBLICATION onward");
}

// The server refuses its DELETE with another error.
TEST_F(PostponedKey, IsAddedToATableThatWasPublishedWithARowFilter) {
  copy_with_a_repeat();
  outsider_->run("CREATE PUBLICATION onward FOR TABLE t WHERE (id > 0)");
  finish();
  expect_keyed("1|new; 2|b");
  outsider_->run("DROP PUBLICATION onward");
}

TEST_F(PostponedKey, IsAddedToATableThatTheJobTakesUpAnew) {
  create();
  outsider_->run("DELETE FROM _millrace_tables");
  table_.id = 2;
  create();
  finish();
  expect_keyed("");
}

TEST_F(PostponedKey, IsAddedForAChunkThatMeetsAUniqueIndex) {
  create();
  outsider_->run("CREATE UNIQUE INDEX ON t (a)");
  copy(1, "a");
  copy(1, "a");
  expect_keyed("1|a");
}

TEST_F(PostponedKey, IsNotForASmallOrAHugeTable) {
  for (const std::int64_t bytes : {kMiB, 2048 * kMiB}) {
    table_.estimate.bytes = bytes;
    create();
    expect_keyed("");
    work().forget_table(table_);
    commit();
    outsider_->run("DROP TABLE t");
  }
}

TEST_F(PostponedKey, IsNotForATableThatMayHaveSubscribers) {
  outsider_->run("CREATE PUBLICATION onward");
  create();
  outsider_->run("DROP PUBLICATION onward");
  expect_keyed("");
}

}  // namespace
}  // namespace millrace
