#include "connectors/lake/duck.h"

#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "connectors/lake/impatience.h"
#include "core/text.h"
#include "platform/random.h"

namespace millrace::lake::duck {
namespace {

duckdb_database open_database() {
  const std::string spill = std::filesystem::temp_directory_path() / ("millrace-" + random_uuid());
  duckdb_config made = nullptr;
  duckdb_create_config(&made);
  const Owned<duckdb_config, duckdb_destroy_config> config(made);
  // Not every version has every one. Its caches go by path, and our paths are used again.
  for (const auto& [name, value] : std::initializer_list<std::pair<const char*, const char*>>{
           {"threads", "1"},
           {"async_threads", "0"},
           {"memory_limit", "256MB"},
           {"temp_directory", spill.c_str()},
           {"autoinstall_known_extensions", "false"},
           {"autoload_known_extensions", "false"},
           {"enable_external_file_cache", "false"},
           {"disable_database_invalidation", "true"}}) {
    for (std::size_t i = 0; i < duckdb_config_count(); ++i) {
      const char* known = nullptr;
      if (duckdb_get_config_flag(i, &known, nullptr) == DuckDBSuccess &&
          std::strcmp(known, name) == 0) {
        duckdb_set_config(config.get(), name, value);
      }
    }
  }
  duckdb_database database = nullptr;
  char* error = nullptr;
  if (duckdb_open_ext(nullptr, &database, config.get(), &error) != DuckDBSuccess) {
    const std::unique_ptr<char, decltype(&duckdb_free)> message(error, duckdb_free);
    throw Error(Reason::kInternal, "DuckDB does not start: {}", message ? message.get() : "");
  }
  duckdb_connection connection = nullptr;
  duckdb_connect(database, &connection);
  duckdb_query(connection, "SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'",
               nullptr);
  duckdb_disconnect(&connection);
  return database;
}

template <typename Stored>
Stored& at(void* data, std::size_t row) {
  return static_cast<Stored*>(data)[row];
}

duckdb_string_t string_of(std::string_view bytes) {
  duckdb_string_t string{};
  string.value.inlined.length = static_cast<std::uint32_t>(bytes.size());
  if (bytes.size() <= sizeof(string.value.inlined.inlined)) {
    bytes.copy(string.value.inlined.inlined, bytes.size());
  } else {
    bytes.copy(string.value.pointer.prefix, sizeof(string.value.pointer.prefix));
    string.value.pointer.ptr = const_cast<char*>(bytes.data());
  }
  return string;
}

}  // namespace

Session::Session(std::string task, Patience patience)
    : task_(std::move(task)), patience_(std::move(patience)) {
  // Never closed, since a task may outlive main.
  static duckdb_database database = open_database();
  duckdb_connection connection = nullptr;
  if (duckdb_connect(database, &connection) != DuckDBSuccess) fail("DuckDB gives no connection");
  connection_.reset(connection);
}

Session::~Session() { duckdb_destroy_result(&result_); }

void Session::fail(const char* message) const {
  const std::string_view whole = message == nullptr ? "" : message;
  const bool is_full = whole.find("No space left") != std::string_view::npos ||
                       whole.find("File too large") != std::string_view::npos;
  if (is_full)
    throw Error(Reason::kDiskFull, "cannot {}: the disk is full. Free some space.", task_);
  throw Error(Reason::kDestinationError, "cannot {}: {}", task_,
              on_one_line(to_valid_utf8(first_line(whole))));
}

void Session::start(const std::string& sql) {
  duckdb_destroy_result(&result_);
  duckdb_prepared_statement prepared = nullptr;
  const duckdb_state state = duckdb_prepare(handle(), sql.c_str(), &prepared);
  const Owned<duckdb_prepared_statement, duckdb_destroy_prepare> statement(prepared);
  if (state != DuckDBSuccess) fail(duckdb_prepare_error(prepared));
  duckdb_pending_result begun = nullptr;
  duckdb_pending_state progress =
      duckdb_pending_prepared_streaming(prepared, &begun) == DuckDBSuccess
          ? DUCKDB_PENDING_RESULT_NOT_READY
          : DUCKDB_PENDING_ERROR;
  const Owned<duckdb_pending_result, duckdb_destroy_pending> pending(begun);
  while (progress != DUCKDB_PENDING_ERROR && !duckdb_pending_execution_is_finished(progress)) {
    require_patience(patience_, "a Parquet file");
    progress = duckdb_pending_execute_task(begun);
  }
  if (progress == DUCKDB_PENDING_ERROR) fail(duckdb_pending_error(begun));
  if (duckdb_execute_pending(begun, &result_) != DuckDBSuccess) fail(duckdb_result_error(&result_));
}

Chunk Session::next() {
  require_patience(patience_, "a Parquet file");
  Chunk chunk(duckdb_fetch_chunk(result_));
  if (const char* error = duckdb_result_error(&result_); !chunk && error != nullptr) fail(error);
  return chunk;
}

void Session::run(const std::string& sql) {
  require_patience(patience_, "a Parquet file");
  duckdb_destroy_result(&result_);
  if (duckdb_query(handle(), sql.c_str(), &result_) != DuckDBSuccess)
    fail(duckdb_result_error(&result_));
}

std::string path_of(const Descriptor& file) {
  return fmt::format("'/proc/self/fd/{}'", file.get());
}

std::string type_name(const Field& field) {
  using enum Field::Kind;
  if (field.has_nanoseconds()) return "TIMESTAMP_NS";
  switch (field.kind) {
    case kBoolean: return "BOOLEAN";
    case kInt: return "INTEGER";
    case kLong: return "BIGINT";
    case kFloat: return "FLOAT";
    case kDouble: return "DOUBLE";
    case kDecimal: return fmt::format("DECIMAL({},{})", field.precision, field.scale);
    case kDate: return "DATE";
    case kTime: return "TIME";
    case kTimestamp: return "TIMESTAMP";
    case kTimestampTz: return "TIMESTAMP WITH TIME ZONE";
    case kUuid: return "UUID";
    case kBinary: return "BLOB";
    case kList: return type_name(field.children.at(0)) + "[]";
    default: return "VARCHAR";
  }
}

Column::Layout Column::layout_of(const Field& field) {
  using enum Field::Kind;
  if (field.has_nanoseconds()) return Layout::kString;
  switch (field.kind) {
    case kBoolean: return Layout::k8;
    case kInt:
    case kDate: return Layout::k32;
    case kLong:
    case kTime:
    case kTimestamp:
    case kTimestampTz: return Layout::k64;
    case kFloat: return Layout::kFloat;
    case kDouble: return Layout::kDouble;
    case kUuid: return Layout::k128;
    case kDecimal: break;
    default: return Layout::kString;
  }
  if (field.precision <= 9) return field.precision <= 4 ? Layout::k16 : Layout::k32;
  return field.precision <= 18 ? Layout::k64 : Layout::k128;
}

Column::Column(duckdb_vector vector, const Field& field)
    : vector_(vector),
      data_(duckdb_vector_get_data(vector)),
      validity_(duckdb_vector_get_validity(vector)),
      layout_(layout_of(field)) {}

Cell Column::get(std::size_t row) const {
  switch (layout_) {
    case Layout::k8: return {at<std::uint8_t>(data_, row)};
    case Layout::k16: return {at<std::int16_t>(data_, row)};
    case Layout::k32: return {at<std::int32_t>(data_, row)};
    case Layout::k64: return {at<std::int64_t>(data_, row)};
    case Layout::k128: {
      const duckdb_hugeint& halves = at<duckdb_hugeint>(data_, row);
      return {static_cast<Int128>(static_cast<Uint128>(halves.upper) << 64U | halves.lower)};
    }
    case Layout::kFloat: return {.real = at<float>(data_, row)};
    case Layout::kDouble: return {.real = at<double>(data_, row)};
    case Layout::kString: break;
  }
  const auto& string = at<duckdb_string_t>(data_, row).value;
  const bool is_inlined = string.inlined.length <= sizeof(string.inlined.inlined);
  return {
      .bytes = {is_inlined ? string.inlined.inlined : string.pointer.ptr, string.inlined.length}};
}

std::string Column::list_as_json(std::size_t row, const Field& element,
                                 CellPrinter& printer) const {
  const Column elements(duckdb_list_vector_get_child(vector_), element);
  const duckdb_list_entry& list = at<duckdb_list_entry>(data_, row);
  std::string json = "[";
  for (std::size_t i = list.offset; i < list.offset + list.length; ++i) {
    if (i > list.offset) json += ',';
    if (elements.is_null(i)) {
      json += "null";
    } else {
      printer.append_element(json, element, elements.get(i));
    }
  }
  return json + ']';
}

void Column::set(std::size_t row, const Cell& cell) {
  switch (layout_) {
    case Layout::k8: at<bool>(data_, row) = cell.number != 0; break;
    case Layout::k16: at<std::int16_t>(data_, row) = static_cast<std::int16_t>(cell.number); break;
    case Layout::k32: at<std::int32_t>(data_, row) = static_cast<std::int32_t>(cell.number); break;
    case Layout::k64: at<std::int64_t>(data_, row) = static_cast<std::int64_t>(cell.number); break;
    case Layout::k128:
      at<duckdb_hugeint>(data_, row) = {static_cast<std::uint64_t>(cell.number),
                                        static_cast<std::int64_t>(cell.number >> 64U)};
      break;
    case Layout::kFloat: at<float>(data_, row) = static_cast<float>(cell.real); break;
    case Layout::kDouble: at<double>(data_, row) = cell.real; break;
    case Layout::kString: at<duckdb_string_t>(data_, row) = string_of(cell.bytes); break;
  }
}

void Column::set_null(std::size_t row) {
  duckdb_vector_ensure_validity_writable(vector_);
  validity_ = duckdb_vector_get_validity(vector_);
  duckdb_validity_set_row_invalid(validity_, row);
}

}  // namespace millrace::lake::duck
