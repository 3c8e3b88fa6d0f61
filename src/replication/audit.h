#pragma once

#include "replication/replica.h"

// VERIFY and REPAIR. An audit is a copy whose chunks are compared instead of written, under the
// same rules, while the table stays LIVE. A chunk may be ahead of the log and so seem to differ;
// but then the log is about to write that row, which clears it. What still differs once the log has
// passed the last chunk is truly wrong.
namespace millrace {

// Gives up the audits that are not in `wanted`, and begins those that are.
void direct_audits(const std::map<TableId, Audit>& wanted, Replica& replica);

// Needs the log to have passed the audit's watermark.
void finish_audit(FollowedTable& table, Replica& replica);

// Takes an audit out of the table's record, if it has one.
void forget_audit(FollowedTable& table);

// Where a bag's audit keeps the source's rows.
FollowedTable audit_twin(const FollowedTable& bag);

}  // namespace millrace
