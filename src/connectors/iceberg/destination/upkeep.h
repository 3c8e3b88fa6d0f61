#pragma once

#include <functional>
#include <map>

#include "connectors/iceberg/destination/staging.h"

namespace millrace::iceberg::destination {

using TableChanged = std::function<void(const TableName&)>;

// Decides when a job's tables lose their old snapshots and unused files, and removes them.
class Upkeep {
 public:
  using Working = std::function<void()>;

  Upkeep(Staging& staging, Site& site, TableChanged changed)
      : staging_(staging), site_(site), changed_(std::move(changed)) {}

  // Snapshots that were superseded before it may go.
  UnixMillis cutoff() const;
  void after_commit(const TableName& name, const Working& working);
  // Removes unused files. Only once no commit of our own may still land.
  void tidy(const TableName& name, const Working& working);

  // A table that does not change has no commit to expire its snapshots with, and gets one for that
  // alone. It is looked at only when one of them is due.
  void plan_expiry(const Table& table);
  Instant next_expiry() const;
  // Serves one table at most, so that the log does not wait for many.
  void expire_if_due(const Working& working);

 private:
  Duration tidying_interval() const;
  void expire(const TableName& name, const Working& working);

  Staging& staging_;
  Site& site_;
  TableChanged changed_;
  std::map<TableName, Instant> next_tidying_;
  std::map<TableName, Instant> expiries_;
};

}  // namespace millrace::iceberg::destination
