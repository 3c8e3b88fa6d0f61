#include "platform/sqlite.h"

#include <sqlite3.h>

#include <cerrno>
#include <utility>

#include "core/error.h"

namespace millrace::sqlite {
namespace {

constexpr int kBusyTimeoutMillis = 5000;

void configure_library() {
  // Counting allocations takes a process-wide lock for each.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

int open_flags(Connection::Mode mode) {
  if (mode == Connection::Mode::kReadOnly) return SQLITE_OPEN_READONLY;
  return SQLITE_OPEN_READWRITE | (mode == Connection::Mode::kCreate ? SQLITE_OPEN_CREATE : 0);
}

// An empty string_view may hold a null pointer, which SQLite would bind as NULL.
const char* never_null(std::string_view string) { return string.empty() ? "" : string.data(); }

}  // namespace

void throw_last_error(sqlite3* connection) {
  const int last_errno = errno;
  const char* name = sqlite3_db_filename(connection, "main");
  const std::string_view file = name != nullptr && *name != '\0' ? name : "SQLite";
  const int code = sqlite3_errcode(connection) & 0xff;
  // SQLite calls only ENOSPC a full disk, and does not keep the errno of a failed commit.
  const int cause = code == SQLITE_IOERR ? last_errno : 0;
  if (code == SQLITE_FULL || cause == ENOSPC || cause == EDQUOT || cause == EFBIG) {
    throw Error(Reason::kDiskFull, "cannot write {}: the disk is full. Free some space.", file);
  }
  const char* message = sqlite3_errmsg(connection);
  switch (code) {
    case SQLITE_BUSY:
      throw Error(Reason::kStorageError, "{} is locked. End the other program's write.", file);
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      throw Error(Reason::kDamaged, "{} is damaged: {}. Restore it from a backup.", file, message);
    case SQLITE_TOOBIG:
    case SQLITE_MISMATCH:
    case SQLITE_CONSTRAINT: throw Error(Reason::kValueNotStorable, "{}", message);
    default: throw Error(Reason::kStorageError, "{}: {}", file, message);
  }
}

void Statement::Finalizer::operator()(sqlite3_stmt* statement) const {
  sqlite3_finalize(statement);
}

void Statement::bind(int parameter, ValueView value) {
  const std::string_view string = value.as_string();
  int result = SQLITE_OK;
  switch (value.kind()) {
    case ValueKind::kInteger:
      result = sqlite3_bind_int64(handle(), parameter, value.as_integer());
      break;
    case ValueKind::kReal:
      result = sqlite3_bind_double(handle(), parameter, value.as_real());
      break;
    case ValueKind::kText:
      result = sqlite3_bind_text64(handle(), parameter, never_null(string), string.size(),
                                   SQLITE_STATIC, SQLITE_UTF8);
      break;
    case ValueKind::kBytes:
      result = sqlite3_bind_blob64(handle(), parameter, never_null(string), string.size(),
                                   SQLITE_STATIC);
      break;
    case ValueKind::kNull:
    case ValueKind::kAbsent: result = sqlite3_bind_null(handle(), parameter); break;
  }
  if (result == SQLITE_TOOBIG) {
    throw Error(Reason::kValueNotStorable, "a value of {} bytes is too large for SQLite",
                string.size());
  }
  if (result != SQLITE_OK) throw_last_error(sqlite3_db_handle(handle()));
}

bool Statement::step() {
  if (sqlite3_step(handle()) == SQLITE_ROW) return true;
  if (sqlite3_reset(handle()) != SQLITE_OK) throw_last_error(sqlite3_db_handle(handle()));
  return false;
}

void Statement::run() {
  while (step()) {
  }
}

void Statement::reset() { sqlite3_reset(handle()); }

ValueView Statement::column(int index) const {
  // It needs no protection, since the connection has no mutex.
  sqlite3_value* value = sqlite3_column_value(handle(), index);
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_NULL) return {};
  if (type == SQLITE_INTEGER) return ValueView::integer(sqlite3_value_int64(value));
  if (type == SQLITE_FLOAT) return ValueView::real(sqlite3_value_double(value));
  const auto* data = static_cast<const char*>(sqlite3_value_blob(value));
  const std::string_view string(data, sqlite3_value_bytes(value));
  return type == SQLITE_TEXT ? ValueView::text(string) : ValueView::bytes(string);
}

void Connection::Closer::operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }

Connection::Connection(const std::filesystem::path& path, Mode mode) {
  configure_library();
  sqlite3* opened = nullptr;
  const int result =
      sqlite3_open_v2(path.c_str(), &opened, open_flags(mode) | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  if (result != SQLITE_OK) {
    throw Error(Reason::kStorageError, "cannot open {}: {}", path.string(), sqlite3_errstr(result));
  }
  sqlite3_busy_timeout(handle(), kBusyTimeoutMillis);
}

void Connection::execute(const std::string& sql) {
  if (sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
    throw_last_error(handle());
  }
}

Statement Connection::prepare(std::string_view sql) {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(handle(), sql.data(), static_cast<int>(sql.size()), &statement, nullptr) !=
      SQLITE_OK) {
    throw_last_error(handle());
  }
  return Statement(statement);
}

std::int64_t Connection::query_integer(std::string_view sql) {
  Statement statement = prepare(sql);
  return statement.step() ? statement.integer(0) : 0;
}

std::int64_t Connection::changes() const { return sqlite3_changes64(handle()); }

void Connection::copy_to(const std::filesystem::path& path) {
  const Connection copy(path, Mode::kCreate);
  sqlite3_backup* backup = sqlite3_backup_init(copy.handle(), "main", handle(), "main");
  if (backup == nullptr) throw_last_error(copy.handle());
  const int copied = sqlite3_backup_step(backup, -1);
  if (sqlite3_backup_finish(backup) != SQLITE_OK) throw_last_error(copy.handle());
  if (copied == SQLITE_DONE) return;
  throw Error(Reason::kStorageError, "cannot write {}: {}.", path.string(), sqlite3_errstr(copied));
}

void Connection::roll_back() noexcept {
  if (sqlite3_get_autocommit(handle()) == 0) {
    sqlite3_exec(handle(), "ROLLBACK", nullptr, nullptr, nullptr);
  }
}

void Connection::set_while_working(std::function<void()> working) noexcept {
  constexpr int kStepsBetweenCalls = 100'000;
  const auto call = [](void* function) {
    try {
      (*static_cast<std::function<void()>*>(function))();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a lasting cause shows again
    }
    return 0;
  };
  *working_ = std::move(working);
  sqlite3_progress_handler(handle(), *working_ ? kStepsBetweenCalls : 0, call, working_.get());
}

}  // namespace millrace::sqlite
