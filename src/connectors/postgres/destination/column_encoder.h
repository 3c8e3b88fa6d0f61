#pragma once

#include <string>
#include <string_view>

#include "connectors/postgres/destination/column_types.h"

namespace millrace::postgres::destination {

// Puts one column's values in the forms that the destination reads. It lets through only those
// that the column would keep exactly, since the server rounds and cuts some without a word.
class ColumnEncoder {
 public:
  ColumnEncoder(const StoredColumn& stored, TypeKind kind);

  const StoredColumn& stored() const { return *stored_; }
  Wire wire() const { return wire_; }

  // Appends the length and the binary form, as COPY and arrays have them. False, with `out`
  // spoilt, if the column cannot hold the value.
  bool append_binary(std::string& out, ValueView value) const;
  // Why it cannot, for a value that `append_binary` refuses.
  std::string objection(ValueView value) const;

  // What the type's input function reads. The value is not NULL, and is not checked.
  std::string text(ValueView value) const;
  // The same as a SQL constant of no type, or NULL.
  std::string constant(ValueView value) const;

 private:
  bool append_value(std::string& out, ValueView value) const;
  bool append_text(std::string& out, std::string_view text) const;
  bool append_moment(std::string& out, std::string_view text) const;

  const StoredColumn* stored_;
  Wire wire_;
};

}  // namespace millrace::postgres::destination
