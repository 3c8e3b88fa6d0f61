#include "sql/functions.h"

#include <sqlite3.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "sql/decimal.h"
#include "sql/result.h"
#include "sql/sqlite_values.h"
#include "sql/syntax/statement_limits.h"
#include "sql/translation.h"

namespace millrace::sql {
namespace {

// No exception may cross SQLite's frames.
template <typename Action>
void reporting_errors(sqlite3_context* context, Action action) {
  try {
    action();
  } catch (const std::exception& error) {
    sqlite3_result_error(context, error.what(), -1);
  }
}

void call_scalar(sqlite3_context* context, int count, sqlite3_value** arguments) {
  reporting_errors(context, [&] {
    std::vector<ValueView> values(count);
    std::transform(arguments, arguments + count, values.begin(), argument_value);
    const auto& function = *static_cast<ScalarFunction*>(sqlite3_user_data(context));
    set_result(context, function(values).view());
  });
}

void destroy_scalar(void* function) { delete static_cast<ScalarFunction*>(function); }

Value concatenate(Arguments arguments) {
  std::string joined;
  std::string buffer;
  for (const ValueView argument : arguments) {
    if (argument.is_null()) return {};
    joined += value_text(argument, {}, buffer);
    if (joined.size() > kMaxValueBytes) {
      throw Error(Reason::kLimit, "concat() exceeds the limit of {} bytes", kMaxValueBytes);
    }
  }
  return Value::text(joined);
}

// The place of the first argument in the second, in characters from 1; 0 if it is not there.
Value locate(Arguments arguments) {
  if (arguments[0].is_null() || arguments[1].is_null()) return {};
  std::string part_buffer;
  std::string whole_buffer;
  const std::string_view part = value_text(arguments[0], {}, part_buffer);
  const std::string_view whole = value_text(arguments[1], {}, whole_buffer);
  if (part.empty()) return Value::integer(1);
  // Unlike string_view::find, it takes linear time.
  const void* found = ::memmem(whole.data(), whole.size(), part.data(), part.size());
  if (found == nullptr) return Value::integer(0);
  const std::string_view before(whole.data(), static_cast<const char*>(found));
  return Value::integer(1 + static_cast<std::int64_t>(count_characters(before)));
}

Decimal decimal_argument(ValueView value, std::string_view function) {
  if (auto decimal = Decimal::from(value)) return *std::move(decimal);
  throw Error(Reason::kInvalid, "{}() was given a value that is not a number", function);
}

// SQLite keeps a zeroed pointer for each group, and always calls the final step, which frees it.
Decimal** running_sum(sqlite3_context* context) {
  return static_cast<Decimal**>(sqlite3_aggregate_context(context, sizeof(void*)));
}

void add_to_sum(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
  reporting_errors(context, [&] {
    const ValueView value = argument_value(arguments[0]);
    Decimal** sum = running_sum(context);
    if (value.is_null() || sum == nullptr) return;
    if (*sum == nullptr) *sum = new Decimal();
    (*sum)->add(decimal_argument(value, "decimal_sum"));
  });
}

void finish_sum(sqlite3_context* context) {
  reporting_errors(context, [&] {
    Decimal** slot = running_sum(context);
    const std::unique_ptr<Decimal> sum(slot == nullptr ? nullptr : *slot);
    if (sum) set_result(context, ValueView::text(sum->to_string()));
  });
}

}  // namespace

void define_function(sqlite::Connection& connection, const std::string& name, int arity,
                     ScalarFunction function) {
  // SQLite owns the function from here on, also when the call fails.
  if (sqlite3_create_function_v2(connection.handle(), name.c_str(), arity,
                                 SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                 new ScalarFunction(std::move(function)), call_scalar, nullptr,
                                 nullptr, destroy_scalar) != SQLITE_OK) {
    sqlite::throw_last_error(connection.handle());
  }
}

void define_session_functions(sqlite::Connection& connection, const Environment& environment) {
  const auto constant = [&](std::initializer_list<const char*> names, const Value& value) {
    for (const char* name : names) {
      define_function(connection, name, 0, [value](Arguments) { return value; });
    }
  };
  const std::string& database = environment.current_database;
  constant({"database", "schema"}, database.empty() ? Value() : Value::text(database));
  constant({"user", "current_user", "session_user"}, Value::text(environment.user + "@%"));
  constant({"version"}, Value(environment.variables.get("version")));
  constant({"connection_id"}, Value::integer(environment.connection_id));
  define_function(connection, std::string(kVariableFunction), 1, [&](Arguments arguments) {
    return Value(environment.variables.get(arguments[0].as_string()));
  });
}

void define_text_functions(sqlite::Connection& connection) {
  define_function(connection, "concat", kAnyArity, concatenate);
  define_function(connection, "locate", 2, locate);
  define_function(connection, "isnull", 1, [](Arguments arguments) {
    return Value::integer(arguments[0].is_null() ? 1 : 0);
  });
}

void define_decimal_functions(sqlite::Connection& connection) {
  define_function(connection, "decimal_cmp", 2, [](Arguments arguments) {
    if (arguments[0].is_null() || arguments[1].is_null()) return Value();
    return Value::integer(decimal_argument(arguments[0], "decimal_cmp")
                              .compare(decimal_argument(arguments[1], "decimal_cmp")));
  });
  if (sqlite3_create_function(connection.handle(), "decimal_sum", 1, SQLITE_UTF8, nullptr, nullptr,
                              add_to_sum, finish_sum) != SQLITE_OK) {
    sqlite::throw_last_error(connection.handle());
  }
}

}  // namespace millrace::sql
