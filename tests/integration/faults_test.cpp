// Takes jobs through their whole lives under writes, while the service dies at its failpoints and
// its disk fails. MILLRACE_LIVES sets how many.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>

#include "core/text.h"
#include "support/failure.h"
#include "support/mysql_server.h"
#include "support/pattern.h"
#include "support/postgres_server.h"
#include "support/seed.h"
#include "support/testbed.h"
#include "support/workload.h"

namespace millrace::harness {
namespace {

// From the program's source, so that a new one cannot be forgotten.
std::vector<std::string> failpoints_in(const std::vector<std::string>& groups) {
  constexpr std::string_view kCall = "failpoint(\"";
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::recursive_directory_iterator(MILLRACE_SOURCES)) {
    if (file.path().extension() != ".cpp") continue;
    const std::string text = read_file(file);
    for (std::size_t at = 0; (at = text.find(kCall, at)) != std::string::npos;) {
      at += kCall.size();
      const std::string name = text.substr(at, text.find('"', at) - at);
      if (std::ranges::count(groups, name.substr(0, name.find('.'))) != 0) names.push_back(name);
    }
  }
  return names;
}

// Tries again after the service has died, or has reported its disk.
template <typename Work>
std::invoke_result_t<Work> persist(Testbed& bed, const Work& work) {
  constexpr int kTriesMax = 200;
  for (int tries = 1;; ++tries) {
    bed.service().revive();
    try {
      return work();
    } catch (const Disconnection&) {
      if (tries == kTriesMax) throw;
    } catch (const Refusal& refusal) {
      if (tries == kTriesMax || !matches_part(refusal.what(), "disk|Input/output error")) throw;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

class Ordeal {
 public:
  Ordeal(SourceServer& source, Target target)
      : target_(target), bed_(source, target, Build::kFaulty), workload_(source, random_()) {
    std::vector<std::string> groups{"edit-log", "job", to_lower(source.family()) + "-source"};
    if (target == Target::kEmbedded) groups.emplace_back("sqlite");
    if (target == Target::kIceberg) groups.emplace_back("iceberg");
    for (const std::string& name : failpoints_in(groups)) strikes_[name] = 0;
    strikes_["disk.full"] = strikes_["disk.sync-fails"] = 0;
  }

  void run() {
    const char* given = std::getenv("MILLRACE_LIVES");
    const int lives = given != nullptr ? std::stoi(given) : 2;
    for (int life = 0; life < lives; ++life) live(life);
    for (const auto& [fault, count] : strikes_) {
      fmt::print("{:>6} {}\n", count, fault);
      EXPECT_GT(count, 0) << fault << " never struck";
    }
  }

 private:
  void live(int life) {
    SourceServer& source = bed_.source();
    const std::string footprint = source.footprint();
    const auto ask = [this](const std::string& sql) {
      return persist(bed_, [&] { return bed_.service().ask(sql); });
    };
    stage([&] {
      ask(fmt::format(
          "CREATE JOB IF NOT EXISTS j ON STREAMING FROM {} ({}, 'snapshot_split_size' = '20') "
          "TO DATABASE {} ('existing_tables' = 'replace')",
          source.family(), property_list(source.login()), bed_.target()));
    });
    stage([&] {
      source.connect()->run(life % 2 == 0 ? "ALTER TABLE accounts ADD extra int DEFAULT 7"
                                          : "ALTER TABLE accounts DROP extra");
    });
    stage([&] {
      const std::string verdicts = ask("VERIFY JOB j");
      if (!matches_whole(verdicts, R"(accounts\|OK.*; events\|OK.*)"))
        fail("VERIFY says {}", verdicts);
    });
    stage([&] { ask(life % 2 == 0 ? "RESYNC JOB j" : "RESYNC JOB j TABLE accounts"); });
    under_faults([&] {
      if (life % 2 == 0) ask("FINISH JOB j");
      ask("DROP JOB IF EXISTS j");
    });
    for (const char* table : {"accounts", "events"}) bed_.require_equal_table(table, table);
    EXPECT_EQ(source.footprint(), footprint);
    if (target_ == Target::kEmbedded) ask("DROP DATABASE replica");
  }

  // Each ends with a comparison, since the next might mend what it has lost.
  void stage(const std::function<void()>& action) {
    const auto catch_up = [&] { persist(bed_, [&] { bed_.wait_for_job(); }); };
    under_faults([&] {
      {
        const std::jthread writer = workload_.start();
        action();
        catch_up();
      }
      catch_up();
    });
    persist(bed_, [&] { bed_.require_equal(); });
  }

  void under_faults(const std::function<void()>& work) {
    for (const auto& [fault, count] : strikes_) {
      const std::size_t chances = std::size_t{1} << random_() % (fault.starts_with("disk") ? 9 : 5);
      bed_.service().arm(fault, count == 0 ? 0 : random_() % chances);
    }
    work();
    for (auto& [fault, count] : strikes_) count += bed_.service().disarm(fault) ? 0 : 1;
    persist(bed_, [&] { bed_.service().ask("SELECT 1"); });
  }

  std::mt19937_64 random_{announced_seed()};
  Target target_;
  Testbed bed_;
  Workload workload_;
  std::map<std::string, int> strikes_;
};

template <typename Server>
void put_through(Target target) {
  Server source;
  Ordeal(source, target).run();
}

// Copies the table t until it is exact and has its key. True if a fault found it without one.
bool copy_outlives_fault(Testbed& bed) {
  const auto indexes = [&] {
    return bed.replica()->ask(
        "SELECT count(*), count(*) FILTER (WHERE indisprimary) FROM pg_index "
        "WHERE indrelid = to_regclass('t')");
  };
  bool was_keyless = false;
  persist(bed, [&] {
    try {
      if (bed.service().ask("SELECT count(*) FROM jobs()") == "0")
        bed.create_job({{"snapshot_split_size", "2500"}});
      bed.wait_for_job();
    } catch (const Disconnection&) {
      was_keyless |= indexes() == "1|0";
      throw;
    }
  });
  EXPECT_EQ(indexes(), "1|1");
  return was_keyless;
}

// The ordeal's tables are too small to have their keys built last.
TEST(PostgresFaults, AtEachCommitOfACopyWhoseKeyIsPostponed) {
  PostgresServer source;
  Testbed bed(source, Target::kPostgres, Build::kFaulty);
  source.connect()->run(
      "CREATE TABLE t (id int PRIMARY KEY, v text);"
      "INSERT INTO t SELECT g, repeat(md5(g::text), 30) FROM generate_series(1, 10000) g");
  for (const char* fault : {"job.chunk-written", "job.chunk-committed", "job.changes-written",
                            "job.changes-committed"}) {
    SCOPED_TRACE(fault);
    bool met_no_key = false;
    for (std::size_t chances = 0, strikes = 0; strikes == chances; ++chances) {
      bed.service().arm(fault, chances);
      met_no_key |= copy_outlives_fault(bed);
      strikes += bed.service().disarm(fault) ? 0 : 1;
      persist(bed, [&] { bed.require_equal(); });
      persist(bed, [&] { bed.service().ask("DROP JOB IF EXISTS j"); });
      bed.replica()->run("DROP TABLE t");
    }
    EXPECT_TRUE(met_no_key);
  }
}

TEST(PostgresFaults, IntoTheEmbeddedStore) { put_through<PostgresServer>(Target::kEmbedded); }
TEST(PostgresFaults, IntoPostgres) { put_through<PostgresServer>(Target::kPostgres); }
TEST(PostgresFaults, IntoIceberg) { put_through<PostgresServer>(Target::kIceberg); }
TEST(MysqlFaults, IntoTheEmbeddedStore) { put_through<MysqlServer>(Target::kEmbedded); }
TEST(MysqlFaults, IntoPostgres) { put_through<MysqlServer>(Target::kPostgres); }
TEST(MysqlFaults, IntoIceberg) { put_through<MysqlServer>(Target::kIceberg); }

}  // namespace
}  // namespace millrace::harness
