#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/job_options.h"
#include "replication/replica.h"

namespace millrace {

// Whether a person would call it a change of the columns.
bool changes_columns(const TableSchema& before, const SchemaChange& change);
// Whether it raises the table's revision, which spends the approvals given so far. Every change
// does that could need one, whatever the job's properties are by now.
bool is_revision(const TableSchema& before, const SchemaChange& change);

// Where the job's properties want a person to see a change first, these throw kSchemaChanged.
// RESUME JOB then adds that message to `approved`.
class Approvals {
 public:
  Approvals(const JobOptions& options, std::vector<std::string> approved, const Replica& replica)
      : behavior_(options.on_schema_change),
        selection_(options.selection),
        approved_(std::move(approved)),
        replica_(replica) {}

  // `table` is what `stored` would become.
  void seek(const FollowedTable& stored, const SchemaChange& change,
            const FollowedTable& table) const;
  // Only for the return of a column that is left out: whoever asks for a new copy accepts all else.
  // False if it needs no approval.
  bool seek_for_left_out(const FollowedTable& stored, const SchemaChange& change,
                         const FollowedTable& table) const;
  // For tables that are about to be adopted. Those with an id were known before.
  void seek_for_new(const std::vector<FollowedTable>& newcomers) const;
  // For a change that is given in words. True if it has an approval, needed or not, to be spent.
  bool seek_for(const FollowedTable& stored, std::string_view what) const;

 private:
  // Empty unless a column that `stored` leaves out may be in `table` under another name.
  std::string doubt_about_names(const FollowedTable& stored, const SchemaChange& change,
                                const FollowedTable& table) const;
  // Empty unless it brings a column that `before` lacks, and that another table leaves out.
  std::string exposure_by(const FollowedTable& table, const TableSchema& before) const;
  bool is_approved(const FollowedTable& stored, std::string_view what) const;
  void require(const FollowedTable& stored, std::string_view what) const;

  OnSchemaChange behavior_;
  const TableSelection& selection_;
  std::vector<std::string> approved_;
  const Replica& replica_;
};

}  // namespace millrace
