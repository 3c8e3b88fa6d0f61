#pragma once

#include <string>

#include "connectors/iceberg/destination/staging.h"

namespace millrace::iceberg::destination {

// Why the table cannot be what the job last left there, as after a restore, a rollback or a DROP.
// Empty if it can. `table` is null if there is none.
std::string why_lost(const Target& target, const Table* table, const JobSpec& job);
void require_not_lost(const Target& target, const Table* table, const JobSpec& job);

// Looks whether the files that await publication are still there, for `why_lost` to tell. To
// another engine they look like orphans.
void check_staged_files(Turn& turn, Target& target, const Table* table);

// Records that all that was staged is in the table, whose snapshot is `target.intended`.
void mark_published(Turn& turn, Target& target);

// Brings the index up to a table that is not lost: past a publication of our own whose outcome was
// unknown, and past other engines' commits. Changes that are staged follow their keys to new files.
// Gives the number of rows that repeat a key; the next publication deletes them.
std::int64_t reconcile(Turn& turn, Target& target, const LoadedTable& table);

Head head_of(const Table& table);
std::int64_t publications_of(const Table& table);

}  // namespace millrace::iceberg::destination
