#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "replication/table_changes.h"

namespace millrace {

// Keeps the job's tables in step with the source's catalog.
//
// The catalog shows the present, while the log is applied at some point in the past. So what a
// survey finds takes effect only when the log has reached the time of the survey.
class SchemaFollower {
 public:
  SchemaFollower(const JobOptions& options, std::vector<std::string> approved, Source& source,
                 LogReader& reader, Replica& replica)
      : options_(options),
        source_(source),
        reader_(reader),
        replica_(replica),
        changes_(options, std::move(approved), source, reader, replica) {}

  // Drops the tables and columns that the job's properties no longer name, before the log can bring
  // another value of theirs.
  void apply_selection();

  // Reads the whole catalog. With `always_wait`, the survey stays pending until the log has caught
  // up with the present even if it found nothing new.
  void survey(bool always_wait);
  bool survey_pending() const { return due_at_.has_value(); }
  // Acts on the survey if it is due. Between transactions only.
  void catch_up(const LogPosition& applied);
  // Drops what a pending survey has seen of a table, which is out of date.
  void disregard(TableId id);

  // Brings one table up to date now, because the log or a read has met its new definition.
  // The transaction in hand must be visible. With `may_defer`, lost partitions are left to a
  // survey.
  void check_table(TableId id, bool may_defer);
  void alter(TableId id, const SchemaChange& change);
  void approve_truncation(TableId id) { changes_.approve(id, "it was truncated"); }
  void copy_again(TableId id, std::string_view why);
  // Copies these again, whatever their size and state. By table, the number of the request.
  void resync(const std::map<TableId, std::int64_t>& requests);
  void resync_all();

 private:
  // Nothing if the table is gone.
  using Sighting = std::optional<SourceTable>;

  void purge_outdated();
  void resync_tables(const std::map<TableName, FollowedTable>& asked);
  bool defer_lost_partitions(const FollowedTable& stored, const TableSchema& now);
  Sighting look_up(TableId id);
  std::map<TableName, Sighting> look_up(const std::set<TableName>& tables);
  bool looks_the_same(const FollowedTable& stored, const SourceTable& now) const;
  // False if the table was set aside instead. One whose new copy was `asked` for needs no approval.
  bool is_followable(const FollowedTable& stored, const Sighting& now, bool asked);
  // `why` forces a new copy.
  void reconcile(const FollowedTable& stored, const Sighting& now, std::string why, bool early);

  const JobOptions& options_;
  Source& source_;
  LogReader& reader_;
  Replica& replica_;
  TableChanges changes_;
  std::map<TableName, Sighting> differences_;
  std::optional<LogPosition> due_at_;
  bool incomplete_ = false;  // something that the pending survey saw was disregarded
};

}  // namespace millrace
