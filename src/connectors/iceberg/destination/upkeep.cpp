#include "connectors/iceberg/destination/upkeep.h"

#include <algorithm>

#include "connectors/iceberg/destination/reconciliation.h"
#include "connectors/iceberg/expiry.h"
#include "connectors/lake/paths.h"
#include "platform/log.h"

namespace millrace::iceberg::destination {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::seconds kTidyingIntervalMax = 10min;
// However long the retention, so that no sum of times overflows.
constexpr std::chrono::milliseconds kExpiryWaitMax = 24h;

Instant after_at_most_a_day(std::int64_t millis) {
  return system_clock().now() + std::clamp(std::chrono::milliseconds(millis), 0ms, kExpiryWaitMax);
}

}  // namespace

UnixMillis Upkeep::cutoff() const {
  return system_clock().calendar_time() - site_.job().options.snapshot_retention_seconds * 1000;
}

Duration Upkeep::tidying_interval() const {
  return std::clamp<std::chrono::seconds>(
      std::chrono::seconds(site_.job().options.snapshot_retention_seconds), 1s,
      kTidyingIntervalMax);
}

void Upkeep::after_commit(const TableName& name, const Working& working) {
  if (system_clock().now() >= next_tidying_[name]) tidy(name, working);
  expiries_.try_emplace(
      name, after_at_most_a_day(site_.job().options.snapshot_retention_seconds * 1000) + 1ms);
}

void Upkeep::plan_expiry(const Table& table) {
  if (const std::optional<UnixMillis> first = next_cutoff(table, 0))
    expiries_[table.home.name] = after_at_most_a_day(*first - cutoff());
}

Instant Upkeep::next_expiry() const {
  Instant next = Instant::max();
  for (const auto& [name, due] : expiries_) next = std::min(next, due);
  return next;
}

void Upkeep::expire_if_due(const Working& working) {
  const Instant now = system_clock().now();
  const auto due =
      std::ranges::find_if(expiries_, [&](const auto& entry) { return entry.second <= now; });
  if (due == expiries_.end()) return;
  // This stands if the table is busy, or the attempt fails.
  due->second = now + tidying_interval();
  const TableName name = due->first;
  try {
    expire(name, working);
  } catch (const Error& error) {
    if (error.reason() == Reason::kCanceled) throw;
    log::warning("old snapshots of {} did not expire: {}", name.qualified(), error.what());
  }
}

// It is not counted as a publication, so its outcome may stay unknown, like another engine's.
void Upkeep::expire(const TableName& name, const Working& working) {
  const LoadedTable table = site_.load(name);
  Turn turn(staging_, working);
  Target* target = turn.find_target(name);
  if (target == nullptr || !table || table->property(kOwnerProperty) != site_.job().uid ||
      target->is_frozen || !why_lost(*target, table.get(), site_.job()).empty()) {
    expiries_.erase(name);
    return;
  }
  if (target->is_dirty) return;
  // The index may name files that another engine has replaced, and that are about to go.
  if (head_of(*table) != target->head) {
    reconcile(turn, *target, table);
    turn.commit();
    return;
  }
  const UnixMillis before = cutoff();
  const std::vector<std::int64_t> expired = expired_snapshots(*table, before);
  if (!expired.empty()) {
    if (!site_.directory().commit(*table, Json::array({removal_of(expired)}), site_.patience()))
      return;
    turn.commit();
    changed_(name);
    tidy(name, working);
  }
  if (const std::optional<UnixMillis> next = next_cutoff(*table, before)) {
    expiries_[name] = std::max(next_tidying_[name], after_at_most_a_day(*next - before));
  } else {
    expiries_.erase(name);
  }
}

// A failure here costs only space, until the next time.
void Upkeep::tidy(const TableName& name, const Working& working) try {
  next_tidying_[name] = system_clock().now() + tidying_interval();
  const LoadedTable table = site_.load(name);
  Turn turn(staging_, working);
  std::set<std::string, std::less<>> staged;
  for (sqlite::Statement& files = turn.sql("SELECT path FROM files WHERE unpublished IS NOT NULL");
       files.step();) {
    staged.emplace(lake::file_name(files.column(0).as_string()));
  }
  if (table)
    remove_orphans(*table, std::move(staged), site_.patience(), [&] { turn.still_working(); });
} catch (const Error& error) {
  if (error.reason() == Reason::kCanceled) throw;
  log::warning("unused files of {} were not removed: {}", name.qualified(), error.what());
}

}  // namespace millrace::iceberg::destination
