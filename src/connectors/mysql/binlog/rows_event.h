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

// A byte for each column of a table map, which is not zero if its values are not to be kept.
using Withheld = std::string;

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
  // In place of a walk: the event with NULL in the withheld columns, uncompressed. Gives its type.
  EventType copy_without(const Withheld& withheld, std::string& body);

  Action action() const { return action_; }
  // Whether foreign keys were enforced, and so may have cascaded.
  bool checks_foreign_keys() const { return checks_foreign_keys_; }
  const RowImage& before() const { return before_; }
  const RowImage& after() const { return after_; }

 private:
  // Gives the bytes that precede the values, of which the last say which are NULL.
  std::string_view read_image(std::string_view present, bool may_have_diffs, RowImage& image);

  const std::vector<LoggedType>* columns_ = nullptr;
  Action action_ = Action::kInsert;
  bool partial_ = false;
  bool checks_foreign_keys_ = true;
  bool first_ = false;
  EventType plain_type_{};
  std::string_view heading_;  // all that precedes the rows
  std::string_view before_heading_;
  std::string_view after_heading_;
  std::string_view in_before_;
  std::string_view in_after_;
  ByteReader rows_{{}};
  std::string inflated_;
  RowImage before_;
  RowImage after_;
};

}  // namespace millrace::mysql_source
