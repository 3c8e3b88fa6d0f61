#pragma once

#include <memory>

#include "core/source.h"
#include "simulation/model/link.h"
#include "simulation/model/source_server.h"

// The engine's view of a SourceServer. It promises what the interfaces do, and no more.
namespace millrace::simulation {

std::unique_ptr<Source> make_model_source(Network& network, SourceServer& server);

std::unique_ptr<LogReader> open_model_log(World& world, Link& link, SourceServer& server,
                                          std::size_t offset);

}  // namespace millrace::simulation
