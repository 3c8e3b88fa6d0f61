#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/job_definition.h"
#include "core/table_provider.h"
#include "service/engine/data_folder.h"
#include "sql/environment.h"
#include "sql/statement.h"

// The tables that SHOW statements return, before any LIKE or WHERE.
namespace millrace::show {

using Table = std::shared_ptr<const TableProvider>;

Table databases(const sql::Environment& environment);
Table tables(const sql::Environment& environment, const sql::ShowTables& statement);
Table columns(const sql::Environment& environment, const sql::ShowColumns& statement);
Table create_table(const sql::Environment& environment, const sql::ObjectName& name);
Table create_job(const JobDefinition& definition);
Table catalogs(const CatalogRegistry& registry);
Table create_catalog(const CatalogDefinition& definition);
Table verdicts(const std::vector<VerifiedTable>& tables, bool repaired);
Table leftovers(const std::vector<Leftover>& leftovers);
Table variables(const sql::Variables& variables);
Table warnings(const std::vector<std::string>& warnings);
// One column, with a row for each line.
Table lines(const std::string& heading, const std::vector<std::string>& lines);

}  // namespace millrace::show
