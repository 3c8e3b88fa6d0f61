#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>

#include "core/job_definition.h"
#include "core/table_provider.h"
#include "core/time.h"

namespace millrace::stream {

// cdc_stream in a query: a table's changes from an offset to the time of this call. It changes
// nothing on the source. A scan gives up after `timeout`, and keeps its files under `spool`.
std::shared_ptr<const TableProvider> read_changes(const Properties& arguments,
                                                  const std::filesystem::path& spool,
                                                  Duration timeout, const std::stop_token& stop);

}  // namespace millrace::stream
