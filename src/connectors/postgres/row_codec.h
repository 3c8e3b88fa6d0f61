#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "connectors/postgres/shape.h"
#include "core/row_batch.h"

namespace millrace::postgres {

// Between PostgreSQL's text and our values, for one table. A value is the same whether
// it came by COPY or by the log.
class RowCodec {
 public:
  explicit RowCodec(const TableSchema& schema);

  void append_value(RowBatch& rows, std::size_t column, std::string_view text);
  // One line of COPY's text format.
  void append_copy_line(RowBatch& rows, std::string_view line);

  // The key as a row constructor, with each value cast to its column's type.
  std::string key_literal(const Key& key) const;

 private:
  struct Field {
    Shape shape;
    bool in_key = false;
  };

  ValueView decode(const Field& field, std::string_view text);
  std::string_view unescape(std::string_view text);

  std::vector<Field> fields_;
  std::vector<std::pair<std::size_t, std::string>> key_types_;
  std::string unescaped_;
  std::string converted_;
};

}  // namespace millrace::postgres
