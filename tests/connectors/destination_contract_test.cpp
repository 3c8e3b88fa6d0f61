// The promises of core/destination.h, which every destination must keep. To add one, give it a Site
// in sites.h.
#include <gmock/gmock.h>

#include <cmath>
#include <future>

#include "connectors/destination_fixture.h"
#include "connectors/sites.h"

namespace millrace {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

struct SiteKind {
  std::string name;
  std::unique_ptr<Site> (*make)();

  friend std::ostream& operator<<(std::ostream& out, const SiteKind& kind) {
    return out << kind.name;
  }
};

template <typename Kind>
std::unique_ptr<Site> make_site() {
  return std::make_unique<Kind>();
}

auto fails_for(Reason reason) {
  return testing::Throws<Error>(testing::Property(&Error::reason, reason));
}

class DestinationContract : public DestinationFixture,
                            public testing::WithParamInterface<SiteKind> {
 protected:
  DestinationContract() {
    destination_ = open("job");
    destination_->claim();
  }
  void TearDown() override {
    work_.reset();
    destination_.reset();
  }

  std::unique_ptr<Destination> open(const std::string& job) {
    return site_->open({job, {.name = job, .target_database = "d"}});
  }
  // What another program sees now.
  std::string peek(const std::string& sql) { return outsider_->ask(sql); }
  std::string ask(const std::string& sql) {
    commit();
    return peek(sql);
  }
  std::string rows() { return ask("SELECT * FROM t ORDER BY 1"); }
  std::string ids() { return ask("SELECT id FROM t ORDER BY id"); }
  std::vector<std::string> side_objects() {
    commit();
    return site_->side_objects();
  }
  void commit_one_row() {
    make({{"a"}}, {{whole(1), words("a")}});
    work().store_table(table_);
    work().store_position({"s", 1, 10}, 2);
    commit();
  }
  std::vector<std::string> obstacles(ExistingTables existing) {
    Findings findings;
    open("other")->check({table_}, existing, findings);
    return findings.problems();
  }
  void start_audit(bool repair) {
    table_.audit = Audit{1, repair};
    work().begin_audit(table_);
  }

  std::unique_ptr<Site> site_ = GetParam().make();
  std::unique_ptr<harness::SqlClient> outsider_ = site_->outsider();
};

// For those whose tables can have indexes, views and enforced keys.
using RelationalContract = DestinationContract;

// Claims and commits.

TEST_P(DestinationContract, ANewJobHasNoProgress) {
  EXPECT_THAT(open("new")->claim(), FieldsAre(0, std::nullopt, std::nullopt, 1, IsEmpty(), ""));
}

TEST_P(DestinationContract, RowsAndProgressAreStoredTogetherOrNotAtAll) {
  commit_one_row();
  put({{whole(1), words("b")}});
  FollowedTable more = table_;
  more.id = 2;
  more.target = "u";
  work().create_table(more, ExistingTables::kRefuse);
  work().store_table(more);
  work().store_position({"s", 1, 20}, 3);
  work().raise_watermark({"s", 1, 30});
  EXPECT_EQ(peek("SELECT * FROM t"), "1|a");
  work_.reset();
  EXPECT_EQ(rows(), "1|a");
  EXPECT_THROW(peek("SELECT * FROM u"), harness::Refusal);
  EXPECT_THAT(open("job")->claim(),
              FieldsAre(1, LogPosition{"s", 1, 10}, std::nullopt, 2, ElementsAre(table_), ""));
}

TEST_P(DestinationContract, AChunkHoldsUpNoOneOnceItIsCommittedOrGivenUp) {
  commit_one_row();
  const auto chunk = destination_->begin_chunk([] {});
  chunk->upsert(table_, select({{whole(2), words("b")}}));
  EXPECT_EQ(chunk->commit(), 2);
  destination_->begin_chunk([] {})->upsert(table_, select({{whole(3), words("given up")}}));
  put({{whole(4), words("d")}});
  EXPECT_EQ(rows(), "1|a; 2|b; 4|d");
  EXPECT_EQ(open("job")->claim().commits, 3);
}

TEST_P(DestinationContract, TheWatermarkOnlyRisesUntilItIsForgotten) {
  for (const std::uint64_t offset : {20, 30, 10}) {
    work().raise_watermark({"s", 1, offset});
    commit();
  }
  EXPECT_EQ(destination_->claim().watermark, (LogPosition{"s", 1, 30}));
  work().forget_watermark();
  commit();
  EXPECT_EQ(destination_->claim().watermark, std::nullopt);
}

TEST_P(DestinationContract, ANewClaimFencesTheOldOneOfTheSameJob) {
  commit_one_row();
  open("other")->claim();
  EXPECT_EQ(destination_->begin([] {})->commit(), 2);
  EXPECT_NO_THROW(destination_->check_claim());
  const auto successor = open("job");
  successor->claim();
  const auto write = [&] {
    work().truncate(table_);
    work().commit();
  };
  EXPECT_THAT(write, testing::ThrowsMessage<Error>(HasSubstr("another writer")));
  work_.reset();
  EXPECT_EQ(successor->begin([] {})->commit(), 3);
  EXPECT_EQ(rows(), "1|a");
}

// Either order is right. What must not happen is a commit that the new claimant does not know of.
TEST_P(DestinationContract, AClaimKnowsOfEveryCommitOfATransactionThatWasOpen) {
  commit_one_row();
  put({{whole(2), words("b")}});
  const auto successor = open("job");
  auto claimed = std::async(std::launch::async, [&] { return successor->claim(); });
  claimed.wait_for(std::chrono::milliseconds(100));
  bool committed = true;
  try {
    work().commit();
  } catch (const Error&) {
    committed = false;
  }
  work_.reset();
  EXPECT_EQ(claimed.get().commits, committed ? 2 : 1);
  successor->publish(/*at_once=*/true, [] {});
  EXPECT_EQ(ids(), committed ? "1; 2" : "1");
}

TEST_P(DestinationContract, AnInterruptedTransactionCannotCommit) {
  commit_one_row();
  work().truncate(table_);
  destination_->interrupt();
  EXPECT_THROW(work().commit(), Error);
  work_.reset();
  EXPECT_EQ(rows(), "1|a");
}

TEST_P(DestinationContract, AnInterruptedClaimDisplacesNoOne) {
  commit_one_row();
  const std::unique_ptr<Destination> ended = open("job");
  ended->interrupt();
  EXPECT_THROW(ended->claim(), Error);
  work().truncate(table_);
  EXPECT_NO_THROW(work().commit());
}

// Rows.

TEST_P(DestinationContract, RowsAreMatchedByTheirKeyAlone) {
  make({{"a"}}, {{whole(1), words("a")}, {whole(2), words("b")}, {whole(3), words("c")}});
  put({{whole(2), {}}, {whole(4), words("\t\\N\n")}});
  work().remove(table_, select({{whole(1), words("other")}, {whole(9), lacking()}}));
  select({{whole(1), words("a")}, {whole(3), lacking()}});
  EXPECT_FALSE(work().contains(table_, batch_[0]));
  EXPECT_TRUE(work().contains(table_, batch_[1]));
  EXPECT_EQ(rows(), "2|NULL; 3|c; 4|\t\\N\n");
}

TEST_P(DestinationContract, OnlyTheSelectedRowsOfABatchAreWritten) {
  make({}, {});
  select({{whole(1)}, {whole(2)}, {whole(3)}});
  work().upsert(table_, {batch_, {2, 0}});
  work().upsert(table_, {batch_, {0}});
  work().remove(table_, {batch_, {1, 2}});
  EXPECT_EQ(ids(), "1");
}

TEST_P(DestinationContract, AnUpdateKeepsAbsentValuesAndMakesNoRow) {
  commit_one_row();
  update({{whole(1), {}}, {whole(2), lacking()}});
  update({{whole(3), {}}, {whole(3), words("c")}});
  update({{whole(1), {}}, {whole(2), lacking()}});
  EXPECT_EQ(rows(), "2|a");
}

TEST_P(DestinationContract, APatchSetsWhatEachRowHas) {
  const Value old = words("old");
  make({{"a"}, {"b"}}, {{whole(1), old, old}, {whole(2), old, old}, {whole(3), old, old}});
  work().patch(table_, select({{whole(1), lacking(), {}},
                               {whole(2), words("new"), lacking()},
                               {whole(3), lacking(), lacking()},
                               {whole(4), words("new"), lacking()}}));
  EXPECT_EQ(rows(), "1|old|NULL; 2|new|old; 3|old|old");
}

TEST_P(DestinationContract, WritesTakeEffectInTheirOrder) {
  commit_one_row();
  put({{whole(2), words("b")}});
  work().truncate(table_);
  put({{whole(3), words("c")}});
  work().remove(table_, select({{whole(3), {}}}));
  put({{whole(3), words("again")}});
  update({{whole(3), {}}, {whole(4), lacking()}});
  put({{whole(3), words("third")}});
  EXPECT_EQ(rows(), "3|third; 4|again");
}

TEST_P(DestinationContract, ABagLosesOneEqualRowAtATimeThroughChangesOfColumns) {
  const Column real{"r", {TypeKind::kDouble}};
  const std::vector<Value> row{whole(1), {}, Value::real(2)};
  make({{"a"}, real}, ValueRows(400, row), false);
  work().remove(table_, select({row, {whole(1), words(""), {}}, row}));
  ASSERT_TRUE(alter({{"a"}, real, {"b"}}, {{"a"}, {"r"}, {}}));
  work().remove(table_, select({{whole(1), {}, Value::real(2), {}}}));
  ASSERT_TRUE(alter({real, {"c"}}, {{"r"}, {"", words("x")}}));
  work().remove(table_, select({{whole(1), Value::real(2), words("x")}}));
  put({{whole(2), Value::real(2), words("x")}});
  EXPECT_EQ(ask("SELECT count(*) FROM t GROUP BY id, c ORDER BY id"), "396; 1");
}

TEST_P(DestinationContract, BoundsPlaceDatesOfEveryEra) {
  const auto [first, last] = site_->extreme_dates();
  ValueRows all{{whole(0), {}}};
  for (const char* date :
       {first, "2024-06-01 BC", "2024-06-01", "2025-01-01", "20240-06-01", last}) {
    all.push_back({whole(std::ssize(all)), words(date)});
  }
  make({{"d", {TypeKind::kDate}}}, all);
  const auto left_by = [&](const std::vector<Bound>& bounds) {
    put(all);
    return work().remove_within(table_, bounds) ? ids() : "refused";
  };
  EXPECT_EQ(left_by({{"gone", {whole(1)}}}), "refused");
  EXPECT_EQ(left_by({{"d", {}, words("2024-01-01"), words("2025-01-01")}}), "0; 1; 2; 4; 5; 6");
  EXPECT_EQ(left_by({{"d", {}, {}, words("2024-01-01"), true}}), "3; 4; 5; 6");
  EXPECT_EQ(left_by({{"d", {}, words("2025-01-01")}}), "0; 1; 2; 3");
  EXPECT_EQ(left_by({{"d", {{}, words(last)}}}), "1; 2; 3; 4; 5");
  EXPECT_EQ(left_by({{"d", {}, words("2025-01-01")}, {"id", {}, {}, whole(6)}}), "0; 1; 2; 3; 6");
}

TEST_P(DestinationContract, FoundRowsComeOnceWhileTheTableIsWritten) {
  ValueRows alike(2500);
  for (int i = 0; i < 2500; ++i)
    alike[i] = {whole(i), words("Ab "), words("0.000001"), Value::real(NAN)};
  make({{"a"}, {"n", {TypeKind::kDecimal}}, {"r", {TypeKind::kDouble}}}, alike);
  put({{whole(-1), words("abc"), {}, {}}});
  const RowBatch pattern = select({{lacking(), words("aB"), lacking(), lacking()}}).rows;
  std::size_t found = 0;
  work().find_rows(table_, pattern[0], [&](const RowBatch& batch) {
    found += batch.size();
    EXPECT_EQ(batch.at(0, 2), alike[0][2].view());
    EXPECT_TRUE(std::isnan(batch.at(0, 3).as_real()));
    std::vector<std::uint32_t> each(batch.size());
    std::iota(each.begin(), each.end(), 0);
    work().upsert(table_, {batch, each});
  });
  EXPECT_EQ(found, 2500);
  EXPECT_EQ(ask("SELECT count(*) FROM t"), "2501");
}

// Definitions.

TEST_P(DestinationContract, ColumnsTradeNamesGoAndComeWithTheirValues) {
  make({{"a"}, {"b"}, {"c"}}, {{whole(1), words("A"), words("B"), words("C")}});
  ASSERT_TRUE(alter({{"b"}, {"a"}, {"c"}, {"d"}}, {{"a"}, {"b"}, {"", words("it's")}, {}}));
  put({{whole(2), words("b"), words("a"), {}, words("d")}});
  EXPECT_EQ(ask("SELECT a, b, c, d FROM t ORDER BY id"), "B|A|it's|NULL; a|b|NULL|d");
}

TEST_P(DestinationContract, AWiderTypeKeepsOldValuesAndTakesNewOnes) {
  make({{"n", {TypeKind::kInteger, 16}}}, {{whole(1), whole(7)}});
  ASSERT_TRUE(alter({{"n", {TypeKind::kInteger, 64}}}, {{"n"}}));
  put({{whole(2), whole(INT64_MIN)}});
  EXPECT_EQ(rows(), "1|7; 2|-9223372036854775808");
}

TEST_P(DestinationContract, AChangeThatIsDeclinedChangesNothing) {
  commit_one_row();
  EXPECT_FALSE(alter({{"b", {TypeKind::kInteger, 64}}, {"c"}}, {{"a"}, {}}));
  put({{whole(2), words("b")}});
  EXPECT_EQ(rows(), "1|a; 2|b");
}

TEST_P(DestinationContract, AShadowIsUnseenUntilItsSwap) {
  make({{"a"}, {"b"}}, {{whole(1), words("old"), {}}});
  table_.shadowed = true;
  table_.schema.columns.pop_back();
  work().create_shadow(table_);
  put({{whole(3), words("of an earlier shadow")}});
  work().create_shadow(table_);
  put({{whole(2), words("new")}});
  EXPECT_EQ(rows(), "1|old|NULL");
  work().swap_in_shadow(table_);
  table_.shadowed = false;
  put({{whole(2), words("newer")}});
  EXPECT_EQ(rows(), "2|newer");
  EXPECT_THAT(side_objects(), IsEmpty());
}

TEST_P(DestinationContract, AnErasedColumnGoesAndOneThatIsNotThereIsPassedOver) {
  make({{"a"}, {"b"}}, {{whole(1), words("secret"), words("kept")}});
  work().store_table(table_);
  commit();
  EXPECT_THAT(work().erase_columns(table_, {"a", "z"}), IsEmpty());
  EXPECT_EQ(rows(), "1|kept");
}

TEST_P(RelationalContract, ASwapKeepsTheIndexesThatStillFit) {
  make({{"a"}, {"b"}}, {{whole(1), words("old"), {}}});
  ask(R"(CREATE INDEX ia ON t (a); CREATE INDEX ib ON t ("b"))");
  table_.shadowed = true;
  table_.schema.columns.pop_back();
  work().create_shadow(table_);
  work().swap_in_shadow(table_);
  EXPECT_THAT(side_objects(), IsEmpty());
  EXPECT_NO_THROW(ask("DROP INDEX ia"));
  EXPECT_THROW(ask("DROP INDEX ib"), harness::Refusal);
}

TEST_P(RelationalContract, ASwapKeepsViews) {
  commit_one_row();
  ask("CREATE VIEW v AS SELECT a FROM t");
  table_.shadowed = true;
  work().create_shadow(table_);
  put({{whole(2), words("new")}});
  work().swap_in_shadow(table_);
  EXPECT_EQ(ask("SELECT a FROM v"), "new");
}

TEST_P(DestinationContract, ADroppedShadowLeavesTheTableAsItWas) {
  commit_one_row();
  table_.shadowed = true;
  work().create_shadow(table_);
  work().truncate(table_);
  EXPECT_THAT(side_objects(), Not(IsEmpty()));
  work().drop_shadow(table_);
  EXPECT_THAT(side_objects(), IsEmpty());
  EXPECT_EQ(rows(), "1|a");
}

// Audits.

TEST_P(DestinationContract, AnAuditFindsAndRepairsExactlyWhatIsWrong) {
  ValueRows all(700);
  for (int i = 0; i < 700; ++i) all[i] = {whole(i), words("a"), words("1")};
  make({{"a"}, {"n", {TypeKind::kDecimal}}}, all);
  ask(R"(DELETE FROM t WHERE id = 0; UPDATE t SET a = NULL WHERE id = 2;
         UPDATE t SET n = 1.5 WHERE id = 699; INSERT INTO t (id) VALUES (900))");
  const auto wrong = FieldsAre(700, 1, 1, 2, testing::UnorderedElementsAre("0", "2", "699", "900"));
  const auto audit = [&](bool repair) {
    start_audit(repair);
    work().audit_rows(table_, select(all));
    commit();
    work().audit_rows(table_, select(all));
    return work().finish_audit(table_);
  };
  EXPECT_THAT(audit(false), wrong);
  EXPECT_THAT(audit(true), wrong);
  EXPECT_EQ(audit(false), Verdict{700});
  EXPECT_THAT(side_objects(), IsEmpty());
  EXPECT_EQ(ask("SELECT count(a), max(id) FROM t"), "700|699");
}

TEST_P(DestinationContract, AnAuditRaisesNoAlarmOverRowsThatAreAheadOfTheLog) {
  const Value old = words("old");
  const Value now = words("new");
  make({{"a"}}, {{whole(1), old}, {whole(2), old}, {whole(3), old}, {whole(4), old}});
  start_audit(false);
  work().audit_rows(
      table_,
      select(
          {{whole(1), now}, {whole(2), old}, {whole(5), old}, {whole(6), now}, {whole(9), now}}));
  update({{whole(1), {}}, {whole(1), words("passing")}});
  update({{whole(1), {}}, {lacking(), now}});
  work().remove(table_, select({{whole(2), {}}, {whole(3), {}}}));
  update({{whole(4), {}}, {whole(5), lacking()}});
  put({{whole(6), now}, {whole(7), now}});
  ASSERT_TRUE(alter({{"b"}, {"c"}}, {{"a"}, {"", now}}));
  ASSERT_TRUE(work().remove_within(table_, {{.column = "id", .from = whole(7)}}));
  EXPECT_EQ(work().finish_audit(table_), Verdict{3});
}

TEST_P(DestinationContract, AnAuditThatIsBegunAgainOrAbandonedLeavesNothing) {
  commit_one_row();
  start_audit(true);
  work().audit_rows(table_, select({{whole(2), words("b")}}));
  start_audit(true);
  work().audit_rows(table_, select({{whole(1), words("a")}}));
  EXPECT_EQ(work().finish_audit(table_), Verdict{1});
  start_audit(true);
  work().audit_rows(table_, select({{whole(2), words("b")}}));
  work().abandon_audit(table_);
  EXPECT_THAT(side_objects(), IsEmpty());
  EXPECT_EQ(rows(), "1|a");
}

TEST_P(DestinationContract, BagsAreComparedAsMultisets) {
  const std::vector<Value> one{whole(1), {}};
  const std::vector<Value> two{whole(2), words("b")};
  make({{"a"}}, {one, one, one, two}, false);
  ask("INSERT INTO t (id) VALUES (3)");
  start_audit(true);
  table_.shadowed = true;
  put({one, two, two, two});
  table_.shadowed = false;
  EXPECT_THAT(work().finish_audit(table_), FieldsAre(4, 2, 3, 0, Not(IsEmpty())));
  table_.audit.reset();
  work().remove(table_, select({two}));
  EXPECT_EQ(ids(), "1; 2; 2");
}

// Tables that are there already, and other jobs.

TEST_P(DestinationContract, ATableWithRowsIsRefusedMergedOrEmptied) {
  ask("CREATE TABLE t (id bigint PRIMARY KEY, a text)");
  define({{"a"}});
  EXPECT_THAT(obstacles(ExistingTables::kRefuse), IsEmpty());
  ask("INSERT INTO t VALUES (7, 'x')");
  EXPECT_THAT(obstacles(ExistingTables::kRefuse), ElementsAre(HasSubstr("already holds rows")));
  EXPECT_THAT([&] { work().create_table(table_, ExistingTables::kRefuse); },
              fails_for(Reason::kDestinationConflict));
  work().create_table(table_, ExistingTables::kMerge);
  put({{whole(1), words("a")}});
  EXPECT_EQ(rows(), "1|a; 7|x");
  work().forget_table(table_);
  work().create_table(table_, ExistingTables::kReplace);
  EXPECT_EQ(rows(), "");
}

TEST_P(RelationalContract, ATableThatIsEmptiedKeepsItsIndexes) {
  ask(R"(CREATE TABLE t (id bigint PRIMARY KEY, a text); CREATE INDEX own ON t (a);
         INSERT INTO t VALUES (7, 'x'))");
  define({{"a"}});
  work().create_table(table_, ExistingTables::kReplace);
  EXPECT_EQ(rows(), "");
  EXPECT_NO_THROW(ask("DROP INDEX own"));
}

TEST_P(RelationalContract, ABagThatIsEmptiedKeepsItsIndexes) {
  ask("CREATE TABLE t (id bigint, a text); CREATE INDEX own ON t (a); INSERT INTO t VALUES (7, "
      "'x')");
  define({{"a"}}, false);
  work().create_table(table_, ExistingTables::kReplace);
  put({{whole(1), words("a")}, {whole(2), words("b")}});
  work().remove(table_, select({{whole(1), words("a")}}));
  EXPECT_EQ(ask("SELECT id FROM t"), "2");
  EXPECT_NO_THROW(ask("DROP INDEX own"));
}

TEST_P(RelationalContract, ATableWithoutTheKeyIsRefused) {
  ask("CREATE TABLE t (id bigint, a text)");
  define({{"a"}});
  EXPECT_THAT(obstacles(ExistingTables::kMerge), SizeIs(1));
  EXPECT_THAT([&] { work().create_table(table_, ExistingTables::kMerge); },
              fails_for(Reason::kDestinationConflict));
}

TEST_P(DestinationContract, ATableThatDoesNotFitIsRefused) {
  define({{"a"}});
  for (const char* columns :
       {"id bigint PRIMARY KEY", "id bigint, a text PRIMARY KEY", "id bigint PRIMARY KEY, a int"}) {
    ask(fmt::format("DROP TABLE IF EXISTS t; CREATE TABLE t ({})", columns));
    EXPECT_THAT(obstacles(ExistingTables::kMerge), SizeIs(1)) << columns;
    EXPECT_THAT([&] { work().create_table(table_, ExistingTables::kMerge); },
                fails_for(Reason::kDestinationConflict))
        << columns;
  }
}

TEST_P(DestinationContract, ABagIsNotMergedIntoRowsOfUnknownOrigin) {
  ask("CREATE TABLE t (id bigint); INSERT INTO t VALUES (1)");
  define({}, false);
  EXPECT_THAT([&] { work().create_table(table_, ExistingTables::kMerge); },
              fails_for(Reason::kDestinationConflict));
  ask("DELETE FROM t");
  make({}, {{whole(2)}}, false);
  put({{whole(2)}});
  work().remove(table_, select({{whole(2)}}));
  EXPECT_EQ(ids(), "2");
}

TEST_P(DestinationContract, ATableIsOneJobsUntilItLetsGo) {
  commit_one_row();
  EXPECT_THAT(obstacles(ExistingTables::kReplace), ElementsAre(HasSubstr("already writes")));
  const auto other = open("other");
  other->claim();
  const auto take_over = [&] {
    const auto transaction = other->begin([] {});
    transaction->create_table(table_, ExistingTables::kMerge);
    transaction->commit();
  };
  EXPECT_THAT(take_over, fails_for(Reason::kDestinationConflict));
  destination_->release();
  EXPECT_THAT(obstacles(ExistingTables::kReplace), IsEmpty());
  EXPECT_NO_THROW(take_over());
  EXPECT_EQ(rows(), "1|a");
}

TEST_P(DestinationContract, AForgottenTableKeepsOnlyItsRows) {
  make({{"a"}}, {{whole(1), {}}}, false);
  work().store_table(table_);
  work().create_shadow(table_);
  work().forget_table(table_);
  EXPECT_THAT(side_objects(), IsEmpty());
  EXPECT_THAT(destination_->claim().tables, IsEmpty());
  EXPECT_EQ(ids(), "1");
}

TEST_P(DestinationContract, ReleasingNeedsNoClaimMayBeRepeatedAndLeavesOnlyTheRows) {
  commit_one_row();
  start_audit(false);
  work().store_table(table_);
  commit();
  for (int time = 0; time < 2; ++time) {
    open("job")->advance_counters({{"t", {{"id", 5}}}});
    open("job")->release();
  }
  EXPECT_THAT(side_objects(), IsEmpty());
  EXPECT_THROW(destination_->begin([] {})->commit(), Error);
  EXPECT_THAT(open("job")->claim(), FieldsAre(0, std::nullopt, std::nullopt, 1, IsEmpty(), ""));
  EXPECT_EQ(ask("INSERT INTO t VALUES (2, 'b'); SELECT id FROM t ORDER BY id"), "1; 2");
}

INSTANTIATE_TEST_SUITE_P(, DestinationContract,
                         testing::Values(SiteKind{"embedded", make_site<EmbeddedSite>},
                                         SiteKind{"postgres", make_site<PostgresSite>},
                                         SiteKind{"iceberg", make_site<IcebergSite>}),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, RelationalContract,
                         testing::Values(SiteKind{"embedded", make_site<EmbeddedSite>},
                                         SiteKind{"postgres", make_site<PostgresSite>}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace millrace
