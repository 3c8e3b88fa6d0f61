#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/destination.h"
#include "core/endpoint.h"
#include "core/error.h"
#include "core/job_definition.h"
#include "core/table_selection.h"

namespace millrace {

enum class StartMode : std::uint8_t { kInitial, kSnapshot, kLatest, kEarliest, kPosition };
enum class OnSchemaChange : std::uint8_t { kEvolve, kIgnore, kPause };

// The four rules that make copying in rounds exact; see docs/architecture.md. No property reaches
// them. The simulation turns each off in turn, to show that it would notice.
struct Rules {
  bool hold_the_log = true;
  bool visible_first = true;
  bool reread_moved_rows = true;
  bool wait_for_the_watermark = true;
};

// A job's properties, checked and typed.
struct JobOptions {
  Endpoint endpoint;
  TableSelection selection;
  StartMode start = StartMode::kInitial;
  std::string start_position;  // JSON, for kPosition
  std::int64_t split_size = 40960;
  std::int64_t parallelism = 1;
  std::optional<std::int64_t> rows_per_second;
  OnSchemaChange on_schema_change = OnSchemaChange::kEvolve;
  ExistingTables existing_tables = ExistingTables::kRefuse;
  std::int64_t max_interval_seconds = 10;
  std::int64_t snapshot_retention_seconds = 3600;
  std::int64_t auto_resync_max_bytes = std::int64_t{10} << 30U;
  std::int64_t keyless_max_bytes = std::int64_t{1} << 30U;
  bool keeps_every_change = false;  // in order, where several to one key could collapse
  Rules rules;

  bool copies_rows() const { return start == StartMode::kInitial || start == StartMode::kSnapshot; }
};

// What parsing needs to know of a kind of source.
struct SourceSyntax {
  std::vector<std::string_view> url_schemes;
  std::vector<std::string_view> own_properties;  // its connector reads these
  std::string_view default_schema;               // empty if the database is the schema
};

JobOptions parse_job_options(const JobDefinition& definition, const SourceSyntax& syntax,
                             Findings& findings);

// The one of the job's three lists that takes this key. Unknown keys count as the source's.
Properties& list_for(std::string_view key, JobDefinition& job);

// All that a worker needs to know of a job.
struct JobSpec {
  std::string uid;  // unique across installations; marks what the job owns on other systems
  JobDefinition definition;
  JobOptions options;
};

}  // namespace millrace
