#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "core/value.h"

struct sqlite3;
struct sqlite3_stmt;

// Owning handles for SQLite. Each is used by one thread at a time, and throws Error on failure.
namespace millrace::sqlite {

class Statement {
 public:
  explicit Statement(sqlite3_stmt* statement) : statement_(statement) {}

  // Parameters count from 1. Strings are not copied: they must outlive the steps.
  void bind(int parameter, ValueView value);
  void bind(int parameter, std::int64_t number) { bind(parameter, ValueView::integer(number)); }
  void bind(int parameter, std::string_view text) { bind(parameter, ValueView::text(text)); }
  template <typename... Args>
  Statement& with(const Args&... args) {
    reset();
    [[maybe_unused]] int parameter = 0;
    (bind(++parameter, args), ...);
    return *this;
  }

  // True if a row is ready. At the end, or on failure, the statement is reset.
  bool step();
  void run();
  void reset();

  // Columns count from 0. Strings last until the next step.
  ValueView column(int index) const;
  std::int64_t integer(int index) const { return column(index).as_integer(); }
  std::string text(int index) const { return std::string(column(index).as_string()); }

  sqlite3_stmt* handle() const { return statement_.get(); }

 private:
  struct Finalizer {
    void operator()(sqlite3_stmt* statement) const;
  };
  std::unique_ptr<sqlite3_stmt, Finalizer> statement_;
};

class Connection {
 public:
  enum class Mode : std::uint8_t { kReadOnly, kReadWrite, kCreate };

  Connection(const std::filesystem::path& path, Mode mode);

  // Runs any number of statements, dropping their rows.
  void execute(const std::string& sql);
  Statement prepare(std::string_view sql);
  // The first column of the first row; 0 if there is none.
  std::int64_t query_integer(std::string_view sql);
  // The rows that the last statement changed.
  std::int64_t changes() const;
  // Writes a new file with the same pages, as the open transaction sees them. Durable.
  void copy_to(const std::filesystem::path& path);
  // Ends the open transaction, if any, without its changes.
  void roll_back() noexcept;
  // Has statements call `working` every few milliseconds, or no longer if it is empty. It may not
  // use the connection, and what it throws is ignored.
  void set_while_working(std::function<void()> working) noexcept;

  sqlite3* handle() const { return connection_.get(); }

 private:
  struct Closer {
    void operator()(sqlite3* connection) const;
  };
  // Stays in its place when the connection is moved.
  std::unique_ptr<std::function<void()>> working_ = std::make_unique<std::function<void()>>();
  std::unique_ptr<sqlite3, Closer> connection_;
};

// Throws the connection's last error, naming its file.
[[noreturn]] void throw_last_error(sqlite3* connection);

}  // namespace millrace::sqlite
