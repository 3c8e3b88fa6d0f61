#pragma once

#include <memory>
#include <optional>

#include "core/job_options.h"
#include "service/stream/plan.h"

namespace millrace::stream {

// Throws unless the job could start to write its target from `mirror`. `connection` is null if the
// database does not exist yet.
void check_target(sqlite::Connection* connection, const JobSpec& job, const FollowedTable& mirror,
                  ExistingTables existing);

// Passes each write on to `mirror`, a transaction of the embedded store, and derives the target's
// changes in the same commit. `plan` is kept from one transaction to the next.
std::unique_ptr<DestinationTransaction> derive_from(std::unique_ptr<DestinationTransaction> mirror,
                                                    const JobSpec& job, std::optional<Plan>& plan);

}  // namespace millrace::stream
