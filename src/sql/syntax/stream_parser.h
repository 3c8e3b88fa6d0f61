#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/job_definition.h"
#include "sql/syntax/token_cursor.h"

// The statements that read from cdc_stream.
namespace millrace::sql {

// INSERT INTO ... SELECT ... FROM cdc_stream(...), after the word INSERT. Sets the job's source,
// target and stream. Refuses each clause that would make a row depend on another.
void parse_stream_insert(TokenCursor& in, JobDefinition& job);

// The text that parses back to the job's stream, from the word INSERT.
std::string stream_insert_sql(const JobDefinition& job, std::string_view arguments);

// An expression of a StreamInsert, with MySQL's functions and casts as a query would have them.
std::string with_sqlite_functions(std::string_view expression);

// A query whose calls of cdc_stream have become table functions with no argument.
struct StreamQuery {
  struct Call {
    std::string name;
    Properties arguments;
  };
  std::string text;
  std::vector<Call> calls;
};

StreamQuery extract_stream_calls(std::string_view query);

// The kind of source that the arguments name, in lower case; empty if they name none.
std::string stream_source_kind(const Properties& arguments);

}  // namespace millrace::sql
