#include "connectors/sqlite/log_syncer.h"

#include <fcntl.h>

#include "core/error.h"
#include "platform/files.h"

namespace millrace::embedded {

LogSyncer::LogSyncer(const std::filesystem::path& database)
    : path_(std::filesystem::canonical(database).concat("-wal")),
      file_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (!file_) throw_file_error("open", path_);
}

void LogSyncer::sync() {
  const std::lock_guard lock(mutex_);
  if (failed_) throw Error(Reason::kStorageError, "an earlier sync of {} failed.", path_.string());
  if (::fdatasync(file_.get()) == 0) return;
  failed_ = true;
  throw_file_error("sync", path_);
}

void LogSyncer::mend(Checkpointer& checkpointer) {
  if (!failed_) return;
  if (!checkpointer.empty_log()) {
    throw Error(Reason::kStorageError,
                "a sync of {} failed, and a reader or the disk keeps it from being written anew.",
                path_.string());
  }
  failed_ = false;
}

}  // namespace millrace::embedded
