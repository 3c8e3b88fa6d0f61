#pragma once

#include <string>
#include <vector>

#include "core/job_options.h"
#include "platform/sqlite.h"
#include "service/stream/lineage.h"

// What a cdc_stream job keeps in its database, besides the mirror and the target.
namespace millrace::stream {

// Marks the target as the job's, and records the statement and the columns that it reads.
void store_state(sqlite::Connection& connection, const JobSpec& job,
                 const std::vector<std::string>& inputs);
// Gives up the target, and drops the job's hidden tables.
void drop_state(sqlite::Connection& connection, const JobSpec& job);

bool has_state(sqlite::Connection& connection, const JobSpec& job);
// These two need the state.
std::vector<std::string> stored_inputs(sqlite::Connection& connection, const JobSpec& job);
bool is_stored_statement(sqlite::Connection& connection, const JobSpec& job);

// The target's columns that held their source's values unaltered when the job began.
void store_exact_columns(sqlite::Connection& connection, const JobSpec& job,
                         const std::vector<std::string>& names);
std::vector<std::string> stored_exact_columns(sqlite::Connection& connection, const JobSpec& job);

// Of the mirror's columns as they are stored. During a new copy those miss the source's changes.
void store_lineage(sqlite::Connection& connection, const JobSpec& job, const FollowedTable& mirror);
// If none was stored, the renames are taken to be those of `mirror`.
Lineage stored_lineage(sqlite::Connection& connection, const JobSpec& job,
                       const FollowedTable& mirror);

}  // namespace millrace::stream
