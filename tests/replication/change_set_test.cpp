#include "replication/change_set.h"

#include <gmock/gmock.h>

#include "simulation/model/model_destination.h"

namespace millrace {
namespace {

using namespace std::chrono_literals;
using simulation::Row;
using simulation::Rows;

// Makes one change, both to `changes` and, at once, to `expected`.
void change_at_random(simulation::Random& random, std::int64_t keys, ChangeSet& changes,
                      Rows& expected) {
  Row row = {Value::integer(random.between(0, 999)), Value::text(random.one_in(2) ? "a" : "b"),
             Value::text(std::string(random.below(50), 'x')),
             Value::integer(random.between(1, keys))};
  const std::string key = simulation::spell(Key{row[3], row[1]});
  RowBatch batch(row.size());
  if (random.one_in(2)) {
    const std::size_t absent = random.one_in(2) ? 0 : 2;
    if (expected.contains(key)) expected[key][2 - absent] = row[2 - absent];
    row[absent] = Value(ValueView::absent());
    simulation::append_to(batch, row);
    return changes.add(ChangeSet::Action::kPatch, batch[0]);
  }
  simulation::append_to(batch, row);
  if (random.one_in(3)) {
    expected.erase(key);
    changes.add(ChangeSet::Action::kRemove, batch[0]);
  } else {
    expected[key] = row;
    changes.add(ChangeSet::Action::kUpsert, batch[0]);
  }
}

TEST(ChangeSet, WritesWhatTheChangesOneByOneWouldHave) {
  const FollowedTable table{.schema = {.columns = std::vector<Column>(4), .key = {3, 1}},
                            .target = "t"};
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    simulation::World world(seed);
    simulation::Network network{world, 1ms};
    simulation::DestinationServer server{.committed = {.rows = {{"t", {}}}}};
    const auto destination = make_model_destination(network, server);
    destination->claim();
    const std::int64_t keys = world.random.between(1, 100);
    ChangeSet changes(table.schema);
    Rows expected;
    for (int commit = 0; commit < 5; ++commit) {
      for (auto left = world.random.below(300); left > 0; --left) {
        change_at_random(world.random, keys, changes, expected);
      }
      const auto transaction = destination->begin([] {});
      changes.write_to(*transaction, table);
      transaction->commit();
      ASSERT_EQ(simulation::spell(server.committed.rows["t"]), simulation::spell(expected))
          << "seed " << seed;
      ASSERT_EQ(world.violation(), "") << "seed " << seed;
      EXPECT_EQ(changes.memory_bytes(), 0);
    }
  }
}

}  // namespace
}  // namespace millrace
