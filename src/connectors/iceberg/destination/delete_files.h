#pragma once

#include <set>
#include <vector>

#include "connectors/iceberg/destination/data_files.h"
#include "connectors/iceberg/snapshot_writer.h"

namespace millrace::iceberg::destination {

// Adds to `next` the position deletes of the sheet's doomed rows. With them it merges the small
// delete files that have grown many, and it removes those that can concern no data file any more.
// `kept` are the data files that stay.
void write_delete_files(Turn& turn, const Target& target, const Table& table, const LiveFiles& live,
                        const std::vector<DataFile>& kept, NextSnapshot& next);

}  // namespace millrace::iceberg::destination
