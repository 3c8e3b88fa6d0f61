#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/postgres/link.h"
#include "core/source.h"

// The replication slot and the publication. Given ones are never altered or dropped.
namespace millrace::postgres {

struct SlotState {
  bool decodes_for_us = false;  // pgoutput, in this database
  bool lost = false;            // the server has removed log that it needed
  int active_pid = 0;
  Lsn confirmed = 0;
  Lsn restart = 0;
  bool two_phase = false;  // it sends transactions when they are prepared
};

std::optional<SlotState> read_slot(Link& link);
// Throws unless the slot can still give everything after `position`.
void check_slot(Link& link, const LogPosition& position);
// Waits a short while for the slot to be free. With `evict`, ends the process that has it.
void await_free_slot(Link& link, bool evict);
// The same, after ending that process of ours if it has the slot. In the middle of decoding, it
// might not notice for a long while that we have left.
void evict_from_slot(Link& link, int pid);

// Adds those of the tables that our own publication lacks. Returns whether there were any.
bool publish(Link& link, const std::vector<const TableSchema*>& tables);

// Takes it out of our own publication, unless it is locked.
void unpublish(Link& link, const TableSchema& table);

// Source has the contracts of these.
LogPosition start_log(Link& link, const std::vector<const TableSchema*>& tables,
                      TaskControl& control);
void check_start(Link& link);
void drop_log(Link& link);
std::vector<std::string> drop_log_sql(const LogSettings& log);
void check_history(Link& link, const LogPosition& position);

// The sessions that `pids_sql` selects, in words for the user.
std::string describe_sessions(Link& link, const std::string& pids_sql);

}  // namespace millrace::postgres
