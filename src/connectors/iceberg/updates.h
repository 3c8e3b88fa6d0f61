#pragma once

#include "connectors/iceberg/table.h"

// Table metadata as a catalog server would make it, for a catalog that has no server.
namespace millrace::iceberg {

Json first_metadata(const std::string& location, const Schema& schema, const Properties& properties,
                    UnixMillis now);

// Knows the updates that our commits use.
Json updated_metadata(const Table& base, const Json& updates, UnixMillis now);

// How many earlier metadata files a table keeps.
inline constexpr std::int64_t kEarlierVersions = 100;

}  // namespace millrace::iceberg
