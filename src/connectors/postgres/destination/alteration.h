#pragma once

#include <string>
#include <vector>

#include "connectors/postgres/destination/site.h"

namespace millrace::postgres::destination {

// The type that a column is to have from now on. One that a user chose stays while it serves.
// `former_default` is what the job would have given the column before.
std::string next_type(const StoredColumn& stored, std::string_view former_default,
                      const Column& column, const std::string& default_type);

// DestinationTransaction::alter_table, for the table or the shadow with this name.
bool alter_columns(Session& session, Site& site, const TableName& name, const FollowedTable& before,
                   const FollowedTable& after, const std::vector<ColumnOrigin>& origins);

// Drops those of these columns of the target that the job has followed.
KeptColumns drop_held_columns(Session& session, Site& site, const FollowedTable& table,
                              const std::vector<std::string>& names);

// For a refusal that no new copy would get round.
[[noreturn]] void throw_unalterable(const TableName& table, const Refusal& refusal);

}  // namespace millrace::postgres::destination
