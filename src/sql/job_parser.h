#pragma once

#include "sql/statement.h"
#include "sql/token_cursor.h"

// The job statements. Each function starts after the word JOB.
namespace millrace::sql {

CreateJob parse_create_job(TokenCursor& in);
DropJob parse_drop_job(TokenCursor& in);
WaitForJob parse_wait_for_job(TokenCursor& in);
// `name` or `WHERE jobname = 'name'`.
std::string parse_job_selector(TokenCursor& in);

}  // namespace millrace::sql
