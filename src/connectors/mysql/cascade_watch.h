#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "connectors/mysql/binlog/rows_event.h"
#include "connectors/mysql/table_details.h"
#include "core/log_reader.h"

namespace millrace::mysql_source {

// Tells what one foreign key does to one followed table, for each change to a row of the key's
// parent. The table is the key's child, or further down.
class CascadeWatch {
 public:
  struct Target {
    TableId id;
    const TableName& name;  // as `ancestry` has it
    const TableSchema& schema;
    const Ancestry& ancestry;
  };
  using IsFollowed = std::function<bool(const TableName&)>;

  // `logged` are the parent's columns.
  CascadeWatch(const Target& target, const ForeignKey& key, const std::vector<LoggedType>& logged,
               const IsFollowed& is_followed, Charsets& charsets);

  // Whether `see` can give an event at all.
  bool matters() const { return direct_ || hidden_on_delete_ || hidden_on_update_; }
  // For the present row: kCascade, with its rows in `values`, or kCopyAgain.
  std::optional<LogEvent> see(const RowsEvent& rows, RowBatch& values);

 private:
  struct Part {
    std::size_t place = 0;  // in the parent's rows
    LoggedType logged;
    std::size_t column = 0;  // of the child
    std::optional<ColumnCodec> codec;
  };

  bool is_set_off_by(const RowsEvent& rows) const;
  void append(const RowImage& image, const RowImage& fallback, RowBatch& values);

  TableId table_;
  std::size_t width_;
  bool direct_;
  bool on_delete_;
  bool on_update_;
  bool hidden_on_delete_;  // it may reach the table through one that is not followed
  bool hidden_on_update_;
  std::vector<Part> parts_;  // empty if the parent's columns are not known
  std::string_view obstacle_;
};

}  // namespace millrace::mysql_source
