#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "connectors/iceberg/destination/site.h"
#include "connectors/iceberg/destination/target.h"
#include "platform/sqlite.h"

namespace millrace::iceberg::destination {

// The job's own SQLite file, in which every change is durable before any table shows it.
// docs/formats.md has its tables. Threads may share it, and take turns.
class Staging {
 public:
  Staging(Site& site, std::filesystem::path folder) : site_(site), folder_(std::move(folder)) {}

  bool exists() const;
  // Makes the file if need be, and raises its epoch.
  StoredProgress claim();
  bool was_claimed() const { return epoch_ != 0; }
  void remove();

  // When the changes so far are to be published.
  Instant due() const { return due_; }
  void set_due(Instant due) { due_ = due; }

 private:
  friend class Turn;

  void open();

  Site& site_;
  std::filesystem::path folder_;
  std::timed_mutex mutex_;
  std::optional<sqlite::Connection> connection_;
  std::unordered_map<const char*, sqlite::Statement> statements_;
  std::atomic<std::int64_t> epoch_ = 0;
  std::atomic<Instant> due_ = Instant::max();
};

// A transaction on the staging file. It rolls back unless it is committed.
class Turn {
 public:
  // Throws if there has been a later claim. `working` is a sign of life for long waits and work.
  Turn(Staging& staging, std::function<void()> working);
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn();

  Site& site() { return staging_.site_; }
  void still_working();

  // `literal` is prepared once. The statement is reset, but only one use of it may be under way.
  template <typename... Args>
  sqlite::Statement& sql(const char* literal, const Args&... args) {
    return prepared(literal).with(args...);
  }
  // The first column of the first row; 0 if there is none.
  template <typename... Args>
  std::int64_t number(const char* literal, const Args&... args) {
    sqlite::Statement& statement = sql(literal, args...);
    const std::int64_t found = statement.step() ? statement.integer(0) : 0;
    statement.reset();
    return found;
  }

  // What is changed in these is stored with the commit. The first two give null if there is none.
  Target* find_target(const TableName& name);
  Target* find_target(TableId table);
  Target& add_target(Target target);
  void remove_target(const TableName& name);
  std::vector<TableName> target_names(bool only_dirty);
  std::int64_t new_id();
  std::optional<LogPosition> job_position(const char* literal);

  void commit();

 private:
  struct Held {
    std::optional<Target> stored;
    Target now;
  };

  sqlite::Statement& prepared(const char* literal);
  void roll_back();

  Staging& staging_;
  std::function<void()> working_;
  std::unique_lock<std::timed_mutex> lock_;
  std::map<TableName, Held> targets_;
};

}  // namespace millrace::iceberg::destination
