#include "connectors/sqlite/database.h"

#include <sqlite3.h>

#include <utility>

#include "core/error.h"
#include "platform/failpoint.h"
#include "platform/files.h"

namespace millrace::embedded {
namespace {

constexpr int kDatabaseFormat = 1;
constexpr std::size_t kRecentStatementsMax = 200;

void mark_format(sqlite::Connection& connection) {
  connection.execute(fmt::format(
      "CREATE TABLE IF NOT EXISTS _millrace_format AS SELECT {} AS version", kDatabaseFormat));
}

}  // namespace

void Database::create(const std::filesystem::path& path) {
  // Made under another name, so that neither a crash nor a reader meets half a database.
  const std::filesystem::path unfinished = path.string() + ".millrace-new";
  std::error_code ignored;
  for (const char* leftover :
       {".millrace-new", ".millrace-new-journal", ".millrace-new-wal", "-wal", "-shm"}) {
    std::filesystem::remove(path.string() + leftover, ignored);
  }
  {
    sqlite::Connection connection(unfinished, sqlite::Connection::Mode::kCreate);
    connection.execute("PRAGMA page_size = 16384");
    mark_format(connection);
    connection.execute("PRAGMA journal_mode = WAL");
  }
  failpoint("sqlite.database-made");
  if (std::rename(unfinished.c_str(), path.c_str()) != 0) throw_file_error("create", path);
  sync_folder(path.parent_path());
}

Database::Database(const std::filesystem::path& path, std::unique_ptr<WriteObserver> observer)
    : observer_(std::move(observer)),
      connection_(path, sqlite::Connection::Mode::kReadWrite),
      checkpointer_(path, connection_) {
  connection_.execute(R"(
      PRAGMA journal_mode = WAL;
      PRAGMA synchronous = FULL;
      PRAGMA secure_delete = FAST;
      PRAGMA cache_size = -32768;
      PRAGMA journal_size_limit = 67108864)");
  // A trigger that someone added could make the copy differ from its source.
  sqlite3_db_config(connection_.handle(), SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  // Or a misspelt column would quietly be taken for a string.
  sqlite3_db_config(connection_.handle(), SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
  mark_format(connection_);
  require_known_format(path.string(),
                       connection_.query_integer("SELECT version FROM _millrace_format"),
                       kDatabaseFormat);
  syncer_.emplace(path);
  observer_->opened(connection_);
}

void Database::wake_waiters() {
  const std::lock_guard lock(mutex_);
  queue_moved_.notify_all();
}

Database::Turn::Turn(Database& database, const std::atomic<bool>& interrupted,
                     const std::function<void()>& while_waiting, Sync sync)
    : database_(database), sync_(sync) {
  {
    const std::lock_guard lock(database_.mutex_);
    place_ = database_.queue_.emplace(database_.queue_.end());
  }
  const auto wait_a_while = [&] {
    std::unique_lock lock(database_.mutex_);
    return database_.queue_moved_.wait_for(lock, std::chrono::seconds(1), [&] {
      return place_ == database_.queue_.begin() || interrupted;
    });
  };
  try {
    while (!wait_a_while()) while_waiting();
    if (interrupted) throw Error(Reason::kCanceled, "the work was canceled.");
    database_.syncer_->mend(database_.checkpointer_);
    database_.checkpointer_.before_write();
    if (database_.sync_ != sync) {
      connection().execute(sync == Sync::kAfterTurn ? "PRAGMA synchronous = NORMAL"
                                                    : "PRAGMA synchronous = FULL");
      database_.sync_ = sync;
    }
    std::function<void()> while_working = while_waiting;
    cached("BEGIN IMMEDIATE").run();
    connection().set_while_working(std::move(while_working));
  } catch (...) {
    leave();
    throw;
  }
  observer().begun();
}

Database::Turn::~Turn() {
  if (!committed_ || sync_ != Sync::kAfterTurn) end();
}

void Database::Turn::end() {
  connection().set_while_working({});
  connection().roll_back();
  observer().ended(committed_);
  leave();
}

void Database::Turn::leave() {
  const std::lock_guard lock(database_.mutex_);
  database_.queue_.erase(place_);
  database_.queue_moved_.notify_all();
}

void Database::Turn::commit(const std::function<void()>& written) {
  observer().committing();
  cached("COMMIT").run();
  committed_ = true;
  if (sync_ != Sync::kAfterTurn) return;
  end();
  written();
  failpoint("sqlite.chunk-unsynced");
  database_.syncer_->sync();
}

// Two generations approximate least-recently-used, and a statement survives one turn-over.
sqlite::Statement& Database::Turn::cached(const std::string& sql) {
  Statements& recent = database_.recent_statements_;
  if (const auto found = recent.find(sql); found != recent.end()) return found->second;
  auto older = database_.older_statements_.extract(sql);
  if (recent.size() >= kRecentStatementsMax)
    database_.older_statements_ = std::exchange(recent, {});
  if (older) return recent.insert(std::move(older)).position->second;
  return recent.emplace(sql, connection().prepare(sql)).first->second;
}

}  // namespace millrace::embedded
