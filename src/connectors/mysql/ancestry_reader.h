#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "connectors/mysql/server.h"
#include "connectors/mysql/table_details.h"

namespace millrace::mysql_source {

// Reads foreign keys from the catalog, and each table's only once.
class AncestryReader {
 public:
  AncestryReader(QueryConnection& connection, ServerFacts facts)
      : connection_(connection), facts_(std::move(facts)) {}

  // Empty where the server logs what cascades.
  Ancestry read(const TableName& table);

 private:
  const std::vector<ForeignKey>& keys_of(const TableName& table);
  const std::vector<std::string>& columns_of(const TableName& table);
  bool has_foreign_keys(const TableName& table);

  QueryConnection& connection_;
  ServerFacts facts_;
  std::map<std::string, std::set<TableName>> children_;  // by database
  std::map<TableName, std::vector<ForeignKey>> keys_;
  std::map<TableName, std::vector<std::string>> columns_;
};

}  // namespace millrace::mysql_source
