#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "core/destination.h"
#include "replication/change_set.h"

namespace millrace {

// The log's view of the destination: the job's tables, and all that will go into the next commit.
// Rows, table states and the position are stored together or not at all.
class Replica {
 public:
  // `keeps_order` is as in ChangeSet.
  Replica(Destination& destination, StoredProgress progress, bool keeps_order);

  // What to do now and then while another job has the destination.
  void set_while_waiting(std::function<void()> action) { while_waiting_ = std::move(action); }

  const std::map<TableId, TablePtr>& tables() const { return tables_; }
  TablePtr table(TableId id) const { return tables_.at(id); }
  // The tables that are being read from the source, or wait for the log to catch up with a read.
  const std::set<TableId>& loading() const { return loading_; }
  const std::set<TableId>& in_transition() const { return in_transition_; }
  std::int64_t take_id() { return next_id_++; }
  // Adds or replaces a table. Flush its changes first if its shape differs.
  void put(FollowedTable table);
  // Takes it off the list, and leaves its rows in the destination.
  void remove(const FollowedTable& table);
  void skip_ids_below(std::int64_t id) { next_id_ = std::max(next_id_, id); }

  void buffer(const FollowedTable& table, ChangeSet::Action action, RowView row);
  void truncate(const FollowedTable& table);
  // The open transaction, once this table's buffered changes are in it.
  DestinationTransaction& flush(const FollowedTable& table);
  void flush_if_large() {
    if (buffered_bytes_ >= buffered_bytes_max_) flush_all();
  }
  DestinationTransaction& transaction();

  // With nothing uncommitted. As in Destination.
  Instant publish(bool at_once) { return destination_.publish(at_once, while_waiting_); }
  bool outruns_log() const { return destination_.outruns_log(); }
  void check_claim() { destination_.check_claim(); }
  bool has_uncommitted() const { return transaction_ || !changes_.empty() || !unstored_.empty(); }
  void commit(const LogPosition& position);

  // As of the last commit.
  const std::optional<LogPosition>& position() const { return position_; }
  std::int64_t commits() const { return commits_; }
  bool has_unreported() const { return !unreported_.empty() || !removed_.empty(); }
  // The tables whose changes were committed since the last call.
  std::vector<TablePtr> take_unreported();
  std::vector<TableId> take_removed() { return std::exchange(removed_, {}); }

 private:
  std::map<TableId, ChangeSet>::node_type take_changes(TableId id);
  void flush_all();

  Destination& destination_;
  std::function<void()> while_waiting_ = [] {};
  std::unique_ptr<DestinationTransaction> transaction_;
  std::map<TableId, TablePtr> tables_;
  std::map<TableId, ChangeSet> changes_;
  std::set<TableId> loading_;
  std::set<TableId> in_transition_;
  std::vector<TableId> removed_;
  std::set<TableId> unstored_;
  std::set<TableId> unreported_;
  std::optional<LogPosition> position_;
  std::int64_t next_id_;
  std::int64_t commits_;
  bool keeps_order_;
  std::size_t buffered_bytes_max_;
  std::size_t buffered_bytes_ = 0;
};

}  // namespace millrace
