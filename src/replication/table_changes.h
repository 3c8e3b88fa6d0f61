#pragma once

#include <string>
#include <vector>

#include "core/job_options.h"
#include "core/source.h"
#include "replication/replica.h"

namespace millrace {

// Carries a change of a source table over to its copy: in place where the rows allow, and otherwise
// by copying the table again beside the old one. Each step joins the replica's next commit.
//
// Where the job's properties want a person to see a change first, it throws kSchemaChanged, having
// done nothing. RESUME JOB then adds that message to `approved`.
class TableChanges {
 public:
  TableChanges(const JobOptions& options, std::vector<std::string> approved, Source& source,
               LogReader& reader, Replica& replica)
      : options_(options),
        approved_(std::move(approved)),
        source_(source),
        reader_(reader),
        replica_(replica) {}

  // With `early`, the log has not reached the change yet, and may still bring rows from before it.
  void apply(const FollowedTable& stored, const SchemaChange& change, bool early);
  // For tables that are about to be adopted. Those with an id were known before.
  void seek_approval_of_new(const std::vector<FollowedTable>& newcomers) const;
  // Copies it again because someone asked, whatever its size.
  void resync(const FollowedTable& stored, const SchemaChange& change);
  // Stops following it, and keeps its rows.
  void set_aside(const FollowedTable& stored, TableState state, std::string note);
  // The same, and takes it off the job's list.
  void remove(const FollowedTable& stored);

  // The source's table with the columns that the job would follow.
  TableSchema project(const FollowedTable& table, const TableSchema& schema,
                      Findings& findings) const;

 private:
  FollowedTable redefined(const FollowedTable& stored, const SchemaChange& change,
                          Findings& findings) const;
  void seek_approval(const FollowedTable& stored, const SchemaChange& change,
                     const FollowedTable& table) const;
  // Empty unless it brings a column that `before` lacks, and that another table leaves out.
  std::string exposure_by(const FollowedTable& table, const TableSchema& before) const;
  void require_approval(const FollowedTable& stored, std::string_view what) const;
  std::string change_in_place(const FollowedTable& stored, const SchemaChange& change,
                              FollowedTable& table);
  void plan_partition_copies(const FollowedTable& stored, const SchemaChange& change,
                             FollowedTable& table);
  void copy_again(const FollowedTable& stored, FollowedTable table, std::string_view why,
                  bool asked);
  FollowedTable stopped(const FollowedTable& stored, FollowedTable table);

  const JobOptions& options_;
  std::vector<std::string> approved_;
  Source& source_;
  LogReader& reader_;
  Replica& replica_;
};

}  // namespace millrace
