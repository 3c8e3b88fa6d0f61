#include <gmock/gmock.h>

#include "metadata/catalog_registry.h"
#include "sql/memory_table.h"
#include "sql/query.h"
#include "sql/results.h"
#include "sql/scratch_databases.h"

namespace millrace::sql {
namespace {

using Stage = Profile::Stage;
using Notice = std::function<void(const std::string&)>;
using testing::ElementsAre;
using testing::StartsWith;

// A table with versions. Its one value is the version's name.
class VersionedTable final : public TableProvider {
 public:
  VersionedTable(Notice notice, Preloading traits, const std::string& version)
      : notice_(std::move(notice)), traits_(traits), rows_(text_columns({"v"})) {
    rows_.append({ValueView::text(version)});
  }

  const std::vector<Column>& columns() const override { return rows_.columns(); }
  std::unique_ptr<RowCursor> scan(const ScanRequest& request) const override {
    return rows_.scan(request);
  }
  Preloading preloading() const override { return traits_; }
  void load_latest_snapshot(const Patience& /*patience*/) const override { notice_("latest"); }
  std::shared_ptr<const TableProvider> at(const TableVersion& version,
                                          const Patience& /*patience*/) const override {
    return std::make_shared<VersionedTable>(notice_, traits_, version.name);
  }

 private:
  Notice notice_;
  Preloading traits_;
  MemoryTable rows_;
};

// A table's name gives its traits.
class TraitCatalog final : public Catalog {
 public:
  explicit TraitCatalog(Notice notice) : notice_(std::move(notice)) {}

  std::vector<std::string> databases(const Patience& /*patience*/) override { return {}; }
  std::vector<std::string> tables(const std::string& /*database*/,
                                  const Patience& /*patience*/) override {
    return {};
  }
  std::shared_ptr<const TableProvider> load_table(const TableName& name,
                                                  const Patience& /*patience*/) override {
    notice_(name.table);
    return std::make_shared<VersionedTable>(
        notice_, Preloading{name.table != "never", name.table == "lake"}, "now");
  }
  std::string_view destination_kind() const override { return ""; }
  std::unique_ptr<Destination> make_destination(const JobSpec& /*job*/,
                                                const JobSurroundings& /*surroundings*/) override {
    return nullptr;
  }

 private:
  Notice notice_;
};

class Preload : public testing::Test {
 protected:
  Preload() {
    const auto notice = [this](const std::string& what) {
      loads_.push_back(what + (take_locks_away() ? " under lock" : ""));
    };
    Findings findings;
    catalogs_.put(std::make_shared<CachedCatalog>(
        CatalogDefinition{"c", {{"schema.cache.ttl-second", "0"}}},
        std::make_unique<TraitCatalog>(notice), system_clock(), findings));
  }

  bool take_locks_away() {
    return databases_.locks().await_readers({"SHOP", "T"}, Duration::zero(), [] {}) != 0;
  }
  std::string ask(std::string_view text) {
    CollectedResult result;
    profile_ = {};
    loads_.clear();
    run_query(text, {}, environment_, result, {}, &profile_);
    return result.text();
  }
  std::string detail(Stage stage) const {
    return profile_.entries().at(static_cast<std::size_t>(stage)).detail;
  }

  ScratchDatabases databases_;
  sqlite::Connection writer_ =
      databases_.create("shop", "CREATE TABLE t (a, b); INSERT INTO t VALUES (1, 2)");
  CatalogRegistry catalogs_;
  Environment environment_{{&databases_, {}, &catalogs_}, Variables("1"), "root", 1};
  Profile profile_;
  std::vector<std::string> loads_;
};

TEST_F(Preload, LoadsEachTableOnceAndBeforeTheLocks) {
  const Instant began = std::chrono::steady_clock::now();
  EXPECT_EQ(ask("SELECT count(*) FROM shop.t, c.d.plain x, c.d.lake, c.d.plain y, c.d.lake z"),
            "1");
  Duration total{};
  for (const Profile::Entry& entry : profile_.entries()) total += entry.time;
  EXPECT_LE(total, std::chrono::steady_clock::now() - began);
  EXPECT_THAT(loads_, ElementsAre("plain", "lake", "latest"));
  EXPECT_EQ(detail(Stage::kPreload), "loaded 2 tables");
  EXPECT_THAT(detail(Stage::kLock), StartsWith("1 table, held for"));
  EXPECT_FALSE(take_locks_away());
}

TEST_F(Preload, SaysWhyItWasSkipped) {
  ask("SELECT * FROM c.d.lake");
  EXPECT_EQ(detail(Stage::kPreload), "skipped: no embedded table is locked");
  EXPECT_EQ(detail(Stage::kLock), "no embedded table");
  for (const char* query : {"SELECT * FROM shop.t", "SELECT * FROM shop.t, c.d.never"}) {
    ask(query);
    EXPECT_EQ(detail(Stage::kPreload), "skipped: no outside metadata to load");
  }
  environment_.variables.set("enable_preload_external_metadata", Value::text("off"));
  EXPECT_EQ(ask("SELECT v, a FROM shop.t, c.d.lake"), "now|1");
  EXPECT_EQ(detail(Stage::kPreload), "skipped: enable_preload_external_metadata is off");
  EXPECT_THAT(loads_, ElementsAre("lake under lock"));
}

TEST_F(Preload, AnOlderVersionLeavesTheLatestSnapshotCold) {
  EXPECT_EQ(ask("SELECT lake.v, w.v, x.v, y.v FROM shop.t, c.d.lake FOR VERSION AS OF 7, "
                "c.d.lake FOR TIME AS OF 'noon' w, c.d.lake@tag(q1) x, c.d.lake@branch(dev) AS y"),
            "7|noon|q1|dev");
  EXPECT_THAT(loads_, ElementsAre("lake"));
  ask("SELECT 1 FROM shop.t, c.d.lake FOR VERSION AS OF 'q1' older, c.d.lake");
  EXPECT_THAT(loads_, ElementsAre("lake", "latest"));
  EXPECT_THAT([&] { ask("SELECT * FROM shop.t@tag(q1)"); },
              is_refused(Reason::kInvalid, "only its present rows"));
}

TEST_F(Preload, AQueryThatLosesItsLocksKeepsItsSnapshot) {
  struct Meddler final : ResultSink {
    void begin(const std::vector<ResultColumn>& /*columns*/) override { meddle(); }
    void row(std::span<const ValueView> values) override { sum += values[1].as_integer(); }
    std::function<void()> meddle;
    std::int64_t sum = 0;
  } sink;
  sink.meddle = [&] {
    EXPECT_TRUE(take_locks_away());
    EXPECT_FALSE(take_locks_away());
    writer_.execute("DROP TABLE t");
  };
  writer_.execute(
      "WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n LIMIT 2999) "
      "INSERT INTO t SELECT i, 2 FROM n");
  run_query("SELECT * FROM shop.t", {}, environment_, sink, {});
  EXPECT_EQ(sink.sum, 6000);
}

TEST(TableLocks, AChangeWaitsForTheEarlierReadersOfItsTable) {
  TableLocks locks;
  std::optional<TableLocks::Reader> earlier(std::in_place, locks,
                                            std::vector<TableName>{{"d", "t"}});
  const TableLocks::Reader of_another(locks, {{"d", "u"}});
  std::optional<TableLocks::Reader> later;
  const auto meanwhile = [&] {
    later.emplace(locks, std::vector<TableName>{{"d", "t"}});
    earlier.reset();
  };
  EXPECT_EQ(locks.await_readers({"d", "t"}, std::chrono::hours(1), meanwhile), 0);
  EXPECT_FALSE(earlier.has_value());
}

}  // namespace
}  // namespace millrace::sql
