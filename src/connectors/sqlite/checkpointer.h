#pragma once

#include <filesystem>
#include <future>

#include "platform/sqlite.h"

namespace millrace::embedded {

// Moves a database's write-ahead log into its file while the writer goes on.
//
// SQLite would do it inside a commit, which makes every page be written twice on the writer's time.
// But the log starts over only when a checkpoint has caught up with it, so once it is long the
// writer waits for the last stretch.
class Checkpointer {
 public:
  Checkpointer(std::filesystem::path path, sqlite::Connection& writer);
  Checkpointer(const Checkpointer&) = delete;
  Checkpointer& operator=(const Checkpointer&) = delete;
  ~Checkpointer();

  // Holds the writer back until the log is copied, if that has grown too long.
  void before_write();
  // Copies all of the log, and cuts it to nothing. False if a reader or the disk prevents that.
  bool empty_log();

 private:
  // A failure loses nothing: the pages stay in the log.
  void after_commit(int pages) noexcept;
  // On the writer's connection. Says whether it caught up.
  bool checkpoint_now(int mode);

  std::filesystem::path path_;
  sqlite::Connection& writer_;
  bool is_too_long_ = false;
  int pages_at_last_ = 0;
  std::future<void> running_;
};

// Has the next checkpoint copy the whole log anew. SQLite counts a page as copied before it is
// synced, and after a failed sync the kernel may drop it.
void forget_copied_pages(sqlite::Connection& connection);

}  // namespace millrace::embedded
