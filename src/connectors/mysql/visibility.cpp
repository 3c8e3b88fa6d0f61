#include "connectors/mysql/visibility.h"

#include <algorithm>

#include "platform/clock.h"

namespace millrace::mysql_source {
namespace {

constexpr Duration kCommitMargin = std::chrono::milliseconds(250);
// A transaction this old when it is delivered is from a backlog, and needs no margin.
constexpr UnixMillis kBacklogAge = 5000;

bool is_semi_synchronous(QueryConnection& connection) {
  const TextRows rows = connection.query(
      "SHOW GLOBAL VARIABLES WHERE variable_name IN "
      "('rpl_semi_sync_master_enabled', 'rpl_semi_sync_source_enabled')");
  return std::ranges::any_of(rows, [](const TextRow& row) { return row.text(1) == "ON"; });
}

}  // namespace

ReadBarrier::ReadBarrier(Server& server)
    : server_(server), clear_at_(system_clock().now() + kCommitMargin) {}

void ReadBarrier::note_delivered(UnixMillis commit_time) {
  const UnixMillis age = system_clock().calendar_time() + server_.facts().clock_ahead - commit_time;
  const std::lock_guard lock(mutex_);
  ++delivered_;
  if (age < kBacklogAge) clear_at_ = system_clock().now() + kCommitMargin;
}

void ReadBarrier::pass(QueryConnection& connection, const TableName& table) {
  const ServerFacts facts = server_.facts();
  if (facts.has_gtids && !facts.mariadb) return;
  std::unique_lock lock(mutex_);
  const std::uint64_t delivered = delivered_;
  const Instant clear_at = clear_at_;
  if (passed_[table] == delivered || (facts.mariadb && delivered == 1)) return;
  lock.unlock();
  server_.interrupter().sleep(clear_at - system_clock().now());
  if (!facts.mariadb && is_semi_synchronous(connection)) {
    connection.query(fmt::format("LOCK TABLES {} READ", sql_name(table)));
    connection.query("UNLOCK TABLES");
  }
  lock.lock();
  passed_[table] = delivered;
}

}  // namespace millrace::mysql_source
