#pragma once

#include <string>

#include "core/job_definition.h"

namespace millrace::sql {

// The CREATE JOB statement that parses back to `definition`, but for its definer.
// It masks nothing: pass it through without_secrets before showing it.
std::string to_sql(const JobDefinition& definition);
// Likewise, CREATE CATALOG.
std::string to_sql(const CatalogDefinition& definition);

}  // namespace millrace::sql
