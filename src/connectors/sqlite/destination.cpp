#include "connectors/sqlite/destination.h"

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "connectors/sqlite/row_writer.h"
#include "connectors/sqlite/target_table.h"
#include "core/encoding.h"
#include "core/text.h"

namespace millrace::embedded {
namespace {

// What a job's transactions share. Besides the flag, only the one that has the turn touches it.
struct Claim {
  std::string job;
  std::int64_t epoch = 0;
  std::atomic<bool> interrupted = false;
  std::map<TableId, std::set<std::string>> text_decimals;
  std::set<TableId> notes_changed;
};

std::optional<LogPosition> position_in(const sqlite::Statement& row, int column) {
  if (row.column(column).is_null()) return std::nullopt;
  return decode_position(row.text(column));
}

class EmbeddedTransaction final : public DestinationTransaction {
 public:
  EmbeddedTransaction(Database& database, Claim& claim, const std::function<void()>& while_waiting)
      : claim_(claim), turn_(database, claim.interrupted, while_waiting) {
    sqlite::Statement& job =
        turn_.cached("SELECT commits, watermark FROM _millrace_jobs WHERE job = ? AND epoch = ?");
    if (!job.with(claim_.job, claim_.epoch).step()) {
      throw Error(Reason::kDestinationConflict,
                  "another writer has taken the job's place in the destination. Stop it, then "
                  "resume the job.");
    }
    commits_ = job.integer(0);
    watermark_ = position_in(job, 1);
    job.reset();
  }

  void create_table(const FollowedTable& table, ExistingTables existing) override {
    const std::string obstacle = obstacle_to(&turn_.connection(), table, existing);
    if (!obstacle.empty()) throw Error(Reason::kDestinationConflict, "{}", obstacle);
    make_table(turn_.connection(), table, existing);
    FollowedTable owned = table;
    owned.has_target = true;
    store_table(owned);
  }

  void truncate(const FollowedTable& table) override {
    turn_.connection().execute("DELETE FROM " + quote(table.target));
  }

  void upsert(const FollowedTable& table, const RowSelection& rows) override {
    RowWriter writer(turn_, table);
    writer.upsert(rows);
    remember_text_decimals(table, writer);
  }

  void remove(const FollowedTable& table, const RowSelection& rows) override {
    RowWriter(turn_, table).remove(rows);
  }

  void update(const FollowedTable& table, RowView before, RowView after) override {
    RowWriter writer(turn_, table);
    writer.update(before, after);
    remember_text_decimals(table, writer);
  }

  bool contains(const FollowedTable& table, RowView row) override {
    return RowWriter(turn_, table).contains(row);
  }

  std::map<TableId, std::string> take_notes() override {
    std::map<TableId, std::string> notes;
    for (const TableId id : std::exchange(claim_.notes_changed, {})) {
      const auto names = join_each(claim_.text_decimals[id], ", ", std::identity());
      notes[id] = fmt::format(
          "Some values of {} are stored as text, since a SQLite number cannot "
          "hold them exactly. Use decimal_sum and decimal_cmp.",
          names);
    }
    return notes;
  }

  void store_table(const FollowedTable& table) override {
    turn_
        .cached(
            "INSERT INTO _millrace_tables VALUES (?, ?, ?, ?) ON CONFLICT (job, id) "
            "DO UPDATE SET target = excluded.target, definition = excluded.definition")
        .with(claim_.job, table.id, table.has_target ? ValueView::text(table.target) : ValueView(),
              encode(table))
        .run();
  }

  void store_position(const LogPosition& position, std::int64_t next_id) override {
    turn_.cached("UPDATE _millrace_jobs SET position = ?, next_id = ? WHERE job = ?")
        .with(encode(position), next_id, claim_.job)
        .run();
  }

  void raise_watermark(const LogPosition& watermark) override {
    if (watermark_ && watermark_->covers(watermark)) return;
    watermark_ = watermark;
    turn_.cached("UPDATE _millrace_jobs SET watermark = ? WHERE job = ?")
        .with(encode(watermark), claim_.job)
        .run();
  }

  std::int64_t commit() override {
    if (claim_.interrupted) throw Error(Reason::kCanceled, "the work was canceled.");
    turn_.cached("UPDATE _millrace_jobs SET commits = ? WHERE job = ?")
        .with(commits_ + 1, claim_.job)
        .run();
    turn_.commit();
    return commits_ + 1;
  }

 private:
  void remember_text_decimals(const FollowedTable& table, const RowWriter& writer) {
    for (const std::size_t column : writer.text_decimals()) {
      const std::string& name = table.schema.columns[column].name;
      if (!claim_.text_decimals[table.id].insert(name).second) continue;
      claim_.notes_changed.insert(table.id);
      turn_.cached("INSERT OR IGNORE INTO _millrace_text_decimals VALUES (?, ?, ?)")
          .with(claim_.job, table.id, name)
          .run();
    }
  }

  Claim& claim_;
  Database::Turn turn_;
  std::int64_t commits_ = 0;
  std::optional<LogPosition> watermark_;
};

class EmbeddedDestination final : public Destination {
 public:
  EmbeddedDestination(std::shared_ptr<Store> store, const JobSpec& job)
      : store_(std::move(store)),
        database_name_(job.definition.target_database),
        job_name_(job.definition.name),
        claim_{.job = job.uid} {}

  void interrupt() override {
    claim_.interrupted = true;
    const std::lock_guard lock(mutex_);
    if (database_) database_->wake_waiters();
  }

  void check(const std::vector<FollowedTable>& tables, ExistingTables existing,
             Findings& findings) override {
    std::optional<sqlite::Connection> connection;
    if (const auto path = store_->find(database_name_)) {
      connection.emplace(*path, sqlite::Connection::Mode::kReadOnly);
    }
    for (const FollowedTable& table : tables) {
      if (table.state == TableState::kSkipped) continue;
      const std::string obstacle =
          obstacle_to(connection ? &*connection : nullptr, table, existing);
      if (!obstacle.empty()) findings.problem("{}", obstacle);
    }
  }

  StoredProgress claim() override {
    Database::Turn turn(open(), claim_.interrupted);
    sqlite::Connection& connection = turn.connection();
    StoredProgress progress;
    auto job = connection.prepare(
        "INSERT INTO _millrace_jobs (job, name, epoch) VALUES (?, ?, 1) ON CONFLICT (job) "
        "DO UPDATE SET epoch = epoch + 1 RETURNING epoch, commits, position, watermark, next_id");
    for (job.with(claim_.job, job_name_); job.step();) {
      claim_.epoch = job.integer(0);
      progress = {job.integer(1), position_in(job, 2), position_in(job, 3), job.integer(4)};
    }
    auto tables = connection.prepare("SELECT definition FROM _millrace_tables WHERE job = ?");
    for (tables.with(claim_.job); tables.step();)
      progress.tables.push_back(decode_table(tables.text(0)));
    auto noted =
        connection.prepare("SELECT table_id, name FROM _millrace_text_decimals WHERE job = ?");
    for (noted.with(claim_.job); noted.step();) {
      claim_.text_decimals[noted.integer(0)].insert(noted.text(1));
      claim_.notes_changed.insert(noted.integer(0));
    }
    turn.commit();
    return progress;
  }

  std::unique_ptr<DestinationTransaction> begin(
      const std::function<void()>& while_waiting) override {
    return std::make_unique<EmbeddedTransaction>(open(), claim_, while_waiting);
  }

  void release() override {
    if (!store_->find(database_name_)) return;
    Database::Turn turn(open(), claim_.interrupted);
    for (const char* table : {"_millrace_jobs", "_millrace_tables", "_millrace_text_decimals"}) {
      turn.connection()
          .prepare(fmt::format("DELETE FROM {} WHERE job = ?", table))
          .with(claim_.job)
          .run();
    }
    turn.commit();
  }

 private:
  // Opening may take a while, so it is not done under the lock that `interrupt` takes.
  Database& open() {
    if (const std::lock_guard lock(mutex_); database_) return *database_;
    if (claim_.interrupted) throw Error(Reason::kCanceled, "the work was canceled.");
    std::shared_ptr<Database> opened = store_->open(database_name_);
    const std::lock_guard lock(mutex_);
    if (!database_) database_ = std::move(opened);
    return *database_;
  }

  std::shared_ptr<Store> store_;
  std::string database_name_;
  std::string job_name_;
  Claim claim_;
  std::mutex mutex_;
  std::shared_ptr<Database> database_;
};

}  // namespace

std::unique_ptr<Destination> make_destination(std::shared_ptr<Store> store, const JobSpec& job) {
  return std::make_unique<EmbeddedDestination>(std::move(store), job);
}

}  // namespace millrace::embedded
