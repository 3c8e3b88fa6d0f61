#pragma once

#include <memory>

#include "connectors/sqlite/store.h"
#include "core/destination.h"
#include "core/job_options.h"

namespace millrace::embedded {

std::unique_ptr<Destination> make_destination(std::shared_ptr<Store> store, const JobSpec& job);

}  // namespace millrace::embedded
