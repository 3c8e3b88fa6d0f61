#pragma once

#include "connectors/postgres/destination/store.h"

namespace millrace::postgres::destination {

// If the server refused a write for its values, ends the transaction and throws kValueNotStorable,
// with the row and the column where they can be found.
void blame_values(Session& session, const Store& store, const RowSelection& rows,
                  const ColumnList& columns, const Refusal& refusal);

// The same, for values that are not at hand.
void blame_values(const TableName& table, const Refusal& refusal);

}  // namespace millrace::postgres::destination
