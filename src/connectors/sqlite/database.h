#pragma once

#include <atomic>
#include <condition_variable>
#include <filesystem>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "connectors/sqlite/checkpointer.h"
#include "connectors/sqlite/log_syncer.h"
#include "platform/sqlite.h"
#include "platform/write_observer.h"

namespace millrace::embedded {

// When a commit is made durable.
enum class Sync : std::uint8_t {
  kBeforeVisible,
  kAfterTurn,  // `commit` ends the turn first, so the connection may not be used after it
};

// One embedded database, open for writing. Its jobs share the connection, and take turns in the
// order that they asked, so that a busy job cannot starve another.
class Database {
 public:
  // The right to use the connection, with a write transaction open. Rolls back unless committed.
  class Turn {
   public:
    // Throws kCanceled if `interrupted` is set while it waits; set it before `wake_waiters`.
    // Long statements call `while_waiting` too.
    Turn(
        Database& database, const std::atomic<bool>& interrupted,
        const std::function<void()>& while_waiting = [] {}, Sync sync = Sync::kBeforeVisible);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

    sqlite::Connection& connection() { return database_.connection_; }
    // A statement that is prepared only once. It lasts at least until the next but one call.
    sqlite::Statement& cached(const std::string& sql);
    // It sees rows come and go by itself, but must be told of each `TableEvent`.
    WriteObserver& observer() { return *database_.observer_; }
    // Under kAfterTurn, calls `written` between the end of the turn and the sync.
    void commit(const std::function<void()>& written = [] {});
    // After the commit.
    void empty_log() { database_.checkpointer_.empty_log(); }

   private:
    void end();
    void leave();

    Database& database_;
    std::list<int>::iterator place_;
    Sync sync_;
    bool committed_ = false;
  };

  Database(const std::filesystem::path& path, std::unique_ptr<WriteObserver> observer);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database() { observer_->closing(); }

  // Makes an empty database, durably.
  static void create(const std::filesystem::path& path);
  void wake_waiters();

 private:
  using Statements = std::unordered_map<std::string, sqlite::Statement>;

  std::unique_ptr<WriteObserver> observer_;  // outlives the connection
  sqlite::Connection connection_;
  Checkpointer checkpointer_;
  std::optional<LogSyncer> syncer_;
  Sync sync_ = Sync::kBeforeVisible;  // as the connection is set
  Statements recent_statements_;
  Statements older_statements_;
  std::mutex mutex_;
  std::condition_variable queue_moved_;
  std::list<int> queue_;
};

}  // namespace millrace::embedded
