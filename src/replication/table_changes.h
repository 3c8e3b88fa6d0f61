#pragma once

#include <string>
#include <vector>

#include "core/job_options.h"
#include "core/source.h"
#include "replication/approvals.h"
#include "replication/replica.h"

namespace millrace {

// Carries a change of a source table over to its copy: in place where the rows allow, and otherwise
// by copying the table again beside the old one. Each step joins the replica's next commit.
//
// A change that awaits approval throws kSchemaChanged, having done nothing.
class TableChanges {
 public:
  TableChanges(const JobOptions& options, std::vector<std::string> approved, Source& source,
               LogReader& reader, Replica& replica)
      : options_(options),
        approvals_(options, std::move(approved), replica),
        source_(source),
        reader_(reader),
        replica_(replica) {}

  // With `early`, the log has not reached the change yet, and may still bring rows from before it.
  void apply(const FollowedTable& stored, const SchemaChange& change, bool early);
  // Counts a change that leaves the definition as it is, once it is approved.
  void approve(TableId id, std::string_view what);
  const Approvals& approvals() const { return approvals_; }
  // Or a column would answer to a name that the job's properties later mean for another.
  void forget_unlisted_names(TableId id);
  // Erases what the job now leaves out from a target that takes no rows. `unseen` is what has
  // become of the source's table while it was not followed.
  void purge_outdated(FollowedTable table, const SchemaChange& unseen);
  // Copies it again because someone asked, whatever its size.
  void resync(const FollowedTable& stored, const SchemaChange& change);
  // Stops following it, and keeps its rows.
  void set_aside(const FollowedTable& stored, const SchemaChange& unseen, TableState state,
                 std::string note);
  // The same, and takes it off the job's list.
  void remove(const FollowedTable& stored);

 private:
  FollowedTable redefined(const FollowedTable& stored, const SchemaChange& change,
                          Findings& findings) const;
  std::string change_in_place(const FollowedTable& stored, const SchemaChange& change,
                              FollowedTable& table);
  void plan_partition_copies(const FollowedTable& stored, const SchemaChange& change,
                             FollowedTable& table);
  void copy_again(const FollowedTable& stored, FollowedTable table, std::string_view why,
                  bool asked);
  FollowedTable stopped(const FollowedTable& stored, FollowedTable table);

  const JobOptions& options_;
  Approvals approvals_;
  Source& source_;
  LogReader& reader_;
  Replica& replica_;
};

}  // namespace millrace
