#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "core/byte_reader.h"
#include "core/schema.h"
#include "core/text_row.h"
#include "core/value.h"

// Everything between a MySQL or MariaDB column's type and our values, by copy and by log.
// The namespace `mysql` is the service's own wire protocol.
namespace millrace::mysql_source {

// A row of information_schema.columns, as text.
struct ColumnFacts {
  std::string data_type;
  std::string column_type;
  std::string charset;
  std::string collation;
  bool mariadb = false;
};

using QueryRows = std::vector<std::vector<std::string>>;

inline QueryRows as_strings(const TextRows& rows) {
  QueryRows strings;
  for (const TextRow& row : rows) {
    std::vector<std::string>& fields = strings.emplace_back();
    for (std::size_t i = 0; i < row.width(); ++i) fields.push_back(row.text(i));
  }
  return strings;
}

// information_schema shows some characters of ENUM and SET labels as '?'. If this column's labels
// may be affected, returns a SELECT that yields the true ones and reads no row; otherwise "".
std::string labels_query(const ColumnFacts& facts, std::string_view quoted_table,
                         std::string_view quoted_column);

// Sets the column's type, source_type and encoding. `labels` are the rows of labels_query, if it
// gave one. Returns why the type cannot be followed, or "".
std::string describe_type(const ColumnFacts& facts, Column& column, const QueryRows& labels = {});

// False if the log does not tell how long the column's values are. The table's rows are then
// unreadable even if the column is left out.
bool can_skip_in_log(const ColumnFacts& facts);

class Charset;

// The server's own character sets, so that the log is converted exactly as a SELECT would be.
// Thread-safe. A set is loaded when a value first needs it; `query` runs on one thread at a time.
class Charsets {
 public:
  using Query = std::function<QueryRows(const std::string&)>;

  explicit Charsets(Query query) : query_(std::move(query)) {}

  // Asks the server nothing. The result lasts as long as this object.
  const Charset& named(const std::string& name);

 private:
  QueryRows ask(const std::string& sql);

  std::mutex query_mutex_;
  Query query_;
  std::mutex sets_mutex_;
  std::map<std::string, std::shared_ptr<const Charset>> sets_;
};

// One column of a TABLE_MAP event. Metadata of two bytes has the first in its low half.
struct LoggedType {
  std::uint8_t type = 0;
  std::uint16_t metadata = 0;
  bool operator==(const LoggedType&) const = default;
};

std::vector<LoggedType> read_logged_types(std::string_view types, std::string_view metadata_block);

// Whether a table of `count` columns could be logged so. MariaDB adds a BIGINT, which no catalog
// shows, for each unique index that is kept as a hash.
bool could_have_columns(const std::vector<LoggedType>& logged, std::size_t count);

// Whether it is MySQL's binary JSON, which alone has a bit among a row's partial-update flags.
bool is_logged_json(const LoggedType& logged);

// Passes over one non-NULL value of a row image, or over a JSON column's diffs.
void skip_logged_value(const LoggedType& logged, ByteReader& reader);

class TypeCodec;

// Reads one column's values. For one thread; a returned view lasts until the next call, and no
// longer than the bytes that it was read from. Malformed bytes throw kBadLog.
class ColumnCodec {
 public:
  ColumnCodec(const Column& column, Charsets& charsets);
  ColumnCodec(ColumnCodec&&) noexcept;
  ColumnCodec& operator=(ColumnCodec&&) noexcept;
  ~ColumnCodec();

  // Whether the log's column could be this one, by type, width and precision.
  bool matches(const LoggedType& logged) const;
  // One non-NULL value of a row image. `logged` must match.
  ValueView from_log(const LoggedType& logged, ByteReader& reader);
  // The JSON that results from a before image's value and an after image's diffs.
  ValueView from_partial_json(const LoggedType& logged, ByteReader& before, ByteReader& diffs);

  // What a SELECT asks for, over the text protocol with utf8mb4, UTC and an empty sql_mode.
  // Qualify the column in ORDER BY, or give this no alias.
  std::string select_expression(std::string_view quoted_name) const;
  ValueView from_select(std::string_view text);

  // SQL that compares with the column as ORDER BY sorts it, and lets the server use an index.
  std::string literal(ValueView value) const;
  // Why our values cannot stand for this column's in a key, or "".
  static std::string key_obstacle(const Column& column);

 private:
  ValueView respell(ValueView value);

  std::unique_ptr<TypeCodec> codec_;
  bool as_text_;  // whether the job wants text where the type gives numbers or bytes
  std::string text_;
};

}  // namespace millrace::mysql_source
