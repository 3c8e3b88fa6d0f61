#pragma once

#include <optional>
#include <string>

#include "core/byte_reader.h"

// Reading an array or a composite as PostgreSQL prints it.
namespace millrace::postgres {

bool take_if(ByteReader& in, char c);

// Each takes one value, but not what follows it, and gives nothing for a NULL.
std::optional<std::string> take_element(ByteReader& in, char delimiter);
std::optional<std::string> take_field(ByteReader& in);

}  // namespace millrace::postgres
