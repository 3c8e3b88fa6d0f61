#pragma once

#include <functional>

#include "core/job_options.h"
#include "core/source.h"
#include "platform/clock.h"
#include "replication/replica.h"

namespace millrace {

// Reads a table that has no key, for a copy or an audit that has just been admitted.
//
// Without a key, a change cannot be replayed over rows that may already have it. So the table is
// read from one snapshot, while the log waits, and is committed together with that snapshot; the
// log then passes over exactly the transactions that the snapshot saw.
//
// False if the table is locked or has changed; it must then be admitted again.
bool read_bag(FollowedTable& table, const JobOptions& options, Source& source, Replica& replica,
              Clock& clock, const std::function<void()>& still_working);

}  // namespace millrace
