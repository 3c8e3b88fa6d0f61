#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/json.h"

// Avro's container files. A record is a JSON object, a union is its value, and bytes are a string
// that need not be UTF-8.
namespace millrace::lake {

// Throws, naming `path`, if the bytes are anything but a whole file. `written_schema`, if given, is
// set before the first record.
void read_avro(std::string_view bytes, std::string_view path,
               const std::function<void(const Json&)>& take, Json* written_schema = nullptr);

// Unions must be of null and one other type, in that order. A missing member is null.
std::string write_avro(const Json& schema, std::map<std::string, std::string> header,
                       const std::vector<Json>& records);

}  // namespace millrace::lake
