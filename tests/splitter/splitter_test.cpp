#include "splitter/splitter.h"

#include <gmock/gmock.h>

#include "simulation/model/model_source.h"

namespace millrace {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

class Splitter : public testing::Test {
 protected:
  void set_keys(const std::vector<std::int64_t>& keys) {
    simulation::Rows rows;
    for (const std::int64_t key : keys) rows[std::to_string(key)] = {Value::integer(key)};
    server_.load(scan_.schema.name.table, rows);
  }

  SplitBatch cut_batch() {
    SplitBatch batch = cut_splits(*source_, scan_, request_, world_);
    request_.progress = batch.progress;
    splits_.insert(splits_.end(), batch.splits.begin(), batch.splits.end());
    return batch;
  }

  // Cuts the rest, checks that all splits meet end to end, and gives the places where they do.
  std::vector<std::int64_t> joints() {
    while (!request_.progress.done) EXPECT_LE(cut_batch().splits.size(), request_.splits_max);
    std::vector<std::int64_t> found;
    std::optional<Key> end;
    for (const Split& split : std::exchange(splits_, {})) {
      EXPECT_EQ(split.id.number, std::ssize(found));
      EXPECT_EQ(split.range.after, end);
      end = split.range.through;
      if (end) found.push_back(end->at(0).view().as_integer());
    }
    EXPECT_EQ(end, std::nullopt);
    request_.progress = {};
    return found;
  }

  simulation::World world_{0};
  simulation::Network network_{world_, 1ms};
  simulation::SourceServer server_{world_};
  std::unique_ptr<Source> source_ = make_model_source(network_, server_);
  std::optional<Partition> whole_table_;
  Scan scan_{server_.tables().at("dense").schema, whole_table_};
  SplitRequest request_{.rows_per_split = 3, .splits_max = 2};
  std::vector<Split> splits_;
};

TEST_F(Splitter, CutsDenseKeysByArithmeticAndSparseOnesByRows) {
  set_keys({-4, -3, 0, 1, 6});
  EXPECT_THAT(joints(), ElementsAre(-2, 1, 4));
  set_keys({-4000, -3000, 0, 1000, 6000});
  EXPECT_THAT(joints(), ElementsAre(0));
}

TEST_F(Splitter, AnEmptyOrSmallTableIsOneOpenSplit) {
  set_keys({});
  EXPECT_THAT(joints(), IsEmpty());
  set_keys({7, 8, 9});
  EXPECT_THAT(joints(), IsEmpty());
}

TEST_F(Splitter, CopesWithTheLimitsOfInt64) {
  set_keys({INT64_MAX - 4, INT64_MAX});
  EXPECT_THAT(joints(), ElementsAre(INT64_MAX - 2));
  set_keys({INT64_MIN, INT64_MIN + 4});
  EXPECT_THAT(joints(), ElementsAre(INT64_MIN + 2));
  set_keys({INT64_MIN, -1, 1, INT64_MAX});
  EXPECT_THAT(joints(), ElementsAre(1));
}

TEST_F(Splitter, SplitsMeetThoughTheTableChangesBetweenBatches) {
  set_keys({1, 2, 3, 10, 11, 12});
  cut_batch();
  set_keys({1000, 1001, 1007});
  EXPECT_THAT(joints(), ElementsAre(3, 6, 1002, 1005));
}

TEST_F(Splitter, ALateBatchStillHasOneSplit) {
  set_keys({100, 200, 300, 400, 500, 600, 700});
  request_.deadline = world_.now();
  EXPECT_EQ(cut_batch().splits.size(), 1);
  EXPECT_THAT(joints(), ElementsAre(300, 600));
}

}  // namespace
}  // namespace millrace
