#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/postgres/destination/site.h"

namespace millrace::postgres::destination {

// What a commit changes in the job's own row.
struct Advance {
  std::optional<LogPosition> position;
  std::int64_t next_id = 0;  // with `position`
  std::optional<LogPosition> watermark;
  bool forgets_watermark = false;  // before it is raised to `watermark`
};

// The tables _millrace_jobs and _millrace_tables, in the job's schema; see docs/formats.md.
// Everything here happens in the caller's transaction.
class Progress {
 public:
  Progress(Session& session, Site& site);

  // Makes the tables if they are missing.
  StoredProgress claim();
  void check_claim();
  // Ends the transaction, unless the claim is lost. Gives the new count of commits.
  std::int64_t commit(const Advance& advance);
  // Removes the job, and the tables with the last one. Gives the job's tables.
  std::vector<FollowedTable> release();

  void store_table(const FollowedTable& table);
  void forget_table(TableId table);
  std::optional<FollowedTable> find_table(TableId table);

  // Records that the target is the job's, and has the table's present columns.
  void hold(const FollowedTable& table);
  // Those columns, each with the type that the job would have given it. Empty if it holds none.
  Properties held_columns(const FollowedTable& table);
  // The name of the job, in any schema that we may read, that writes this table. Empty if none.
  std::string owner_of(const TableName& target);

 private:
  bool lock_schema();
  std::vector<FollowedTable> all_tables();

  Session& session_;
  Site& site_;
  std::string jobs_;
  std::string tables_;
};

// Does nothing if it is there, even for an account that may not make one.
void ensure_schema(Session& session, const std::string& schema);

}  // namespace millrace::postgres::destination
