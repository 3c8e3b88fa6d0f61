#pragma once

#include <filesystem>

#include "support/testbed.h"

namespace millrace::harness {

// Plays a scenario file against `source` and a new service. The first step that fails ends the
// test, naming its line. docs/contributing.md lists the steps.
void play_scenario(const std::filesystem::path& file, SourceServer& source, Target target);

}  // namespace millrace::harness
