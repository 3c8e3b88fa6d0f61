#include "stats/tally.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cmath>
#include <utility>

#include "core/text.h"

namespace millrace::stats {
namespace {

constexpr const char* kNoFile = "none";

// Readers leave an empty log where there was none.
std::string stamp_of(const std::string& path) {
  struct stat file {};
  if (::stat(path.c_str(), &file) != 0 || file.st_size == 0) return kNoFile;
  return fmt::format("{}@{}.{:09}", file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

StatisticsPtr scaled(const StatisticsPtr& profile, std::int64_t rows, Confidence confidence) {
  TableStatistics statistics = profile ? *profile : TableStatistics();
  if (rows == 0) {
    statistics.bytes = 0;
    statistics.time_spans.clear();
  } else if (statistics.bytes && statistics.rows > 0) {
    statistics.bytes =
        std::llround(static_cast<double>(*statistics.bytes) * static_cast<double>(rows) /
                     static_cast<double>(statistics.rows));
  }
  statistics.rows = rows;
  statistics.confidence = confidence;
  return std::make_shared<const TableStatistics>(std::move(statistics));
}

}  // namespace

void TableTally::forget_chunks() {
  ledger.clear();
  ledger.doubt();
  profile = answer = nullptr;
  profile_due = true;
}

TableTally& Tally::State::table(const std::string& name) {
  const auto [entry, is_new] = tables.try_emplace(name);
  if (is_new) {
    entry->second.era = ++eras;
    entry->second.ledger.doubt();
  }
  return entry->second;
}

void Tally::State::drop(const std::string& name) {
  if (tables.erase(name) != 0) dropped.push_back(name);
}

Tally::Tally(std::filesystem::path file, const Clock& clock,
             std::function<void(Tally&, bool)> on_change)
    : file_(std::move(file)),
      name_(to_lower(file_.stem().string())),
      clock_(clock),
      on_change_(std::move(on_change)) {}

Tally::Stamp Tally::read_stamp() const {
  return {stamp_of(file_), stamp_of(file_.string() + "-wal")};
}

void Tally::restore(StoredDatabase stored) {
  const bool unchanged = stored.seal == seal();
  const std::lock_guard lock(mutex_);
  for (StoredTable& entry : std::exchange(stored.tables, {})) {
    const TableHeader& record = entry.table;
    TableTally& table = state_.table(record.name);
    table.rows = record.rows;
    table.counted = unchanged && record.counted;
    table.loading = record.loading;
    table.definition = record.definition;
    table.saved = record;
    table.ledger = {};
    for (ChunkSummary& chunk : entry.chunks) table.ledger.restore(std::move(chunk));
    if (!unchanged || !record.settled) table.ledger.doubt();
  }
}

std::string Tally::seal() {
  const std::lock_guard lock(mutex_);
  return connections_ > 0 || notice_other_writers() ? "" : stamp_.main + ' ' + stamp_.log;
}

bool Tally::notice_other_writers(int idle_connections) {
  if (changing_files_ > 0) return false;
  Stamp now = read_stamp();
  // The writer's checkpoints change the main file at any time.
  if (now.log == stamp_.log && (connections_ > idle_connections || now.main == stamp_.main))
    return false;
  stamp_ = std::move(now);
  doubt();
  return true;
}

void Tally::doubt() {
  state_.listed = false;
  for (auto& [name, table] : state_.tables) {
    table.era = ++state_.eras;
    table.counted = false;
    table.layout = nullptr;
    table.ledger.doubt();
  }
}

StatisticsPtr Tally::find(std::string_view table_name) {
  std::unique_lock lock(mutex_);
  const bool changed = notice_other_writers();
  StatisticsPtr answer = unknown_statistics();
  const auto found = state_.tables.find(to_lower(table_name));
  if (found != state_.tables.end()) {
    TableTally& table = found->second;
    const bool exact = table.counted && table.layout && !table.loading && !table.committing &&
                       table.at_rest(clock_.now());
    const Confidence confidence = exact ? Confidence::kExact : Confidence::kEstimated;
    if (table.rows) {
      const std::int64_t rows = std::max<std::int64_t>(*table.rows, 0);
      if (!table.answer || table.answer->rows != rows || table.answer->confidence != confidence) {
        table.answer = scaled(table.profile, rows, confidence);
      }
      answer = table.answer;
    }
  }
  lock.unlock();
  if (changed) on_change_(*this, false);
  return answer;
}

void Tally::check_files_and_raise(int& counter) {
  const bool changed = with_state([&](State&) {
    const bool noticed = notice_other_writers();
    ++counter;
    return noticed;
  });
  if (changed) on_change_(*this, false);
}

void Tally::connection_opens() { check_files_and_raise(connections_); }
void Tally::connection_closing() { check_files_and_raise(changing_files_); }

void Tally::connection_opened() {
  if (with_state([&](State&) { return notice_other_writers(/*idle_connections=*/1); }))
    on_change_(*this, false);
}

void Tally::renew_stamp() {
  const std::lock_guard lock(mutex_);
  stamp_ = read_stamp();
}

void Tally::connection_closed() {
  const std::lock_guard lock(mutex_);
  --connections_;
  --changing_files_;
  // Only the last to close moves the log into the main file. Any other change is not ours.
  if (connections_ == 0 && stamp_.log != kNoFile) stamp_ = read_stamp();
}

void Tally::written_by_others() {
  with_state([&](State&) { doubt(); });
  on_change_(*this, false);
}

void Tally::transaction_begun() {
  const std::lock_guard lock(mutex_);
  ++changing_files_;
}

void Tally::committing(const TableChanges& changes) {
  const std::lock_guard lock(mutex_);
  ++state_.commits;
  state_.written = clock_.now();
  // The transaction may end seconds after its commit, if a checkpoint waits for a query.
  for (const auto& [name, change] : changes) {
    const auto table = state_.tables.find(name);
    if (table == state_.tables.end()) continue;
    table->second.committing = change.upheaval || change.added_rows != 0;
  }
}

void Tally::apply(const std::string& name, TableChange& change) {
  if (change.upheaval == TableEvent::kDropped) return state_.drop(name);
  TableTally& table = state_.table(name);
  if (change.upheaval) {
    table.era = ++state_.eras;
    table.layout = nullptr;
    table.definition = 0;
    table.forget_chunks();
  }
  if (change.upheaval == TableEvent::kEmptied) {
    table.ledger.clear();
    table.rows = 0;
    table.counted = true;
  }
  if (change.upheaval == TableEvent::kReplaced) table.counted = false;
  table.loading = change.loading.value_or(table.loading);
  if (change.chunks.empty() && change.touches.empty()) return;

  table.written = clock_.now();
  table.balanced = false;
  table.balance += change.added_rows;
  if (table.rows) *table.rows += change.added_rows;
  for (ChunkSummary& chunk : change.chunks) table.ledger.add(std::move(chunk));
  for (const Touch& touch : change.touches) table.ledger.touch(touch);
}

void Tally::transaction_ended(std::optional<TableChanges> changes) {
  std::unique_lock lock(mutex_);
  --changing_files_;
  const bool committed = state_.commits % 2 != 0;
  if (committed) ++state_.commits;
  commit_ended_.notify_all();
  stamp_ = read_stamp();
  bool changed = !changes || !changes->empty();
  bool erase = false;
  if (changes) {
    for (auto& [name, change] : *changes) {
      erase |= change.upheaval && state_.tables.contains(name);
      apply(name, change);
    }
  } else {
    doubt();
  }
  for (auto& [name, table] : state_.tables) {
    table.committing = false;
    if (!committed || !table.layout || !table.layout->rowid.empty()) continue;
    table.counted = false;
    table.written = state_.written;
    changed = true;
  }
  lock.unlock();
  if (changed) on_change_(*this, erase);
}

std::int64_t Tally::await_pause() {
  std::unique_lock lock(mutex_);
  commit_ended_.wait_for(lock, std::chrono::milliseconds(20),
                         [&] { return state_.commits % 2 == 0; });
  return state_.commits;
}

}  // namespace millrace::stats
