#include "service/stream/destination.h"

#include <atomic>
#include <utility>

#include "connectors/sqlite/destination.h"
#include "service/stream/state.h"
#include "service/stream/transaction.h"

namespace millrace::stream {
namespace {

class DerivingDestination final : public Destination {
 public:
  DerivingDestination(std::shared_ptr<embedded::Store> store, JobSpec job)
      : store_(std::move(store)),
        job_(std::move(job)),
        mirror_(embedded::make_destination(store_, job_)) {}

  void interrupt() override {
    interrupted_ = true;
    mirror_->interrupt();
  }

  std::size_t change_buffer_bytes() const override { return mirror_->change_buffer_bytes(); }

  void check(const std::vector<FollowedTable>& tables, ExistingTables existing,
             Findings& findings) override {
    std::optional<sqlite::Connection> connection;
    if (const auto path = store_->find(job_.definition.target_database)) {
      connection.emplace(*path, sqlite::Connection::Mode::kReadOnly);
    }
    if (connection && has_state(*connection, job_)) {
      if (is_stored_statement(*connection, job_)) return;
      return findings.problem(
          "only the arguments of cdc_stream can be altered, other than table and "
          "include_delete_sign: the target's rows came from the present select list and WHERE. "
          "Drop the job and create it anew.");
    }
    if (tables.size() > 1) {
      return findings.problem(R"("table" matches {} tables. Write it as schema.table.)",
                              tables.size());
    }
    if (tables.empty() || tables.front().state == TableState::kSkipped) return;
    mirror_->check(tables, ExistingTables::kReplace, findings);
    try {
      check_target(connection ? &*connection : nullptr, job_, tables.front(), existing);
    } catch (const Error& error) {
      findings.problem("{}", error.what());
    }
  }

  StoredProgress claim() override { return mirror_->claim(); }
  void check_claim() override { mirror_->check_claim(); }

  std::unique_ptr<DestinationTransaction> begin(
      const std::function<void()>& while_waiting) override {
    return derive_from(mirror_->begin(while_waiting), job_, plan_);
  }

  // The claim goes first, so that no writer is left to miss the mirror.
  void release() override {
    mirror_->release();
    if (!store_->find(job_.definition.target_database)) return;
    const auto database = store_->open(job_.definition.target_database);
    embedded::Database::Turn turn(*database, interrupted_);
    drop_state(turn.connection(), job_);
    turn.commit();
  }

 private:
  std::shared_ptr<embedded::Store> store_;
  JobSpec job_;
  std::unique_ptr<Destination> mirror_;
  std::atomic<bool> interrupted_ = false;
  std::optional<Plan> plan_;  // only the transaction that has the turn touches it
};

}  // namespace

std::unique_ptr<Destination> make_destination(std::shared_ptr<embedded::Store> store,
                                              const JobSpec& job) {
  return std::make_unique<DerivingDestination>(std::move(store), job);
}

}  // namespace millrace::stream
