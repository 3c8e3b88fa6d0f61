#include "stats/recorder.h"

#include <sqlite3.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "core/text.h"
#include "platform/log.h"
#include "stats/summarizer.h"

namespace millrace::stats {
namespace {

constexpr std::size_t kTouchesMax = 256;
// Smaller batches are left to a survey, which makes one chunk of many.
constexpr std::size_t kBatchRowsMin = 1'000;
// Enough to keep the summarizer in a tight loop, and few enough to be in the processor's cache.
constexpr std::size_t kRowsPerCatchUp = 128;

void join_in_pairs(std::vector<Touch>& touches) {
  std::ranges::sort(touches, {}, [](const Touch& touch) { return touch.range.first; });
  for (std::size_t i = 0; i < touches.size() / 2; ++i) {
    const Touch low = touches[2 * i];
    const Touch high = touches[2 * i + 1];
    touches[i] = {{low.range.first, std::max(low.range.last, high.range.last)},
                  low.changes + high.changes};
  }
  touches.resize(touches.size() / 2);
}

void add_touch(std::vector<Touch>& touches, std::int64_t rowid) {
  if (!touches.empty() && rowid > INT64_MIN && rowid - 1 == touches.back().range.last) {
    touches.back().range.last = rowid;
    ++touches.back().changes;
    return;
  }
  if (touches.size() == kTouchesMax) join_in_pairs(touches);
  touches.push_back({{rowid, rowid}, 1});
}

class Recorder final : public WriteObserver {
 public:
  explicit Recorder(std::shared_ptr<Tally> tally) : tally_(std::move(tally)) {
    tally_->connection_opens();
  }
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() override {
    if (!closing_) guarded([&] { tally_->connection_closing(); });
    guarded([&] { tally_->connection_closed(); });
  }

  void opened(sqlite::Connection& connection) noexcept override {
    connection_ = &connection;
    set_hook(on_row_change);
    guarded([&] { data_version_ = read_data_version(); });
    guarded([&] { tally_->connection_opened(); });
  }

  void closing() noexcept override {
    closing_ = true;
    guarded([&] { tally_->connection_closing(); });
    // With the log empty, closing changes nothing, so a write by another meanwhile still shows.
    sqlite3_busy_timeout(connection_->handle(), 0);
    sqlite3_wal_checkpoint_v2(connection_->handle(), "main", SQLITE_CHECKPOINT_TRUNCATE, nullptr,
                              nullptr);
    guarded([&] { tally_->renew_stamp(); });
    guarded([&] { notice_other_commits(); });
  }

  void begun() noexcept override {
    tally_->transaction_begun();
    guarded([&] { notice_other_commits(); });
  }

  void committing() noexcept override {
    tried_commit_ = true;
    tally_->committing(changes_);
  }

  void ended(bool committed) noexcept override {
    std::optional<TableChanges> changes = std::exchange(changes_, {});
    if (!committed) changes->clear();
    const bool unknown_outcome = std::exchange(tried_commit_, false) && !committed;
    const bool kept_unseen_rows = std::exchange(missed_rows_, false) && committed;
    if (std::exchange(lost_track_, false) || unknown_outcome || kept_unseen_rows) changes.reset();
    last_name_.clear();
    last_change_ = chunk_change_ = nullptr;
    guarded([&] { tally_->transaction_ended(std::move(changes)); });
    // One that was waiting for ours may be in the files' new stamp already.
    guarded([&] { notice_other_commits(); });
  }

  void note(std::string_view table, TableEvent event) noexcept override {
    guarded([&] {
      TableChange* change = change_of(table);
      if (change == nullptr) return;
      if (event == TableEvent::kLoading || event == TableEvent::kLoaded) {
        change->loading = event == TableEvent::kLoading;
      } else if (event != TableEvent::kReshaped) {
        *change = {event, change->loading};
      } else {
        // The chunks so far have the old columns, so they are only changes now.
        for (const ChunkSummary& chunk : std::exchange(change->chunks, {})) {
          change->touches.push_back({chunk.range, chunk.rows});
        }
        if (change->touches.size() > kTouchesMax) change->touches = {{{}, kChunkRowsMax}};
        change->upheaval = change->upheaval.value_or(event);
      }
    });
  }

  void before_chunk(std::string_view table, const TableSchema& schema,
                    const RowBatch& rows) noexcept override {
    guarded([&] {
      batch_.reset();
      new_rowids_.clear();
      chunk_change_ = change_of(table);
      if (chunk_change_ == nullptr || rows.size() < kBatchRowsMin ||
          chunk_change_->chunks.size() >= Ledger::kUnsavedChunksMax) {
        return;
      }
      if (const std::optional<Layout> layout = read_layout(*connection_, table))
        batch_ = BatchSummarizer::of(*layout, schema, rows);
    });
  }

  void after_chunk() noexcept override {
    TableChange* change = std::exchange(chunk_change_, nullptr);
    if (change == nullptr) return;
    guarded([&] {
      change->added_rows += std::ssize(new_rowids_);
      if (batch_) batch_->catch_up(new_rowids_);
      // If a row was there already, the chunk is done twice, or the log has been ahead of it.
      if (batch_ && batch_->is_complete())
        return change->chunks.push_back(std::move(*batch_).finish());
      for (const std::int64_t rowid : new_rowids_) add_touch(change->touches, rowid);
    });
  }

  // A call of the hook for each row would cost a copy about 1%.
  void append(std::int64_t first_rowid, std::size_t count,
              const std::function<void()>& insert) override {
    if (chunk_change_ == nullptr) return insert();
    set_hook(nullptr);
    const auto hook_again = [](Recorder* self) { self->set_hook(on_row_change); };
    const std::unique_ptr<Recorder, decltype(hook_again)> unhooked(this);
    const bool had_missed_rows = std::exchange(missed_rows_, true);
    insert();
    missed_rows_ = had_missed_rows;
    guarded([&] {
      new_rowids_.resize(new_rowids_.size() + count);
      std::iota(new_rowids_.end() - static_cast<std::ptrdiff_t>(count), new_rowids_.end(),
                first_rowid);
      if (batch_) batch_->catch_up(new_rowids_);
    });
  }

 private:
  static void on_row_change(void* self, int operation, const char* /*database*/, const char* table,
                            sqlite3_int64 rowid) {
    auto& recorder = *static_cast<Recorder*>(self);
    recorder.guarded([&] { recorder.row_changed(operation, table, rowid); });
  }
  void set_hook(decltype(&on_row_change) hook) {
    sqlite3_update_hook(connection_->handle(), hook, this);
  }

  template <typename Work>
  void guarded(const Work& work) noexcept {
    try {
      work();
    } catch (const std::exception& error) {
      if (!std::exchange(lost_track_, true)) log::debug("statistics lost track: {}", error.what());
    }
  }

  std::int64_t read_data_version() { return connection_->query_integer("PRAGMA data_version"); }

  void notice_other_commits() {
    const std::int64_t version = read_data_version();
    if (std::exchange(data_version_, version) != version) tally_->written_by_others();
  }

  // Null for a table that has no statistics.
  TableChange* change_of(std::string_view table) {
    return is_internal_name(table) ? nullptr : &changes_[to_lower(table)];
  }

  void row_changed(int operation, const char* table, std::int64_t rowid) {
    // Within a chunk no other table is written, so its rows are spared the comparison of names.
    if (chunk_change_ != nullptr && operation == SQLITE_INSERT) {
      new_rowids_.push_back(rowid);
      if (new_rowids_.size() % kRowsPerCatchUp == 0 && batch_) batch_->catch_up(new_rowids_);
      return;
    }
    if (std::strcmp(table, last_name_.c_str()) != 0) {
      last_change_ = change_of(table);
      last_name_ = table;
    }
    if (last_change_ == nullptr) return;
    if (operation != SQLITE_UPDATE) last_change_->added_rows += operation == SQLITE_INSERT ? 1 : -1;
    add_touch(last_change_->touches, rowid);
  }

  std::shared_ptr<Tally> tally_;
  sqlite::Connection* connection_ = nullptr;
  std::int64_t data_version_ = 0;
  bool closing_ = false;

  TableChanges changes_;
  bool tried_commit_ = false;
  bool lost_track_ = false;
  bool missed_rows_ = false;  // an append failed, perhaps after some of its rows
  // Rows come in long runs of one table.
  std::string last_name_;
  TableChange* last_change_ = nullptr;

  TableChange* chunk_change_ = nullptr;
  std::vector<std::int64_t> new_rowids_;
  std::optional<BatchSummarizer> batch_;
};

}  // namespace

std::unique_ptr<WriteObserver> make_recorder(std::shared_ptr<Tally> tally) {
  return std::make_unique<Recorder>(std::move(tally));
}

}  // namespace millrace::stats
