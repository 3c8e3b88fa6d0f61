#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/job_options.h"
#include "replication/replica.h"

namespace millrace {

// Whether a person would call it a change of these. Such a one raises the table's revision.
bool changes_columns(const TableSchema& before, const SchemaChange& change);
bool changes_partitions(const TableSchema& before, const SchemaChange& change);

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
  // For a change that is given in words. False if it needs no approval.
  bool seek_for(const FollowedTable& stored, std::string_view what) const;

 private:
  // Empty unless it brings a column that `before` lacks, and that another table leaves out.
  std::string exposure_by(const FollowedTable& table, const TableSchema& before) const;
  void require(const FollowedTable& stored, std::string_view what) const;

  OnSchemaChange behavior_;
  const TableSelection& selection_;
  std::vector<std::string> approved_;
  const Replica& replica_;
};

}  // namespace millrace
