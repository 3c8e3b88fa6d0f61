#pragma once

#include <atomic>
#include <filesystem>
#include <mutex>

#include "connectors/sqlite/checkpointer.h"
#include "platform/descriptor.h"

namespace millrace::embedded {

// Syncs a database's write-ahead log from outside SQLite, so that the next transaction can be
// written while the last one goes to disk. Threads may share it.
class LogSyncer {
 public:
  // The writer must have read the database, so that the log exists, and must stay open.
  explicit LogSyncer(const std::filesystem::path& database);

  // Makes every commit so far durable.
  void sync();
  // For the writer, before each transaction. After a failed sync the log may have a gap on disk,
  // which would lose all later commits too, so this empties it into the database or throws.
  void mend(Checkpointer& checkpointer);

 private:
  std::filesystem::path path_;
  Descriptor file_;   // SQLite locks other files than this, so closing it frees no lock
  std::mutex mutex_;  // the system reports a failure to only one of those who sync
  std::atomic<bool> failed_ = false;
};

}  // namespace millrace::embedded
