#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "core/user.h"
#include "persist/job_record.h"

// The increments of the edit log. Their kName and the names of their members are a stored format.
namespace millrace {

struct JobCreated {
  static constexpr std::string_view kName = "job_created";
  JobRecord job;
};

struct JobDropped {
  static constexpr std::string_view kName = "job_dropped";
};

struct StatusChanged {
  static constexpr std::string_view kName = "status_changed";
  JobStatus status = JobStatus::kPending;
  std::optional<Failure> failure;
  std::int64_t failed_tasks = 0;
  std::int64_t canceled_tasks = 0;
};

struct FinishBegun {
  static constexpr std::string_view kName = "finish_begun";
};

// FINISH JOB's point of no return. It implies FinishBegun.
struct CutOver {
  static constexpr std::string_view kName = "cut_over";
  std::vector<Leftover> leftovers;
};

struct JobAltered {
  static constexpr std::string_view kName = "job_altered";
  JobDefinition definition;
  std::optional<std::string> offset;
};

struct ResyncRequested {
  static constexpr std::string_view kName = "resync_requested";
  std::optional<TableId> table;  // or the whole job
  std::int64_t request = 0;
};

struct LogRestarted {
  static constexpr std::string_view kName = "log_restarted";
};

struct TablesChanged {
  static constexpr std::string_view kName = "tables_changed";
  std::vector<TableId> removed;
  std::vector<TableSummary> tables;
};

struct SplitsCut {
  static constexpr std::string_view kName = "splits_cut";
  CopyId copy;
  std::vector<Split> splits;
  SplitProgress progress;
  bool audit = false;
};

struct ChunkCopied {
  static constexpr std::string_view kName = "chunk_copied";
  CopyId copy;
  Split split;                // as far as it was copied
  std::optional<Split> rest;  // what was left of it
  LogPosition watermark;
  std::int64_t commits = 0;
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
  UnixMillis time = 0;
  bool audit = false;
};

struct LogApplied {
  static constexpr std::string_view kName = "log_applied";
  LogPosition position;
  std::int64_t commits = 0;
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
  UnixMillis last_event_time = 0;
  UnixMillis time = 0;
};

// By CREATE or ALTER.
struct CatalogDefined {
  static constexpr std::string_view kName = "catalog_defined";
  CatalogDefinition catalog;
};

struct CatalogDropped {
  static constexpr std::string_view kName = "catalog_dropped";
  std::string name;
};

// By any statement that creates or changes one.
struct UserDefined {
  static constexpr std::string_view kName = "user_defined";
  User user;
};

struct UserDropped {
  static constexpr std::string_view kName = "user_dropped";
  std::string name;
};

struct Edit {
  JobId job = 0;  // 0 if it concerns none
  std::variant<JobCreated, JobDropped, StatusChanged, FinishBegun, TablesChanged, SplitsCut,
               ChunkCopied, LogApplied, JobAltered, ResyncRequested, LogRestarted, CutOver,
               CatalogDefined, CatalogDropped, UserDefined, UserDropped>
      change;
};

// What all edits so far add up to. An image is one of these.
struct StoredState {
  JobId next_job_id = 1;
  std::map<JobId, JobRecord> jobs;
  std::map<std::string, CatalogDefinition> catalogs;
  std::map<std::string, User> users;  // lacks root until it has had a password
  bool operator==(const StoredState&) const = default;
};

// Ignores what is out of date: splits that are known, and chunks that are not waiting.
void apply_edit(const Edit& edit, StoredState& state);

std::string encode(const Edit& edit);
std::string encode(const StoredState& state);
Edit decode_edit(std::string_view text);
StoredState decode_state(std::string_view text);

std::string encode(const KeyRange& range);
KeyRange decode_range(std::string_view text);

}  // namespace millrace
