#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "connectors/postgres/copy_connection.h"
#include "connectors/postgres/watermarks.h"
#include "core/source.h"

// The queries on a table's rows. Source has the contracts.
namespace millrace::postgres {

std::optional<IntegerKeys> integer_keys(Connection& connection, const Scan& scan);

std::optional<Key> nth_key(Connection& connection, const Scan& scan,
                           const std::optional<Key>& after, std::int64_t count);

ChunkRead read_chunk(CopyConnection& connection, Watermarks& watermarks, const Scan& scan,
                     const KeyRange& range, const ChunkLimits& limits, RowBatch& rows);

LogPosition read_rows(CopyConnection& connection, Watermarks& watermarks, const TableSchema& schema,
                      const std::vector<std::size_t>& columns, const std::vector<Key>& values,
                      RowBatch& rows, const std::function<void()>& drain);

WholeRead read_whole(CopyConnection& connection, Watermarks& watermarks, const TableSchema& schema,
                     RowBatch& rows, const std::function<void()>& drain);

}  // namespace millrace::postgres
