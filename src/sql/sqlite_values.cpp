#include "sql/sqlite_values.h"

#include <sqlite3.h>

namespace millrace::sql {

ValueView argument_value(sqlite3_value* argument) {
  const int type = sqlite3_value_type(argument);
  if (type == SQLITE_NULL) return {};
  if (type == SQLITE_INTEGER) return ValueView::integer(sqlite3_value_int64(argument));
  if (type == SQLITE_FLOAT) return ValueView::real(sqlite3_value_double(argument));
  const auto* data = static_cast<const char*>(sqlite3_value_blob(argument));
  const std::string_view bytes(data, data == nullptr ? 0 : sqlite3_value_bytes(argument));
  return type == SQLITE_TEXT ? ValueView::text(bytes) : ValueView::bytes(bytes);
}

void set_result(sqlite3_context* context, ValueView value) {
  // A null pointer would make an empty string NULL.
  const std::string_view bytes = value.as_string().empty() ? "" : value.as_string();
  switch (value.kind()) {
    case ValueKind::kInteger: sqlite3_result_int64(context, value.as_integer()); break;
    case ValueKind::kReal: sqlite3_result_double(context, value.as_real()); break;
    case ValueKind::kText:
      sqlite3_result_text64(context, bytes.data(), bytes.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
      break;
    case ValueKind::kBytes:
      sqlite3_result_blob64(context, bytes.data(), bytes.size(), SQLITE_TRANSIENT);
      break;
    case ValueKind::kNull:
    case ValueKind::kAbsent: sqlite3_result_null(context); break;
  }
}

}  // namespace millrace::sql
