#pragma once

#include "connectors/postgres/destination/site.h"

namespace millrace::postgres::destination {

// Destination::advance_counters, for one table.
void advance_sequences(Session& session, const Site& site, const TargetCounters& table);

}  // namespace millrace::postgres::destination
