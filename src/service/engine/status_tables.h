#pragma once

#include "persist/chunk_table.h"
#include "scheduler/scheduler_thread.h"
#include "service/engine/data_folder.h"

namespace millrace {

StatusTables make_status_tables(SchedulerThread& scheduler, const ChunkTable& chunks);

}  // namespace millrace
