#include "connectors/postgres/destination/destination.h"

#include "connectors/postgres/destination/adoption.h"
#include "connectors/postgres/destination/counters.h"
#include "connectors/postgres/destination/progress.h"
#include "connectors/postgres/destination/tables.h"
#include "connectors/postgres/destination/transaction.h"

namespace millrace::postgres::destination {
namespace {

class PostgresDestination final : public Destination {
 public:
  PostgresDestination(const Endpoint& endpoint, const JobSpec& job) : site_(endpoint, job) {}

  void interrupt() override { site_.server.interrupter().interrupt(); }

  void check(const std::vector<FollowedTable>& tables, ExistingTables existing,
             Findings& findings) override {
    const auto session = site_.sessions.take();
    if (const std::string obstacle = obstacle_in_schema(*session, site_.schema());
        !obstacle.empty())
      return findings.problem("{}", obstacle);
    for (const FollowedTable& table : tables) {
      if (table.state == TableState::kSkipped) continue;
      if (const std::string obstacle = obstacle_to(*session, site_, table, existing);
          !obstacle.empty()) {
        findings.problem("{}", obstacle);
      } else if (const std::string caution = caution_about(*session, site_, table);
                 !caution.empty()) {
        findings.warning("{}", caution);
      }
    }
  }

  StoredProgress claim() override {
    const auto session = site_.sessions.take();
    session->end_stranded_sessions();
    session->query("BEGIN");
    StoredProgress progress = Progress(*session, site_).claim();
    std::set<std::string> own_tables;
    for (const TextRow& row : session->query(fmt::format(
             "SELECT tablename FROM pg_tables WHERE schemaname = {} AND starts_with(tablename, {})",
             literal(site_.schema()), literal(site_.own_name("")))))
      own_tables.insert(row.text(0));
    session->query("COMMIT");

    site_.layouts.clear();
    const std::lock_guard lock(site_.parking_mutex);
    site_.parked.clear();
    for (const FollowedTable& table : progress.tables) {
      if (own_tables.contains(site_.parking_of(table.id).table)) site_.parked.insert(table.id);
    }
    return progress;
  }

  std::unique_ptr<DestinationTransaction> begin(
      const std::function<void()>& while_waiting) override {
    return begin_transaction(site_, Purpose::kOther, while_waiting);
  }
  std::unique_ptr<DestinationTransaction> begin_chunk(
      const std::function<void()>& while_waiting) override {
    return begin_transaction(site_, Purpose::kChunk, while_waiting);
  }

  void check_claim() override { Progress(*site_.sessions.take(), site_).check_claim(); }

  void advance_counters(const std::vector<TargetCounters>& tables) override {
    const auto session = site_.sessions.take();
    for (const TargetCounters& table : tables) advance_sequences(*session, site_, table);
  }

  void release() override {
    const auto session = site_.sessions.take();
    session->query("BEGIN");
    for (const FollowedTable& table : Progress(*session, site_).release())
      drop_accessories(*session, site_, table);
    session->query("COMMIT");
  }

 private:
  Site site_;
};

}  // namespace
}  // namespace millrace::postgres::destination

namespace millrace::postgres {

std::unique_ptr<Destination> make_destination(const Endpoint& endpoint, const JobSpec& job) {
  return std::make_unique<destination::PostgresDestination>(endpoint, job);
}

}  // namespace millrace::postgres
