#pragma once

#include <string>

#include "core/job_options.h"

// The arguments of cdc_stream.
namespace millrace::stream {

// The hidden copy of the source's table, from which the target is derived.
std::string mirror_name(const std::string& uid);

bool includes_delete_sign(const Properties& arguments);

// The ordinary job that keeps the mirror. Reports the arguments that are wrong.
JobDefinition mirror_job(const std::string& uid, JobDefinition definition, Findings& findings);

}  // namespace millrace::stream
