#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/calendar.h"
#include "core/row_batch.h"
#include "core/schema.h"

namespace millrace::postgres {

// Binary dates and timestamps count from 2000-01-01.
inline constexpr std::int64_t kEpochDay = 10'957;

// Reads COPY's binary format, which spares the source the printing of numbers and times. It gives
// the very values that RowCodec gives for their text.
class BinaryRows {
 public:
  // Nothing unless it knows the type of every column.
  static std::optional<BinaryRows> of(const TableSchema& schema);

  // The row in one message of a COPY, without the header before the first. Empty for the trailer.
  static std::string_view row_in(std::string_view message);
  void append(RowBatch& rows, std::string_view row);

 private:
  enum class Form : std::uint8_t;

  ValueView decode(Form form, std::string_view bytes);
  std::string_view print_numeric(std::string_view bytes);

  std::vector<Form> forms_;
  calendar::Printer printer_;
  std::string text_;
};

}  // namespace millrace::postgres
