#include "connectors/iceberg/destination/destination.h"

#include "connectors/iceberg/destination/adoption.h"
#include "connectors/iceberg/destination/publisher.h"
#include "connectors/iceberg/destination/reconciliation.h"
#include "connectors/iceberg/destination/transaction.h"

namespace millrace::iceberg::destination {
namespace {

class IcebergDestination final : public Destination {
 public:
  IcebergDestination(std::shared_ptr<Directory> directory, const JobSpec& job,
                     const JobSurroundings& surroundings)
      : site_(std::move(directory), job),
        staging_(site_, surroundings.folder),
        upkeep_(staging_, site_, surroundings.table_changed),
        publisher_(staging_, site_, upkeep_, surroundings.table_changed) {}

  void interrupt() override { site_.interrupt(); }

  void check(const std::vector<FollowedTable>& tables, ExistingTables existing,
             Findings& findings) override {
    for (const FollowedTable& table : tables) {
      const std::string obstacle =
          table.state == TableState::kSkipped ? "" : obstacle_to(site_, table, existing);
      if (!obstacle.empty()) findings.problem("{}", obstacle);
    }
  }

  // A loss is reported and not thrown, since RESYNC too must claim.
  StoredProgress claim() override {
    StoredProgress progress = staging_.claim();
    progress.loss = first_loss();
    is_fresh_ = true;
    return progress;
  }

  std::unique_ptr<DestinationTransaction> begin(
      const std::function<void()>& while_waiting) override {
    if (is_fresh_) publish(/*at_once=*/true, while_waiting);
    return std::make_unique<Transaction>(staging_, while_waiting);
  }

  Instant publish(bool at_once, const std::function<void()>& working) override {
    // A paused job has no run, and so no claim. One that has lost its claim must not make another.
    if (!staging_.was_claimed()) {
      if (!staging_.exists()) return Instant::max();
      claim();
    }
    if (is_fresh_ ||
        (at_once ? Instant::max() > staging_.due() : system_clock().now() >= staging_.due())) {
      publisher_.publish(/*every_table=*/is_fresh_, /*minds_losses=*/!is_fresh_, working);
      is_fresh_ = false;
    }
    if (!at_once) upkeep_.expire_if_due(working);
    return std::min(staging_.due(), upkeep_.next_expiry());
  }

  void check_claim() override {
    const std::string loss = first_loss();
    if (!loss.empty()) throw Error(Reason::kDestinationRestored, "{}. {}", loss, kCopyAgainRemedy);
  }

  void release() override {
    const bool is_staged = staging_.exists();
    // Otherwise the staging file was lost, and a claim may have made an empty one since.
    if (!is_staged || !give_up_targets()) disown_marked_tables();
    if (is_staged) staging_.remove();
  }

 private:
  // False if there are none.
  bool give_up_targets() {
    staging_.claim();
    Turn turn(staging_, [] {});
    const std::vector<TableName> names = turn.target_names(/*only_dirty=*/false);
    for (const TableName& name : names) give_up(turn, *turn.find_target(name));
    turn.commit();
    publisher_.publish(/*every_table=*/true, /*minds_losses=*/false, [] {});
    return !names.empty();
  }

  void disown_marked_tables() {
    const std::string& space = site_.job().definition.target_database;
    for (const std::string& name :
         site_.directory().tables(space, site_.patience()).value_or(std::vector<std::string>()))
      disown(site_, {space, name});
  }

  std::string first_loss() {
    std::string first;
    for (const TableName& name : Turn(staging_, [] {}).target_names(/*only_dirty=*/false)) {
      const LoadedTable table = site_.load(name);
      if (table) upkeep_.plan_expiry(*table);
      Turn turn(staging_, [] {});
      Target& target = *turn.find_target(name);
      check_staged_files(turn, target, table.get());
      const std::string why =
          target.table && target.is_followed ? why_lost(target, table.get(), site_.job()) : "";
      turn.commit();
      if (first.empty() && !why.empty())
        first = fmt::format("the table {} {}", name.qualified(), why);
    }
    return first;
  }

  Site site_;
  Staging staging_;
  Upkeep upkeep_;
  Publisher publisher_;
  std::atomic<bool> is_fresh_ = false;  // it has not published since its claim
};

}  // namespace

std::unique_ptr<Destination> make_destination(std::shared_ptr<Directory> directory,
                                              const JobSpec& job,
                                              const JobSurroundings& surroundings) {
  return std::make_unique<IcebergDestination>(std::move(directory), job, surroundings);
}

}  // namespace millrace::iceberg::destination
