#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "connectors/lake/field.h"
#include "core/calendar.h"

// Between values as they travel and as lakes keep them. None of these takes NULL.
namespace millrace::lake {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

// The field's kind says which member counts. Times are days or microseconds since 1970, a decimal
// has no point, and a UUID's top bit is flipped, so that it sorts as a signed number.
struct Cell {
  Int128 number = 0;
  double real = 0;
  std::string_view bytes;

  bool comes_before(const Cell& other) const {
    return number < other.number || real < other.real || bytes < other.bytes;
  }
};

// False if the field cannot hold the value exactly. Not for nested fields.
bool to_cell(const Field& field, ValueView value, Cell& cell);

// Whether it is a list whose elements DuckDB's JSON would round, or spell in a way of its own.
bool is_list_of_cells(const Field& field);

// Passes on the elements of a list, NULLs too. False if the text is no flat list of them.
bool each_element(const Field& list, ValueView json, const std::function<bool(ValueView)>& take);

// Appends bytes that are the same exactly for equal values, also after a promotion of the field.
// This one takes NULL. False as for `to_cell`.
bool append_identity(std::string& out, const Field& field, ValueView value);

class CellPrinter {
 public:
  // It lasts until the next call.
  ValueView print(const Field& field, const Cell& cell);
  // For a list that `is_list_of_cells`: appends an element as PostgreSQL's to_json would.
  void append_element(std::string& json, const Field& element, const Cell& cell);

 private:
  calendar::Printer calendar_;
  std::string text_;
};

// Iceberg's binary form of a single value, in which bounds are kept.
std::string serialized(const Field& field, const Cell& cell);
std::optional<Cell> deserialized(const Field& field, std::string_view bytes);

}  // namespace millrace::lake
