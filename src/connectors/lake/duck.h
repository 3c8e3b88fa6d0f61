#pragma once

#include <duckdb.h>

#include <memory>
#include <string>

#include "connectors/lake/cell.h"
#include "core/patience.h"
#include "platform/descriptor.h"

// DuckDB, which reads and writes Parquet for us. It is given only descriptors, never a table's
// paths, so it can open nothing by itself.
namespace millrace::lake::duck {

template <typename Handle, void (*kDestroy)(Handle*)>
struct Destroyer {
  void operator()(Handle handle) const { kDestroy(&handle); }
};
template <typename Handle, void (*kDestroy)(Handle*)>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Handle, kDestroy>>;

using Chunk = Owned<duckdb_data_chunk, duckdb_destroy_data_chunk>;

// One query at a time, on the caller's thread. A failure throws kDestinationError.
class Session {
 public:
  // `task` is for errors, as in "read s3://a/b".
  Session(std::string task, Patience patience);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  void set_task(std::string task) { task_ = std::move(task); }
  void start(const std::string& sql);
  // Null after the last.
  Chunk next();
  void run(const std::string& sql);

  duckdb_connection handle() const { return connection_.get(); }
  [[noreturn]] void fail(const char* message) const;

 private:
  std::string task_;
  Patience patience_;
  Owned<duckdb_connection, duckdb_disconnect> connection_;
  duckdb_result result_{};
};

// As a SQL constant.
std::string path_of(const Descriptor& file);

std::string type_name(const Field& field);

// One column of a chunk, of the field's type; or of text, for nanoseconds and for a nested field
// other than a list of cells.
class Column {
 public:
  Column(duckdb_vector vector, const Field& field);

  bool is_null(std::size_t row) const {
    return validity_ != nullptr && (validity_[row / 64] >> (row % 64) & 1U) == 0;
  }
  Cell get(std::size_t row) const;
  // The value of a list of cells.
  std::string list_as_json(std::size_t row, const Field& element, CellPrinter& printer) const;
  // A string is not copied.
  void set(std::size_t row, const Cell& cell);
  void set_null(std::size_t row);

 private:
  enum class Layout : std::uint8_t { k8, k16, k32, k64, k128, kFloat, kDouble, kString };
  static Layout layout_of(const Field& field);

  duckdb_vector vector_;
  void* data_;
  std::uint64_t* validity_;
  Layout layout_;
};

}  // namespace millrace::lake::duck
