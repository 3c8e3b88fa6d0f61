#pragma once

#include <atomic>
#include <map>
#include <set>
#include <string>

#include "connectors/sqlite/database.h"
#include "core/destination.h"
#include "core/table_locks.h"

namespace millrace::embedded {

// What a job's transactions share. Besides the atomics, only the one that has the turn touches it.
struct Claim {
  std::string job;
  std::string database;
  TableLocks* locks = nullptr;
  std::int64_t epoch = 0;
  std::atomic<std::int64_t> commits = 0;  // the database holds at least so many
  std::atomic<bool> interrupted = false;
  std::map<TableId, std::set<std::string>> text_decimals;
  std::set<TableId> notes_changed;
};

inline constexpr const char* kJobRowSql =
    "SELECT epoch, commits, watermark FROM _millrace_jobs WHERE job = ?";
struct JobRow {
  Standing standing;
  std::optional<LogPosition> watermark;
};
// Runs that query. Throws if the job has been displaced, or the database restored.
JobRow read_claimed_row(sqlite::Statement& row, const Claim& claim);

// The position in a column of `_millrace_jobs`, if it has one.
std::optional<LogPosition> position_in(const sqlite::Statement& row, int column);

// Tells the observer whether the target is still being filled.
void note_state(Database::Turn& turn, const FollowedTable& table);

// What the embedded destination's `begin` returns.
class EmbeddedTransaction final : public DestinationTransaction {
 public:
  EmbeddedTransaction(Database& database, Claim& claim, const std::function<void()>& while_waiting,
                      Sync sync);

  // For writes that must commit together with the job's.
  Database::Turn& turn() { return turn_; }

  void create_table(const FollowedTable& table, ExistingTables existing) override;
  void create_shadow(const FollowedTable& table) override;
  void swap_in_shadow(const FollowedTable& table) override;
  void drop_shadow(const FollowedTable& table) override;
  bool alter_table(const FollowedTable& before, const FollowedTable& after,
                   const std::vector<ColumnOrigin>& origins) override;
  KeptColumns erase_columns(const FollowedTable& table,
                            const std::vector<std::string>& names) override;
  void forget_table(const FollowedTable& table) override;

  void truncate(const FollowedTable& table) override;
  bool remove_within(const FollowedTable& table, const std::vector<Bound>& bounds) override;
  void upsert(const FollowedTable& table, const RowSelection& rows) override;
  void remove(const FollowedTable& table, const RowSelection& rows) override;
  void update(const FollowedTable& table, RowView before, RowView after) override;
  bool contains(const FollowedTable& table, RowView row) override;
  bool may_hold_impossible_date(const FollowedTable& table) override;
  void find_rows(const FollowedTable& table, RowView pattern,
                 const std::function<void(const RowBatch&)>& take) override;

  void begin_audit(const FollowedTable& table) override;
  void audit_rows(const FollowedTable& table, const RowSelection& rows) override;
  Verdict finish_audit(const FollowedTable& table) override;
  void abandon_audit(const FollowedTable& table) override;

  std::map<TableId, std::string> take_notes() override;
  void store_table(const FollowedTable& table) override;
  void store_position(const LogPosition& position, std::int64_t next_id) override;
  void raise_watermark(const LogPosition& watermark) override;
  void forget_watermark() override;
  std::int64_t commit() override {
    return commit_chunk([] {});
  }
  std::int64_t commit_chunk(const std::function<void()>& written) override;

 private:
  // The table that takes the rows: the target or its shadow.
  std::string rows_of(const FollowedTable& table) const;
  void await_readers(const FollowedTable& table);
  void add_text_decimals(const FollowedTable& table, const std::set<std::size_t>& columns);
  void set_text_decimals(TableId table, std::set<std::string> names);

  Claim& claim_;
  std::function<void()> while_waiting_;
  Database::Turn turn_;
  std::int64_t commits_ = 0;
  std::optional<LogPosition> watermark_;
  bool erased_values_ = false;  // the write-ahead log may still hold them
};

}  // namespace millrace::embedded
