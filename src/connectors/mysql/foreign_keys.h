#pragma once

#include <string_view>
#include <vector>

#include "connectors/mysql/binlog/tokens.h"
#include "connectors/mysql/table_details.h"
#include "core/schema_change.h"

namespace millrace::mysql_source {

// Takes what follows the words FOREIGN KEY.
ForeignKey take_foreign_key(Tokens& in, std::string name, const TableName& child, bool folds_names);
// Those that act, of the answer to SHOW CREATE TABLE.
std::vector<ForeignKey> foreign_keys_in(std::string_view create_table, const TableName& child,
                                        bool folds_names);

void rename_table(Ancestry& ancestry, const TableName& from, const TableName& to);
// Brings in the new names and order of a table's columns.
void rename_columns(Ancestry& ancestry, const TableName& table, const SchemaChange& change);
// Adds what `more` has and `ancestry` lacks.
void merge(Ancestry& ancestry, const Ancestry& more);
// Removes what no longer leads to `table`.
void prune(Ancestry& ancestry, const TableName& table);

}  // namespace millrace::mysql_source
