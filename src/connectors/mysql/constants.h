#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "connectors/mysql/binlog/tokens.h"
#include "core/schema.h"

// Constants in a statement, as our values. Each conversion gives nothing unless it is exact.
namespace millrace::mysql_source {

struct Constant {
  enum class Kind : std::uint8_t { kNone, kNull, kNumber, kString, kComputed };
  Kind kind = Kind::kNone;
  std::string text;
};

// Takes nothing but a sign if no constant comes next, and then gives kComputed.
Constant take_constant(Tokens& in);

// A real date, with or without a time, for a column of this kind.
std::optional<Value> moment_value(std::string_view text, TypeKind kind);

// What the rows that a table already has get in a new column with this default.
std::optional<Value> value_of_default(const Constant& constant, const Column& column);

// Whether the server stores this UTF-8 text unchanged in the character set, and shows it so.
bool survives_in(std::string_view charset, std::string_view text);

}  // namespace millrace::mysql_source
