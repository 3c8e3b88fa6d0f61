#include <gmock/gmock.h>

#include "connectors/sqlite/destination.h"
#include "support/machine.h"

namespace millrace::embedded {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

class EmbeddedDestinationTest : public testing::Test {
 protected:
  EmbeddedDestinationTest() {
    store_->create("shop");
    destination_->claim();
  }

  std::unique_ptr<Destination> open(const std::string& job) {
    return make_destination(store_, {job, {.name = job, .target_database = "shop"}});
  }
  sqlite::Connection outsider() {
    return {store_->find("shop").value(), sqlite::Connection::Mode::kReadWrite};
  }
  std::string rows() {
    sqlite::Connection connection = outsider();
    auto select = connection.prepare("SELECT group_concat(id || name, ' ') FROM t");
    select.step();
    return select.text(0);
  }
  RowView row(std::int64_t id, ValueView name) {
    batch_.append(ValueView::integer(id));
    batch_.append(name);
    return batch_[batch_.size() - 1];
  }
  void put(DestinationTransaction& transaction, std::int64_t id, std::string_view name) {
    batch_.clear();
    row(id, ValueView::text(name));
    transaction.upsert(table_, {batch_, {0}});
  }
  void create_with_a_row(ExistingTables existing = ExistingTables::kRefuse) {
    const auto transaction = destination_->begin([] {});
    transaction->create_table(table_, existing);
    put(*transaction, 1, "a");
    transaction->store_position({"s", 1, 10}, 2);
    transaction->commit();
  }
  std::vector<std::string> obstacles(ExistingTables existing) {
    Findings findings;
    open("other")->check({table_}, existing, findings);
    return findings.problems();
  }

  harness::ScratchFolder scratch_;
  std::shared_ptr<Store> store_ = std::make_shared<Store>(scratch_.path());
  std::unique_ptr<Destination> destination_ = open("job");
  const FollowedTable table_{
      .id = 1,
      .schema = {.columns = {{"id", {TypeKind::kInteger}}, {"name"}}, .key = {0}},
      .target = "t",
      .has_target = true};
  RowBatch batch_{2};
};

TEST_F(EmbeddedDestinationTest, RowsAndProgressAreStoredTogetherOrNotAtAll) {
  create_with_a_row();
  {
    const auto abandoned = destination_->begin([] {});
    put(*abandoned, 1, "b");
    abandoned->store_position({"s", 1, 20}, 3);
    abandoned->raise_watermark({"s", 1, 30});
  }
  destination_.reset();
  EXPECT_EQ(rows(), "1a");
  EXPECT_THAT(open("job")->claim(),
              testing::FieldsAre(1, LogPosition{"s", 1, 10}, std::nullopt, 2, ElementsAre(table_)));
}

TEST_F(EmbeddedDestinationTest, ANewClaimFencesTheOldOneOfTheSameJob) {
  create_with_a_row();
  open("other")->claim();
  EXPECT_EQ(destination_->begin([] {})->commit(), 2);
  const auto successor = open("job");
  successor->claim();
  EXPECT_THAT([&] { destination_->begin([] {}); },
              ThrowsMessage<Error>(HasSubstr("another writer")));
  EXPECT_EQ(successor->begin([] {})->commit(), 3);
}

TEST_F(EmbeddedDestinationTest, AnInterruptedTransactionCannotCommit) {
  create_with_a_row();
  auto transaction = destination_->begin([] {});
  transaction->truncate(table_);
  destination_->interrupt();
  EXPECT_THROW(transaction->commit(), Error);
  transaction.reset();
  EXPECT_EQ(rows(), "1a");
}

TEST_F(EmbeddedDestinationTest, AnUpdateKeepsAbsentValuesAndMakesNoRow) {
  create_with_a_row();
  const auto transaction = destination_->begin([] {});
  transaction->update(table_, row(1, {}), row(2, ValueView::absent()));
  transaction->update(table_, row(3, {}), row(3, ValueView::text("c")));
  EXPECT_FALSE(transaction->contains(table_, row(1, {})));
  transaction->commit();
  EXPECT_EQ(rows(), "2a");
}

TEST_F(EmbeddedDestinationTest, ATableWithRowsIsRefusedOrMerged) {
  outsider().execute(
      "CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO t VALUES (7, 'x')");
  EXPECT_THAT(obstacles(ExistingTables::kRefuse), ElementsAre(HasSubstr("already holds rows")));
  EXPECT_THROW(create_with_a_row(ExistingTables::kRefuse), Error);
  create_with_a_row(ExistingTables::kMerge);
  EXPECT_EQ(rows(), "1a 7x");
}

TEST_F(EmbeddedDestinationTest, ATableThatDoesNotFitCanOnlyBeReplaced) {
  for (const auto& [columns, words] :
       {std::pair{"id INTEGER PRIMARY KEY", "no column name"},
        {"id INTEGER, name TEXT", "primary key"},
        {"id INTEGER PRIMARY KEY, name INT", "would alter values"},
        {"id INTEGER PRIMARY KEY, name TEXT UNIQUE", "unique index"}}) {
    outsider().execute(fmt::format(
        "DROP TABLE IF EXISTS t; CREATE TABLE t ({}); INSERT INTO t (id) VALUES (7)", columns));
    EXPECT_THAT(obstacles(ExistingTables::kMerge), ElementsAre(HasSubstr(words)));
  }
  create_with_a_row(ExistingTables::kReplace);
  EXPECT_EQ(rows(), "1a");
  EXPECT_EQ(outsider().query_integer("SELECT count(*) FROM t"), 1);
}

TEST_F(EmbeddedDestinationTest, ATableIsOneJobsUntilItLetsGo) {
  create_with_a_row();
  EXPECT_THAT(obstacles(ExistingTables::kReplace), ElementsAre(HasSubstr("already writes")));
  destination_->release();
  EXPECT_THAT(obstacles(ExistingTables::kReplace), IsEmpty());
  EXPECT_EQ(rows(), "1a");
}

}  // namespace
}  // namespace millrace::embedded
