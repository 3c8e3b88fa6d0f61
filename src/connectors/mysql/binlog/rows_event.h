#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/mysql/binlog/event.h"
#include "connectors/mysql/values/values.h"

namespace millrace::mysql_source {

bool is_rows_event(EventType type);
// Of a table map or a rows event.
std::uint64_t table_id_of(std::string_view body);

// Describes a table for the rows events that follow.
struct TableMap {
  TableName name;
  std::vector<LoggedType> columns;

  static TableName parse_name(std::string_view body);
  static TableMap parse(std::string_view body);
};

// One column of a row image, not yet decoded.
struct LoggedValue {
  enum class Kind : std::uint8_t { kAbsent, kNull, kValue, kJsonDiff };
  Kind kind = Kind::kAbsent;
  std::string_view bytes;
};
using RowImage = std::vector<LoggedValue>;

// Walks the rows of an event. Reused, so that a row costs no allocation.
class RowsEvent {
 public:
  enum class Action : std::uint8_t { kInsert, kUpdate, kDelete };

  // `body` and `columns` must outlive the walk.
  void open(EventType type, std::string_view body, const std::vector<LoggedType>& columns);
  // False after the last row.
  bool next();

  Action action() const { return action_; }
  // Whether foreign keys were enforced, and so may have cascaded.
  bool checks_foreign_keys() const { return checks_foreign_keys_; }
  const RowImage& before() const { return before_; }
  const RowImage& after() const { return after_; }

 private:
  void read_image(std::string_view present, bool may_have_diffs, RowImage& image);

  const std::vector<LoggedType>* columns_ = nullptr;
  Action action_ = Action::kInsert;
  bool partial_ = false;
  bool checks_foreign_keys_ = true;
  bool first_ = false;
  std::string_view in_before_;
  std::string_view in_after_;
  ByteReader rows_{{}};
  std::string inflated_;
  RowImage before_;
  RowImage after_;
};

}  // namespace millrace::mysql_source
