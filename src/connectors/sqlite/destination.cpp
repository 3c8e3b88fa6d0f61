#include "connectors/sqlite/destination.h"

#include <mutex>
#include <utility>

#include "connectors/sqlite/alteration.h"
#include "connectors/sqlite/catalog.h"
#include "connectors/sqlite/progress_tables.h"
#include "connectors/sqlite/target_table.h"
#include "connectors/sqlite/transaction.h"
#include "core/encoding.h"
#include "platform/log.h"

namespace millrace::embedded {
namespace {

class EmbeddedDestination final : public Destination {
 public:
  EmbeddedDestination(std::shared_ptr<Store> store, const JobSpec& job)
      : store_(std::move(store)),
        job_name_(job.definition.name),
        claim_{
            .job = job.uid, .database = job.definition.target_database, .locks = &store_->locks()} {
  }

  void interrupt() override {
    claim_.interrupted = true;
    const std::lock_guard lock(mutex_);
    if (database_) database_->wake_waiters();
  }

  // Each write of scattered changes goes through all of a table's pages.
  std::size_t change_buffer_bytes() const override { return std::size_t{96} << 20U; }
  bool outruns_log() const override { return true; }

  void check(const std::vector<FollowedTable>& tables, ExistingTables existing,
             Findings& findings) override {
    std::optional<sqlite::Connection> connection;
    if (const auto path = store_->find(claim_.database)) {
      connection.emplace(*path, sqlite::Connection::Mode::kReadOnly);
      // One view of the file, whose progress tables may go with another job.
      connection->execute("BEGIN");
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
    make_progress_tables(connection);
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
      note_state(turn, progress.tables.emplace_back(decode_table(tables.text(0))));
    auto noted =
        connection.prepare("SELECT table_id, name FROM _millrace_text_decimals WHERE job = ?");
    claim_.text_decimals.clear();
    for (noted.with(claim_.job); noted.step();) {
      claim_.text_decimals[noted.integer(0)].insert(noted.text(1));
      claim_.notes_changed.insert(noted.integer(0));
    }
    turn.commit();
    claim_.commits = progress.commits;
    return progress;
  }

  std::unique_ptr<DestinationTransaction> begin(
      const std::function<void()>& while_waiting) override {
    return std::make_unique<EmbeddedTransaction>(open(), claim_, while_waiting,
                                                 Sync::kBeforeVisible);
  }

  std::unique_ptr<DestinationTransaction> begin_chunk(
      const std::function<void()>& while_waiting) override {
    return std::make_unique<EmbeddedTransaction>(open(), claim_, while_waiting, Sync::kAfterTurn);
  }

  // Not in a turn, which another job may hold for long.
  void check_claim() override {
    const auto path = store_->find(claim_.database);
    if (!path) throw_restored();
    sqlite::Connection connection(*path, sqlite::Connection::Mode::kReadOnly);
    sqlite::Statement job = connection.prepare(kJobRowSql);
    read_claimed_row(job, claim_);
  }

  void release() override {
    let_go(/*keeps_hashes=*/true, [] {});
  }
  void hand_over(const std::function<void()>& while_waiting) override {
    let_go(/*keeps_hashes=*/false, while_waiting);
  }

 private:
  // By its hashes, a later job knows a table with no key for a copy, which it may fill anew.
  void let_go(bool keeps_hashes, const std::function<void()>& while_waiting) {
    if (!store_->find(claim_.database)) return;
    Database::Turn turn(open(), claim_.interrupted, while_waiting);
    if (!has_table(turn.connection(), "_millrace_tables")) return;
    std::map<TableId, std::string> targets;
    auto held = turn.connection().prepare("SELECT id, target FROM _millrace_tables WHERE job = ?");
    for (held.with(claim_.job); held.step();) targets[held.integer(0)] = held.text(1);
    for (const auto& [id, target] : targets) {
      drop_accessories(turn.connection(), SideTables(claim_.job, id), target);
      if (target.empty()) continue;
      if (!keeps_hashes) {
        const Erasure hashes = erase_columns(turn.connection(), target, {std::string(kHashColumn)});
        if (hashes.some_went) turn.observer().note(target, TableEvent::kReshaped);
        for (const auto& [name, why] : hashes.kept)
          log::warning("the finished table {} keeps its column {}: {}", target, name, why);
      }
      turn.observer().note(target, TableEvent::kLoaded);
    }
    forget_job(turn.connection(), claim_.job);
    turn.commit();
  }

  // Opening may take a while, so it is not done under the lock that `interrupt` takes.
  Database& open() {
    if (const std::lock_guard lock(mutex_); database_) return *database_;
    if (claim_.interrupted) throw Error(Reason::kCanceled, "the work was canceled.");
    std::shared_ptr<Database> opened = store_->open(claim_.database);
    const std::lock_guard lock(mutex_);
    if (!database_) database_ = std::move(opened);
    return *database_;
  }

  std::shared_ptr<Store> store_;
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
