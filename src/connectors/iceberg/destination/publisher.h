#pragma once

#include <functional>

#include "connectors/iceberg/destination/staging.h"
#include "connectors/iceberg/destination/upkeep.h"

namespace millrace::iceberg::destination {

// Makes a job's tables show what it has staged. No chunk may be in flight meanwhile.
//
// A publication takes two turns. The first catches up with the table and moves the pending rows to
// files. The second commits to the catalog, and records that. The commit also counts itself in the
// table's properties, so after a failure in between, the next first turn can tell whether it
// landed. Nothing else may be staged until then, which is why every run of a job starts by
// publishing.
class Publisher {
 public:
  Publisher(Staging& staging, Site& site, Upkeep& upkeep, TableChanged changed)
      : staging_(staging), site_(site), upkeep_(upkeep), changed_(std::move(changed)) {}

  // With `every_table`, it also looks at those that have nothing staged. It passes over tables that
  // are lost unless `minds_losses`.
  void publish(bool every_table, bool minds_losses, const std::function<void()>& working);

 private:
  enum class Outcome : std::uint8_t { kNothingToDo, kCommitted, kOvertaken };

  Outcome publish_table(const TableName& name);
  Outcome attempt(const TableName& name);
  LoadedTable prepare(const TableName& name);
  LoadedTable create(Target& target);
  Json updates_for(Turn& turn, Target& target, const Table& table);
  Json snapshot_for(Turn& turn, Target& target, const Table& table, int schema_id);
  bool stage_compaction(const TableName& name);
  void let_go(const TableName& name);

  Staging& staging_;
  Site& site_;
  Upkeep& upkeep_;
  TableChanged changed_;
  std::function<void()> working_;
  bool minds_losses_ = true;
};

// Removes the job's marks from the table, if it has them.
void disown(Site& site, const TableName& name);

}  // namespace millrace::iceberg::destination
