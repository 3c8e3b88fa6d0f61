#pragma once

#include <string>
#include <vector>

#include "connectors/postgres/destination/site.h"

// Whether a job may write to a target, and taking it. Each obstacle comes with its remedy, and is
// empty if there is none.
namespace millrace::postgres::destination {

std::string obstacle_in_schema(Session& session, const std::string& schema);
std::string obstacle_in_names(const Site& site, const FollowedTable& table);
std::string obstacle_to(Session& session, Site& site, const FollowedTable& table,
                        ExistingTables existing);
// What the user should know of a target that was made beforehand.
std::string caution_about(Session& session, const Site& site, const FollowedTable& table);

// DestinationTransaction::create_table.
void adopt_target(Session& session, Site& site, const FollowedTable& table,
                  ExistingTables existing);

}  // namespace millrace::postgres::destination
