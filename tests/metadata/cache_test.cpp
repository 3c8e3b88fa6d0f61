#include <gmock/gmock.h>

#include <atomic>
#include <future>
#include <latch>
#include <thread>

#include "metadata/cache_ttl.h"
#include "metadata/catalog_registry.h"

namespace millrace {
namespace {

using namespace std::chrono_literals;
using Text = Cache<std::string>::Pointer;

class ManualClock final : public Clock {
 public:
  Instant now() const override { return now_; }
  UnixMillis calendar_time() const override { return 0; }
  void sleep(Duration duration) override { now_ = now_.load() + duration; }

 private:
  std::atomic<Instant> now_{};
};

std::function<Text()> giving(const std::string& text) {
  return [text] { return std::make_shared<const std::string>(text); };
}

// The value, or the word for the failure.
std::string ask(Cache<std::string>& cache, const std::string& key,
                const std::function<Text()>& load, const Patience& patience = {}) {
  try {
    return *cache.get(key, patience, load);
  } catch (const Error& error) {
    return std::string(policy_of(error.reason()).word);
  }
}

// A look-up on another thread, whose load is under way until `finish`.
class HeldLoad {
 public:
  HeldLoad(Cache<std::string>& cache, const std::string& key, const std::function<Text()>& load)
      : answer_(std::async(std::launch::async, [this, &cache, key, load] {
          return ask(cache, key, [&] {
            begun_.count_down();
            released_.wait();
            return load();
          });
        })) {
    begun_.wait();
  }

  std::string finish() {
    released_.count_down();
    return answer_.get();
  }

 private:
  std::latch begun_{1};
  std::latch released_{1};
  std::future<std::string> answer_;
};

struct CacheTest : testing::Test {
  // Returns once the look-up has missed, and so is waiting for the load under way.
  std::future<std::string> join(const std::string& key, const Patience& patience = {}) {
    const std::int64_t misses = cache.statistics().misses;
    auto answer = std::async(std::launch::async, [this, key, patience] {
      return ask(cache, key, giving("the waiter's"), patience);
    });
    while (cache.statistics().misses == misses) std::this_thread::yield();
    return answer;
  }

  ManualClock clock;
  Cache<std::string> cache{clock, {.ttl = 60s, .capacity = 2}};
};

TEST_F(CacheTest, EvictsTheLeastRecentlyUsed) {
  for (const char* key : {"a", "b", "a", "c"}) ask(cache, key, giving(key));
  EXPECT_EQ(cache.find("b"), nullptr);
  EXPECT_EQ(ask(cache, "a", giving("again")), "a");
  const CacheStatistics counts = cache.statistics();
  EXPECT_THAT(
      (std::array{counts.weight, counts.hits, counts.misses, counts.loads, counts.evictions}),
      testing::ElementsAre(2, 2, 3, 3, 1));
}

TEST_F(CacheTest, EvictsByWeightAndKeepsNothingThatCannotFit) {
  Cache<std::string> weighed(clock, {.capacity = 6},
                             [](const std::string& text) { return std::int64_t(text.size()); });
  for (const char* key : {"aa", "bb", "cc", "ddd", "too heavy"}) {
    EXPECT_EQ(ask(weighed, key, giving(key)), key);
  }
  EXPECT_EQ(weighed.statistics().weight, 5);
  EXPECT_NE(weighed.find("cc"), nullptr);
  EXPECT_NE(weighed.find("ddd"), nullptr);
}

TEST_F(CacheTest, ExpiryCountsFromTheLastUse) {
  ask(cache, "k", giving("old"));
  for (int i = 0; i < 3; ++i) {
    clock.sleep(59s);
    EXPECT_EQ(ask(cache, "k", giving("new")), "old");
  }
  clock.sleep(60s);
  EXPECT_EQ(ask(cache, "k", giving("new")), "new");
  EXPECT_EQ(cache.statistics().evictions, 1);
}

TEST_F(CacheTest, NoTtlAndTheLongestNeverExpire) {
  for (const auto ttl : {std::optional<std::chrono::seconds>(), {std::chrono::seconds::max()}}) {
    Cache<std::string> lasting(clock, {ttl, 1});
    ask(lasting, "k", giving("old"));
    clock.sleep(100'000h);
    EXPECT_EQ(ask(lasting, "k", giving("new")), "old");
  }
}

TEST_F(CacheTest, TtlZeroNeitherKeepsNorShares) {
  Cache<std::string> none(clock, {0s, 1});
  HeldLoad earlier(none, "k", giving("old"));
  EXPECT_EQ(ask(none, "k", giving("new")), "new");
  EXPECT_EQ(earlier.finish(), "old");
  EXPECT_EQ(none.statistics().weight, 0);
}

TEST_F(CacheTest, AHundredMissesLoadOnceAndBlockNoOtherKey) {
  HeldLoad first(cache, "k", giving("the first's"));
  std::vector<std::future<std::string>> waiters(99);
  for (auto& waiter : waiters) waiter = join("k");
  EXPECT_EQ(ask(cache, "other", giving("quick")), "quick");
  EXPECT_EQ(first.finish(), "the first's");
  for (auto& waiter : waiters) EXPECT_EQ(waiter.get(), "the first's");
  EXPECT_EQ(cache.statistics().loads, 2);
}

TEST_F(CacheTest, AFailureIsSharedButNotKept) {
  HeldLoad first(cache, "k", []() -> Text { throw Error(Reason::kNotFound, "no such table"); });
  auto waiter = join("k");
  EXPECT_EQ(first.finish(), "NOT_FOUND");
  EXPECT_EQ(waiter.get(), "NOT_FOUND");
  EXPECT_EQ(ask(cache, "k", giving("there")), "there");
  EXPECT_EQ(cache.statistics().load_failures, 1);
}

TEST_F(CacheTest, AWaiterTakesOverFromALoaderWhoGivesUp) {
  for (const Reason reason : {Reason::kCanceled, Reason::kTimeout}) {
    cache.invalidate_all();
    const std::int64_t loads = cache.statistics().loads;
    HeldLoad first(cache, "k", [&]() -> Text { throw Error(reason, "gave up"); });
    std::array waiters = {join("k"), join("k")};
    EXPECT_EQ(first.finish(), policy_of(reason).word);
    for (auto& waiter : waiters) EXPECT_EQ(waiter.get(), "the waiter's");
    EXPECT_EQ(cache.statistics().loads, loads + 1);
  }
}

TEST_F(CacheTest, AWaiterLeavesWhenItsOwnPatienceEnds) {
  HeldLoad first(cache, "k", giving("slow"));
  EXPECT_EQ(join("k", {.deadline = Instant::clock::now() + 5ms}).get(), "TIMEOUT");
  std::stop_source stop;
  auto waiter = join("k", {stop.get_token()});
  stop.request_stop();
  EXPECT_EQ(waiter.get(), "CANCELED");
  EXPECT_EQ(first.finish(), "slow");
  EXPECT_NE(cache.find("k"), nullptr);
}

TEST_F(CacheTest, ALoadInFlightCannotUndoAnInvalidation) {
  HeldLoad forgotten(cache, "k", giving("old"));
  cache.invalidate("k");
  EXPECT_EQ(forgotten.finish(), "old");
  EXPECT_EQ(cache.find("k"), nullptr);

  HeldLoad overtaken(cache, "k", giving("old"));
  cache.invalidate_all();
  HeldLoad later(cache, "k", giving("new"));
  EXPECT_EQ(overtaken.finish(), "old");
  EXPECT_EQ(cache.find("k"), nullptr);
  EXPECT_EQ(later.finish(), "new");
  EXPECT_EQ(ask(cache, "k", giving("newer")), "new");
}

TEST(CacheTtl, ResolvesEachFormAndRefusesTheRest) {
  Findings findings;
  const auto ttl = [&](const char* text) { return resolve_ttl({{"k", text}}, "k", 7s, findings); };
  EXPECT_EQ(resolve_ttl({}, "k", 7s, findings), 7s);
  EXPECT_EQ(ttl("-1"), std::nullopt);
  EXPECT_EQ(ttl("0"), 0s);
  EXPECT_EQ(ttl(" 60 "), 60s);
  EXPECT_THAT(findings.problems(), testing::IsEmpty());
  for (const char* wrong : {"-2", "", "1.5", "1h", "99999999999999999999"}) ttl(wrong);
  EXPECT_THAT(findings.problems(), testing::SizeIs(5));
}

class ColumnlessTable final : public TableProvider {
 public:
  const std::vector<Column>& columns() const override { return columns_; }
  std::unique_ptr<RowCursor> scan(const ScanRequest& /*request*/) const override { return nullptr; }

 private:
  std::vector<Column> columns_;
};

// Notes each call that reaches it.
class RecordingCatalog final : public Catalog {
 public:
  explicit RecordingCatalog(std::vector<std::string>& calls) : calls_(calls) {}

  std::vector<std::string> databases(const Patience& /*patience*/) override {
    return {calls_.emplace_back("databases")};
  }
  std::vector<std::string> tables(const std::string& database,
                                  const Patience& /*patience*/) override {
    return {calls_.emplace_back(database)};
  }
  std::shared_ptr<const TableProvider> load_table(const TableName& name,
                                                  const Patience& /*patience*/) override {
    calls_.push_back(name.qualified());
    return std::make_shared<ColumnlessTable>();
  }
  std::string_view destination_kind() const override { return ""; }
  std::unique_ptr<Destination> make_destination(const JobSpec& /*job*/,
                                                const JobSurroundings& /*surroundings*/) override {
    return nullptr;
  }

 private:
  std::vector<std::string>& calls_;
};

TEST(CachedCatalog, AsksAgainOnlyForWhatWasRefreshed) {
  using testing::ElementsAre;
  std::vector<std::string> calls;
  Findings findings;
  CachedCatalog catalog({"c"}, std::make_unique<RecordingCatalog>(calls), system_clock(), findings);
  const auto remote_calls = [&] {
    catalog.databases({});
    for (const char* database : {"a", "ab"}) {
      catalog.tables(database, {});
      for (const char* table : {"t", "tt"}) catalog.table({database, table}, {});
    }
    return std::exchange(calls, {});
  };
  catalog.refresh();
  EXPECT_THAT(catalog.reports(), testing::IsEmpty());
  EXPECT_THAT(remote_calls(), testing::SizeIs(7));
  EXPECT_THAT(remote_calls(), testing::IsEmpty());
  catalog.refresh_table({"a", "t"});
  EXPECT_THAT(remote_calls(), ElementsAre("databases", "a", "a.t"));
  catalog.refresh_database("a");
  EXPECT_THAT(remote_calls(), ElementsAre("databases", "a", "a.t", "a.tt"));
  catalog.refresh();
  EXPECT_THAT(remote_calls(), testing::SizeIs(7));
}

}  // namespace
}  // namespace millrace
