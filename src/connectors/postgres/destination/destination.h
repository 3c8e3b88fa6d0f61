#pragma once

#include <memory>

#include "core/destination.h"
#include "core/job_options.h"

namespace millrace::postgres {

// Writes a job's tables to the schema `job.definition.target_database` of the database at
// `endpoint`.
std::unique_ptr<Destination> make_destination(const Endpoint& endpoint, const JobSpec& job);

}  // namespace millrace::postgres
