#pragma once

#include <string>

#include "core/value.h"
#include "service/mysql/payload.h"
#include "sql/result.h"

// Values in the binary protocol, which prepared statements use.
namespace millrace::mysql {

struct ParameterType {
  FieldType type = FieldType::kNull;
  bool is_unsigned = false;
};

bool is_blob(FieldType type);

// Dates and times come back as text in the stored form, so that they compare with stored ones.
Value read_parameter(PayloadReader& in, ParameterType type);

// Appends a value that is not NULL. Throws if the column's type cannot carry it.
void put_binary_value(std::string& out, ValueView value, const sql::ResultColumn& column);

}  // namespace millrace::mysql
