#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/database_directory.h"
#include "core/followed_table.h"
#include "core/job_definition.h"
#include "core/patience.h"
#include "core/table_provider.h"
#include "core/time.h"
#include "persist/job_record.h"
#include "service/engine/embedded_ddl.h"

namespace millrace {

class CatalogRegistry;
namespace access {
class Users;
}  // namespace access

using Warnings = std::vector<std::string>;

// The verdict on one table.
struct VerifiedTable {
  TableName name;
  Verdict verdict;
};

struct FinishedJob {
  std::vector<Leftover> leftovers;
  Warnings warnings;
};

// What CREATE JOB would make of a statement. It would be refused if the findings have a problem.
struct JobPreview {
  std::vector<FollowedTable> tables;
  Findings findings;
};

struct StatusTables {
  std::shared_ptr<const TableProvider> jobs;
  std::shared_ptr<const TableProvider> tasks;
  std::shared_ptr<const TableProvider> job_tables;
  std::shared_ptr<const TableProvider> streaming_job_meta;
};

struct FolderOptions {
  bool keep_statistics = true;
  // The databases whose files are kept elsewhere, by name.
  std::map<std::string, std::filesystem::path> outside_files;
};

// An open data folder: its embedded databases, its catalogs, its users, and its jobs, running.
//
// Any thread may call any method. Each blocks until its effect is durable, or throws Error; one
// that takes a stop token throws kCanceled soon after a stop is requested.
class DataFolder {
 public:
  // Creates the folder or recovers it, and resumes its jobs. Refused if another process has it.
  explicit DataFolder(const std::filesystem::path& path, const FolderOptions& options = {});
  // Stops the jobs. No other call may be under way.
  ~DataFolder();

  access::Users& users();

  const DatabaseDirectory& databases() const;
  // Null if none are kept.
  const EmbeddedStatistics* statistics() const;
  void create_database(const std::string& name, bool if_not_exists);
  // Refused while a job writes to it.
  void drop_database(const std::string& name, bool if_exists);
  void run_table_statement(const std::string& database, const TableStatement& statement,
                           const std::stop_token& stop);
  // What cdc_stream gives a query.
  std::shared_ptr<const TableProvider> read_changes(const Properties& arguments, Duration timeout,
                                                    const std::stop_token& stop) const;

  const CatalogRegistry& catalogs() const;
  // Connects once, so that a wrong address or password is refused. Loads no table.
  Warnings create_catalog(const CatalogDefinition& definition, bool if_not_exists,
                          const Patience& patience);
  // Merges the properties, empties the catalog's caches, and restarts the jobs that write to it.
  Warnings alter_catalog(const CatalogDefinition& changes, const Patience& patience);
  // Refused while a job writes to it.
  void drop_catalog(const std::string& name, bool if_exists);

  Warnings create_job(JobDefinition definition, bool if_not_exists, const std::stop_token& stop);
  // Creates nothing. Throws only if it cannot look: for wrong properties, or no connection.
  JobPreview explain_job(JobDefinition definition, const std::stop_token& stop);
  // `changes` names the job, and has only what the statement gave: the rest is empty.
  Warnings alter_job(const JobDefinition& changes, const std::stop_token& stop);
  // `table` is `table` or `schema.table`, with double quotes where needed; empty for all.
  std::vector<VerifiedTable> verify_job(const std::string& name, const std::string& table,
                                        bool repair, const std::stop_token& stop);
  void resync_job(const std::string& name, const std::string& table);
  FinishedJob finish_job(const std::string& name, const std::stop_token& stop);
  void pause_job(const std::string& name);
  void resume_job(const std::string& name);
  // Returns the SQL that cleans up what `force` had to leave on the source, if anything.
  std::vector<std::string> drop_job(const std::string& name, bool if_exists, bool force,
                                    const std::stop_token& stop);
  // Cleans up after a job whose own data folder is gone, as a forced drop would have.
  std::vector<std::string> drop_lost_job(JobDefinition definition, const std::string& uid,
                                         const std::stop_token& stop);
  void wait_for_job(const std::string& name, std::optional<Duration> timeout,
                    const std::stop_token& stop);
  // With its secrets masked.
  JobDefinition job_definition(const std::string& name) const;

  const StatusTables& status_tables() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace millrace
