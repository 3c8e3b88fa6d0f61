#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "scheduler/job.h"

// A job's state in the words and JSON that users see.
namespace millrace {

std::string_view health_of(const Job& job);
std::string runtime_message(const Job& job);
std::string slot_name(const JobSpec& spec);

// Nothing where it is not known.
std::optional<std::int64_t> lag_seconds(const Job& job, UnixMillis now);
std::optional<std::int64_t> lag_bytes(const Job& job);
std::optional<std::int64_t> eta_seconds(const Job& job, const TableRecord& table, Instant now);

std::string failure_json(const Failure& failure);
std::string load_statistic_json(std::int64_t rows, std::int64_t bytes);
std::string position_json(const JobSpec& spec, const LogPosition& position);
std::string split_json(const JobSpec& spec, const TableSummary& table, const Split& split,
                       const std::optional<LogPosition>& watermark);
// Of the split if there is one, else of the position; empty with neither.
std::string offset_json(const Job& job, const std::optional<LastSplit>& split,
                        const std::optional<LogPosition>& position);
std::string current_offset_json(const Job& job);
std::string end_offset_json(const Job& job);

}  // namespace millrace
