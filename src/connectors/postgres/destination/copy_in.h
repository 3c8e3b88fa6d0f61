#pragma once

#include "connectors/postgres/destination/store.h"

namespace millrace::postgres::destination {

// Adds the rows with COPY: in binary if every column has a binary form, and else as text.
void copy_rows(Session& session, const Store& store, const RowSelection& rows);

}  // namespace millrace::postgres::destination
