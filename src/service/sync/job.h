#pragma once

#include <memory>
#include <optional>
#include <stop_token>

#include "service/engine/data_folder.h"
#include "service/sync/plan.h"
#include "service/sync/status.h"

namespace millrace::sync {

// A plan's data folder, open, and the one job in it. A folder that is left with no job is removed,
// unless the user named it.
class SyncJob {
 public:
  // Refuses a folder that is a service's, or another target's. A job that it has runs from now on.
  SyncJob(Plan plan, bool folder_was_named);
  ~SyncJob();
  SyncJob(const SyncJob&) = delete;
  SyncJob& operator=(const SyncJob&) = delete;

  bool exists() const { return stored_.has_value(); }
  const std::filesystem::path& folder() const { return plan_.folder; }
  // Creates the job, or makes the one that exists match the plan, and lets it run.
  Warnings start(bool resync, const std::stop_token& stop);
  Status status();
  // Waits for a consistent point, and lets go of both ends. Another thread may call it.
  FinishedJob finish(const std::stop_token& stop);
  // Keeps the copy. Returns the SQL for what `force` had to leave on the source.
  std::vector<std::string> drop(bool force, const std::stop_token& stop);
  // The same where none `exists`, for one that the target knows of. Nothing if it knows of none.
  std::optional<std::vector<std::string>> drop_lost(bool force, const std::stop_token& stop);

 private:
  // The uid of an earlier job like the plan's, which the target still has.
  std::optional<std::string> lost_job();
  [[noreturn]] void refuse_lost_job() const;
  Warnings define_catalog(const std::stop_token& stop);

  Plan plan_;
  bool folder_was_named_;
  std::optional<JobDefinition> stored_;
  bool file_was_missing_;
  std::optional<DataFolder> folder_;
  std::unique_ptr<sql::Session> session_;
};

}  // namespace millrace::sync
