#pragma once

#include <map>
#include <optional>

#include "core/job_options.h"
#include "core/source.h"
#include "replication/replica.h"

namespace millrace {

// Keeps the job's tables in step with the source's catalog.
//
// The catalog shows the present, while the log is applied at some point in the past. So what a
// survey finds takes effect only when the log has reached the time of the survey.
class SchemaFollower {
 public:
  SchemaFollower(const JobOptions& options, Source& source, LogReader& reader, Replica& replica)
      : options_(options), source_(source), reader_(reader), replica_(replica) {}

  // Reads the whole catalog. With `always_wait`, the survey stays pending until the log has caught
  // up with the present even if it found nothing new.
  void survey(bool always_wait);
  bool survey_pending() const { return due_at_.has_value(); }
  // Acts on the survey if it is due. Between transactions only.
  void catch_up(const LogPosition& applied);

  // Brings one table up to date now, because the log or a read has met its new definition.
  // The transaction in hand must be visible.
  void check_table(TableId id);
  void copy_again(TableId id, std::string_view why);

 private:
  // The table as it would be planned now; nothing if it is gone.
  using Sighting = std::optional<FollowedTable>;

  void follow_change(const FollowedTable& stored, const Sighting& now);

  const JobOptions& options_;
  Source& source_;
  LogReader& reader_;
  Replica& replica_;
  std::map<TableName, Sighting> differences_;
  std::optional<LogPosition> due_at_;
};

}  // namespace millrace
