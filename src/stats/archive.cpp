#include "stats/archive.h"

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "platform/log.h"

namespace millrace::stats {
namespace {

constexpr std::size_t kTimeSpansMax = 256;
// Merging takes longer as a table grows, so it is done only one part in so many of the time.
constexpr int kProfilePause = 20;

ColumnStatistics describe_column(const Column& column, const ColumnSummary& summary, double rows) {
  ColumnStatistics statistics{column.name};
  const auto sampled = static_cast<double>(summary.values + summary.nulls);
  if (sampled == 0) return statistics;
  const double null_share = static_cast<double>(summary.nulls) / sampled;
  statistics.null_share = null_share;
  statistics.distinct =
      std::min(summary.sketch.estimate(std::min(sampled / rows, 1.0)), rows * (1 - null_share));
  if (summary.values > 0) {
    statistics.min = summary.min;
    statistics.max = summary.max;
  }
  return statistics;
}

StatisticsPtr make_profile(const TableTally& table, const Layout& layout,
                           const std::vector<ColumnSummary>& columns) {
  TableStatistics profile{.rows = table.ledger.rows(),
                          .time_column = layout.time_column,
                          .time_spans = table.ledger.time_spans(kTimeSpansMax)};
  if (profile.rows > 0) profile.bytes = table.ledger.bytes();
  const auto rows = static_cast<double>(std::max<std::int64_t>(table.rows.value_or(0), 1));
  for (std::size_t i = 0; i < columns.size(); ++i) {
    profile.columns.push_back(describe_column(layout.columns[i], columns[i], rows));
  }
  if (layout.key_column) profile.columns[*layout.key_column].distinct = rows;
  return std::make_shared<const TableStatistics>(std::move(profile));
}

std::vector<TableEdit> take_edits(Tally::State& state) {
  std::vector<TableEdit> edits;
  for (auto& [name, table] : state.tables) {
    if (!table.rows) continue;
    const bool settled = table.balanced && table.ledger.is_settled(*table.rows);
    const TableHeader record{name,          *table.rows, table.definition,
                             table.counted, settled,     table.loading};
    if (table.saved == record && !table.ledger.has_edits()) continue;
    table.saved = record;
    table.profile_due |= table.ledger.has_edits();
    edits.push_back({record, table.ledger.take_edits()});
  }
  return edits;
}

}  // namespace

template <typename Use>
void Archive::with_store(const Use& use) {
  try {
    if (!store_) store_ = open_sqlite_store(path_);
    use(*store_);
  } catch (const std::exception& error) {
    replace_store(error);
  }
}

void Archive::replace_store(const std::exception& cause) {
  store_.reset();
  lost_ = true;
  try {
    if (Failure::from(cause).reason == Reason::kDamaged) {
      log::warning("{} cannot be used, so it is set aside and rebuilt. The cause: {}",
                   path_.string(), cause.what());
      set_sqlite_store_aside(path_);
      store_ = open_sqlite_store(path_);
      return;
    }
    log::warning("statistics are kept in memory until the next start: {}", cause.what());
  } catch (const Error& error) {
    log::warning("statistics are kept in memory until the next start: {}", error.what());
  }
  // It could no longer be kept free of the values of dropped columns.
  remove_sqlite_store(path_);
  store_ = open_sqlite_store(":memory:");
}

bool Archive::take_loss() {
  const std::lock_guard lock(mutex_);
  return std::exchange(lost_, false);
}

std::vector<StoredDatabase> Archive::load() {
  const std::lock_guard lock(mutex_);
  std::vector<StoredDatabase> databases;
  with_store([&](StatisticsStore& store) { databases = store.load(); });
  lost_ = false;
  return databases;
}

void Archive::purge(const std::string& database) {
  const std::lock_guard lock(mutex_);
  with_store([&](StatisticsStore& store) { store.purge(database); });
}

void Archive::save(Tally& tally, const std::string& seal) {
  const std::lock_guard lock(mutex_);
  save_locked(tally, seal);
}

void Archive::save_locked(Tally& tally, const std::string& seal) {
  if (lost_) return;
  std::vector<std::string> dropped;
  std::vector<TableEdit> edits;
  const bool removed = tally.with_state([&](Tally::State& state) {
    dropped = std::exchange(state.dropped, {});
    edits = take_edits(state);
    return state.removed;
  });
  if (removed || (dropped.empty() && edits.empty() && seal.empty())) return;
  with_store([&](StatisticsStore& store) { store.save(tally.name(), dropped, edits, seal); });
}

void Archive::update_profiles(Tally& tally) {
  save(tally);
  const Instant now = tally.clock().now();
  std::vector<std::string> names;
  tally.with_state([&](const Tally::State& state) {
    for (const auto& [name, table] : state.tables) {
      if (table.profile_due && table.next_profile <= now) names.push_back(name);
    }
  });
  for (const std::string& name : names) update_profile(tally, name);
}

void Archive::update_profile(Tally& tally, const std::string& name) {
  const std::lock_guard lock(mutex_);
  const auto find = [&](Tally::State& state) {
    const auto found = state.tables.find(name);
    return found == state.tables.end() ? nullptr : &found->second;
  };
  const auto layout = tally.with_state([&](Tally::State& state) {
    const TableTally* table = find(state);
    return table != nullptr ? table->layout : nullptr;
  });
  if (!layout) return;
  const Instant began = tally.clock().now();
  std::vector<ColumnSummary> columns;
  with_store([&](StatisticsStore& store) {
    columns = store.columns(tally.name(), name, layout->columns.size());
  });
  if (lost_) return;
  const Instant now = tally.clock().now();
  tally.with_state([&](Tally::State& state) {
    TableTally* table = find(state);
    if (table == nullptr || table->layout != layout) return;
    table->profile = make_profile(*table, *layout, columns);
    table->answer = nullptr;
    table->profile_due = false;
    table->next_profile = now + (now - began) * kProfilePause;
  });
}

}  // namespace millrace::stats
