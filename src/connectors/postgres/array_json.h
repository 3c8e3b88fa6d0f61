#pragma once

#include <string>
#include <string_view>

#include "connectors/postgres/shape.h"

namespace millrace::postgres {

// Appends an array, given as PostgreSQL prints it, in the JSON that its to_json would make.
// Like to_json, it drops the lower bounds.
void append_array_as_json(std::string& out, std::string_view text, const Shape& shape);

// The way back, for an array in a key.
std::string array_from_json(std::string_view json, const Shape& shape);

}  // namespace millrace::postgres
