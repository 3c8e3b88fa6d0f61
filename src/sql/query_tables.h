#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/table_locks.h"
#include "sql/catalog_names.h"
#include "sql/profile.h"
#include "sql/syntax/table_references.h"
#include "sql/table_listing.h"

namespace millrace::sql {

// The tables of one query, for as long as it runs.
//
// Making it collects them, loads what the query will need to know of those in outside catalogs, and
// only then locks the embedded ones: a slow catalog must not make a job wait for a lock.
class QueryTables {
 public:
  QueryTables(std::string_view query, const Environment& environment, Patience patience,
              Profile& profile);
  QueryTables(const QueryTables&) = delete;
  QueryTables& operator=(const QueryTables&) = delete;
  ~QueryTables();

  const std::vector<Token>& tokens() const { return tokens_; }
  const std::vector<TableReference>& references() const { return references_; }

  // Null unless the table is in an outside catalog.
  std::shared_ptr<CachedCatalog> catalog_of(const TableReference& reference) const;
  // Such a table, at the version named. It is looked up once a query, whatever the catalog caches.
  const CatalogTable& outside(const TableReference& reference);
  // Those of all the tables. Opens each embedded one's file.
  std::vector<ListedColumn> columns();

 private:
  std::vector<TableName> embedded_tables() const;
  // Gives the profile's words for what it did.
  std::string preload(bool locks_any);

  const Environment& environment_;
  Patience patience_;
  Profile& profile_;
  std::vector<Token> tokens_;
  std::vector<TableReference> references_;
  // By catalog, name and version.
  std::map<std::tuple<std::string, TableName, std::optional<TableVersion>>, CatalogTable> loaded_;
  std::size_t locked_count_ = 0;
  Instant locked_at_;
  std::optional<TableLocks::Reader> locks_;
};

[[noreturn]] void throw_no_versions(const std::string& table);

}  // namespace millrace::sql
