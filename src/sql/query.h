#pragma once

#include <span>
#include <stop_token>
#include <string_view>
#include <vector>

#include "sql/environment.h"
#include "sql/profile.h"
#include "sql/result.h"

namespace millrace::sql {

// Runs a SELECT in SQLite's dialect, and streams its rows. It reads one snapshot of each database,
// and holds nothing once it returns. Throws kTimeout after `query_timeout`, and kCanceled on stop.
// `profile` is filled in also then.
void run_query(std::string_view text, std::span<const Value> parameters,
               const Environment& environment, ResultSink& sink, const std::stop_token& stop,
               Profile* profile = nullptr);

// Its plan, as lines. It reads no row.
std::vector<std::string> explain_query(std::string_view text, const Environment& environment,
                                       const std::stop_token& stop);

// The columns that it would have. Without rows to look at, an expression counts as text.
std::vector<ResultColumn> describe_query(std::string_view text, const Environment& environment,
                                         const std::stop_token& stop);

}  // namespace millrace::sql
