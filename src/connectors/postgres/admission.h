#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "connectors/postgres/link.h"
#include "core/task_control.h"

namespace millrace::postgres {

// Decides when a table may be copied.
//
// A transaction that wrote to the table before it was published has changes that the log lacks, and
// one that the log has passed may not be visible yet. Either still holds its lock on the table. So:
// publish the table, wait for those that hold a write lock now, and then for the log to pass them.
class Admission {
 public:
  explicit Admission(Link& link) : link_(link) {}

  std::vector<TableId> poll(const std::vector<TablePtr>& tables, Lsn applied, TaskControl& control);

  // True once after a table was published. A server may go on leaving it out of a running stream,
  // having cached its old state for one of the transactions waited for.
  bool take_needs_restart() { return std::exchange(needs_restart_, false); }

 private:
  using Writers = std::map<std::string, std::string>;  // the pid, by virtual transaction id

  struct Gate {
    std::vector<Copy> copies;  // that it was made for
    Writers writers;
    std::optional<Lsn> opens_at;
  };

  std::map<std::string, Writers> writers_by_relation();
  bool try_publish(const std::vector<TablePtr>& tables);
  void publish_new(const std::vector<TablePtr>& tables);

  Link& link_;
  std::map<TableId, Gate> gates_;
  std::map<TableId, Instant> unpublished_;  // when to try again
  std::set<TableId> newly_published_;
  bool needs_restart_ = false;
};

}  // namespace millrace::postgres
