#pragma once

#include <optional>

#include "connectors/postgres/connection.h"
#include "connectors/remote/session.h"

namespace millrace::postgres {

// Anything that a SELECT can read.
struct Relation {
  remote::TableDescription table;
  bool is_plain_table = false;
  bool runs_users_code = false;  // it is a view, or has row-level policies
};

// Nothing if there is none. Takes no lock.
std::optional<Relation> describe_relation(Connection& connection, const TableName& name);

}  // namespace millrace::postgres
