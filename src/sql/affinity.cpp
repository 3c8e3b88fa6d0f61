#include "sql/affinity.h"

#include <sqlite3.h>

#include "core/text.h"

namespace millrace::sql {
namespace {

constexpr const char* kAsText = "_millrace_as_text";
constexpr const char* kAsNumber = "_millrace_as_number";

void convert_to_text(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
  const int type = sqlite3_value_type(*arguments);
  if (type != SQLITE_INTEGER && type != SQLITE_FLOAT)
    return sqlite3_result_value(context, *arguments);
  sqlite3_result_text(context, reinterpret_cast<const char*>(sqlite3_value_text(*arguments)), -1,
                      SQLITE_TRANSIENT);
}

void convert_to_number(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
  switch (sqlite3_value_numeric_type(*arguments)) {
    case SQLITE_INTEGER: return sqlite3_result_int64(context, sqlite3_value_int64(*arguments));
    case SQLITE_FLOAT: return sqlite3_result_double(context, sqlite3_value_double(*arguments));
    default: return sqlite3_result_value(context, *arguments);
  }
}

}  // namespace

// The rules of "Datatypes In SQLite", in their order. ANY converts nothing in a STRICT table.
std::string_view conversion_for(std::string_view declared_type) {
  const std::string type = to_lower(declared_type);
  const auto has = [&](std::string_view part) { return type.find(part) != std::string::npos; };
  if (has("int")) return kAsNumber;
  if (has("char") || has("clob") || has("text")) return kAsText;
  return type.empty() || has("blob") || type == "any" ? "" : kAsNumber;
}

void define_conversions(sqlite::Connection& connection) {
  for (const auto& [name, convert] :
       {std::pair(kAsText, &convert_to_text), std::pair(kAsNumber, &convert_to_number)}) {
    sqlite3_create_function(connection.handle(), name, 1,
                            SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, nullptr, convert,
                            nullptr, nullptr);
  }
}

}  // namespace millrace::sql
