#pragma once

#include "sql/syntax/statement.h"
#include "sql/syntax/token_cursor.h"

// The job statements. Each function starts after the word JOB.
namespace millrace::sql {

CreateJob parse_create_job(TokenCursor& in);
AlterJob parse_alter_job(TokenCursor& in);
VerifyJob parse_verify_job(TokenCursor& in);
ResyncJob parse_resync_job(TokenCursor& in);
DropJob parse_drop_job(TokenCursor& in);
WaitForJob parse_wait_for_job(TokenCursor& in);
// `name` or `WHERE jobname = 'name'`.
std::string parse_job_selector(TokenCursor& in);

// These two start after the opening parenthesis.
Properties parse_properties(TokenCursor& in);
std::vector<std::string> parse_column_names(TokenCursor& in);

}  // namespace millrace::sql
