#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "connectors/mysql/link.h"
#include "core/source.h"

namespace millrace::mysql_source {

// The queries on one table's rows. Source has the contracts.
class TableReader {
 public:
  TableReader(Link& link, const Scan& scan);

  std::optional<IntegerKeys> integer_keys();
  std::optional<Key> nth_key(const std::optional<Key>& after, std::int64_t count);
  ChunkRead read_chunk(const KeyRange& range, const ChunkLimits& limits, RowBatch& rows);
  LogPosition read_rows(const std::vector<std::size_t>& columns, const std::vector<Key>& values,
                        RowBatch& rows, const std::function<void()>& drain);
  WholeRead read_whole(RowBatch& rows, const std::function<void()>& drain);

 private:
  std::string name_of(std::size_t column) const;
  std::string select_all() const;
  std::string key_order() const;
  std::string compare_key(const Key& key, std::string_view strictly, std::string_view last) const;
  std::string from_where(const KeyRange& range) const;
  void begin_read(WireConnection& connection);
  void hold_definition(WireConnection& connection);
  LogPosition begin_snapshot(WireConnection& connection);
  void stream_rows(WireConnection& connection, const std::string& condition, RowBatch& rows,
                   const std::function<void()>& drain);
  void append_row(WireConnection::Fields fields, RowBatch& rows);

  Link& link_;
  const TableSchema& schema_;
  std::string from_;  // the table or partition, named t
  std::vector<ColumnCodec> codecs_;
};

}  // namespace millrace::mysql_source
