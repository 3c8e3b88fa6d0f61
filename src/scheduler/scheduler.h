#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "persist/job_store.h"
#include "scheduler/job_control.h"

namespace millrace {

// Runs every job. It has no thread or timer: one thread makes all calls, and calls `advance` after
// each and whenever `advance` asks. Statements throw Error, and are durable when they return.
class Scheduler {
 public:
  using MakeSpec = std::function<std::shared_ptr<const JobSpec>(const JobRecord&)>;

  Scheduler(JobStore& store, Workers& workers, const Clock& clock, MakeSpec make_spec);

  // Ticks every job, stores the edits, and starts the work. Returns when to call it again.
  Instant advance();
  void take_result(const TaskResult& result);
  // Stores the edits that were waiting to be grouped, so that what is shown survives a crash.
  void flush();

  const std::map<JobId, Job>& jobs() const { return jobs_; }
  const Job* find(JobId id) const;
  const Job* find(std::string_view name) const;
  // Throws kNotFound.
  const Job& get(std::string_view name) const;
  // For a statement that began with the job. Throws kNotFound if it was dropped since.
  const Job& still_there(JobId id) const;

  // The record's id is set here.
  JobId create(JobRecord record);
  void pause(JobId id);
  void resume(JobId id);
  // Keeps the job from running, in memory only, while a statement works on it.
  void set_suspended(JobId id, bool suspended);
  void drop(JobId id);
  // With an offset, the log moves there.
  void alter(JobId id, JobDefinition definition, std::optional<std::string> offset);
  // Makes the job connect afresh to both ends, with no wait for a retry. A stopped one stays so.
  void restart(JobId id);
  // Of one table or, with a fresh log, of all. Also resumes the job.
  void resync(JobId id, std::optional<TableId> table);
  // Has a suspended job let go of both ends, and become FINISHED. False, with nothing changed, if
  // it was given more to do since the caller found it complete under the definition `checked`.
  bool cut_over(JobId id, const JobDefinition& checked, std::vector<Leftover> leftovers);

  // Catalogs and users share the edit log with jobs. These only store them.
  void define_catalog(const CatalogDefinition& catalog);
  void drop_catalog(const std::string& name);
  void define_user(const User& user);
  void drop_user(const std::string& name);

  // Each table's verdict appears in the job's `verdicts`. No tables withdraws the request.
  void request_audits(JobId id, const std::vector<TableId>& tables, bool repair);
  // Throws if the job will not go on without someone's help.
  static void check_goes_on(const Job& job);

  // Returns a ticket for `is_synced`.
  std::int64_t request_sync(JobId id);
  // Whether every table is LIVE and holds all that the source had when the ticket was taken.
  // Throws if that will not come about without someone's help.
  bool is_synced(JobId id, std::int64_t ticket) const;

 private:
  void add(const JobRecord& record);
  std::int64_t next_request();
  std::optional<Failure> try_flush();

  JobStore& store_;
  const Clock& clock_;
  MakeSpec make_spec_;
  JobControl control_;
  std::map<JobId, Job> jobs_;
  std::optional<Failure> store_failure_;
  Instant store_retry_at_;
  std::int64_t last_request_ = 0;
};

}  // namespace millrace
