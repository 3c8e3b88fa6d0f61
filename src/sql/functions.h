#pragma once

#include <functional>
#include <span>
#include <string>

#include "core/value.h"
#include "platform/sqlite.h"
#include "sql/environment.h"

// The SQL functions that Millrace adds to SQLite's.
namespace millrace::sql {

using Arguments = std::span<const ValueView>;
using ScalarFunction = std::function<Value(Arguments)>;

inline constexpr int kAnyArity = -1;

// What `function` throws becomes the statement's error.
void define_function(sqlite::Connection& connection, const std::string& name, int arity,
                     ScalarFunction function);

// version(), database(), user() and the like. `environment` must outlive the connection.
void define_session_functions(sqlite::Connection& connection, const Environment& environment);
// concat(), locate() and isnull().
void define_text_functions(sqlite::Connection& connection);
// decimal_sum() and decimal_cmp().
void define_decimal_functions(sqlite::Connection& connection);
// now(), year(), date_format() and the like, all in UTC.
void define_date_functions(sqlite::Connection& connection);
// date_add(), timestampdiff() and the like. The above defines these too.
void define_date_arithmetic(sqlite::Connection& connection);

}  // namespace millrace::sql
