#pragma once

#include <vector>

#include "core/job_options.h"
#include "core/source.h"
#include "replication/replica.h"

// A table's way from the source's catalog to LIVE. Each step joins the replica's next commit.
//
//   WAITING      The log may not carry it yet. Its changes are dropped: a later read will see them.
//   COPYING      Admitted. Chunks and log turns alternate, and every change is applied.
//   CATCHING_UP  All chunks are stored, but some are newer than the applied position.
//   LIVE         The applied position has passed the newest. It equals the source at that position.
namespace millrace {

struct FinishedCopy {
  CopyId id;
  LogPosition watermark;  // the highest of its chunks
};

// Gives planned tables their ids and their tables in the destination. With `copy` false they are
// LIVE at once, without their older rows.
void adopt_tables(std::vector<FollowedTable> planned, bool copy, const JobOptions& options,
                  Source& source, Replica& replica);

std::vector<TablePtr> awaiting_admission(const Replica& replica);
void mark_admitted(FollowedTable& table);

void finish_copy(const FinishedCopy& finished, Replica& replica);
// For when the log is read again from an earlier place. Until `watermark`, the rows of the tables
// with a key are then ahead of it, as after a copy.
void mark_ahead_of_log(const LogPosition& watermark, Replica& replica);

// Makes tables LIVE, swapping in their shadows, and ends audits. Call between transactions, with no
// re-read outstanding.
void promote_tables(const LogPosition& applied, const Rules& rules, Replica& replica);

void end_transitions(const LogPosition& applied, Replica& replica, LogReader& reader);

}  // namespace millrace
