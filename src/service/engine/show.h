#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/job_definition.h"
#include "core/table_provider.h"
#include "core/user.h"
#include "service/engine/data_folder.h"
#include "sql/environment.h"
#include "sql/profile.h"
#include "sql/syntax/statement.h"
#include "sql/table_listing.h"

// The tables that SHOW statements return, before any LIKE or WHERE.
namespace millrace::show {

using Table = std::shared_ptr<const TableProvider>;

Table tables(const sql::ListedDatabase& database, bool full);
Table table_status(const sql::ListedDatabase& database);
Table columns(const sql::ListedTable& table, bool full);
Table indexes(const sql::ListedTable& table);
Table create_table(const sql::ListedTable& table);
Table create_job(const JobDefinition& definition);
Table job_preview(const JobPreview& preview);
Table users(const std::vector<User>& users);
Table catalogs(const CatalogRegistry& registry);
Table create_catalog(const CatalogDefinition& definition);
Table verdicts(const std::vector<VerifiedTable>& tables, bool repaired);
Table leftovers(const std::vector<Leftover>& leftovers);
Table variables(const sql::Variables& variables);
Table profile(const std::optional<sql::Profile>& profile);
Table server(sql::ShowServer::Topic topic);
Table warnings(const std::vector<std::string>& warnings);
// One column, with a row for each line.
Table lines(const std::string& heading, const std::vector<std::string>& lines);

}  // namespace millrace::show
