#pragma once

#include <memory>

#include "connectors/iceberg/directory.h"
#include "core/catalog.h"

namespace millrace::iceberg::destination {

// Writes a job's tables to Iceberg. docs/iceberg-destination.md says how.
std::unique_ptr<Destination> make_destination(std::shared_ptr<Directory> directory,
                                              const JobSpec& job,
                                              const JobSurroundings& surroundings);

}  // namespace millrace::iceberg::destination
