#pragma once

#include <memory>

#include "connectors/sqlite/store.h"
#include "core/job_options.h"

namespace millrace::stream {

// The embedded store, for a job whose one table is the mirror from which its target is derived.
std::unique_ptr<Destination> make_destination(std::shared_ptr<embedded::Store> store,
                                              const JobSpec& job);

}  // namespace millrace::stream
