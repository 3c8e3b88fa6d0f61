#pragma once

#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "connectors/sqlite/store.h"
#include "metadata/catalog_registry.h"
#include "scheduler/scheduler_thread.h"
#include "service/engine/connectors.h"
#include "service/engine/data_folder.h"

namespace millrace {

// Statements about jobs. Their slow and remote parts run on the caller's thread, so that one
// delays no job and no other statement. DataFolder has the contracts.
class JobStatements {
 public:
  JobStatements(SchedulerThread& scheduler, ConnectorRegistry& connectors, embedded::Store& store,
                const CatalogRegistry& catalogs)
      : scheduler_(scheduler), connectors_(connectors), store_(store), catalogs_(catalogs) {}

  std::vector<std::string> create(JobDefinition definition, bool if_not_exists,
                                  const std::stop_token& stop);
  JobPreview explain(JobDefinition definition, const std::stop_token& stop);
  std::vector<std::string> alter(const JobDefinition& changes, const std::stop_token& stop);
  std::vector<VerifiedTable> verify(const std::string& name, const std::string& table, bool repair,
                                    const std::stop_token& stop);
  void resync(const std::string& name, const std::string& table);
  FinishedJob finish(const std::string& name, const std::stop_token& stop);
  void pause(const std::string& name);
  std::vector<std::string> drop(const std::string& name, bool if_exists, bool force,
                                const std::stop_token& stop);
  std::vector<std::string> drop_lost(JobDefinition definition, const std::string& uid,
                                     const std::stop_token& stop);
  void wait_for(const std::string& name, std::optional<Duration> timeout,
                const std::stop_token& stop);
  void drop_database(const std::string& name, bool if_exists);

 private:
  JobId add_job(const JobSpec& spec, const std::vector<FollowedTable>& tables);
  void await_start(JobId id, const JobSpec& spec, Instant deadline, Findings& findings);
  // Gives its warnings; nothing if another ALTER came between its checks and its edit.
  std::optional<std::vector<std::string>> try_alter(const JobDefinition& changes,
                                                    const std::stop_token& stop);
  // Cleans up at both ends. Returns the SQL for what `force` had to leave on the source.
  std::vector<std::string> let_go(const JobSpec& spec, const std::optional<LogPosition>& position,
                                  bool force, const std::stop_token& stop);
  // The same for a job from a backup, which has only its data folder to itself.
  std::vector<std::string> leave_to_original(const JobSpec& spec, bool force);
  // Keeps the job from running meanwhile.
  void while_suspended(JobId id, const std::function<void()>& work);
  // For a suspended job. Nothing if it has more to do first, or was altered since `awaited`.
  std::optional<FinishedJob> try_cut_over(JobId id, const JobDefinition& awaited,
                                          const std::stop_token& stop);
  void await_quiet(JobId id, Duration patience);

  SchedulerThread& scheduler_;
  ConnectorRegistry& connectors_;
  embedded::Store& store_;
  const CatalogRegistry& catalogs_;
  std::mutex databases_mutex_;  // so that no database is dropped while a job is being given it
};

}  // namespace millrace
