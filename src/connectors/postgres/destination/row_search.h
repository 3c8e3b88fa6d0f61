#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "connectors/postgres/destination/parking.h"
#include "connectors/postgres/destination/store.h"

// Finding rows by other columns than the key.
namespace millrace::postgres::destination {

// A condition for the rows within all of `bounds`; nothing if the store cannot tell them.
std::optional<std::string> condition_for(const Store& store, const std::vector<Bound>& bounds);

// DestinationTransaction::find_rows. It makes the index that it needs.
void find_matching_rows(Session& session, Site& site, const Parking& parking, const Store& store,
                        RowView pattern, const std::function<void(const RowBatch&)>& take);

}  // namespace millrace::postgres::destination
