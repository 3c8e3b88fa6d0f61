#pragma once

#include <optional>
#include <vector>

#include "connectors/mysql/binlog/rows_event.h"
#include "core/log_reader.h"

namespace millrace::mysql_source {

// Turns row images into events about one followed table.
class RowDecoder {
 public:
  RowDecoder(TableId id, TableSchema schema, Charsets& charsets);

  TableId id() const { return id_; }
  const TableSchema& schema() const { return schema_; }

  // Whether rows with these columns are of the table as we know it.
  bool fits(const std::vector<LoggedType>& logged) const;
  // The event for the present row, which lasts until the next call.
  LogEvent decode(const RowsEvent& rows, const std::vector<LoggedType>& logged);

 private:
  ValueView decode(std::size_t column, const LoggedType& logged, const LoggedValue& value);
  std::string_view lack_of(const LogEvent& event) const;
  std::size_t place_of(std::size_t column) const { return schema_.columns[column].number - 1; }

  TableId id_;
  TableSchema schema_;
  std::vector<ColumnCodec> codecs_;
  std::vector<bool> identifies_;  // the key's columns, or all in a bag
  RowBatch before_;
  RowBatch after_;
};

}  // namespace millrace::mysql_source
