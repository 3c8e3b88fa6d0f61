#pragma once

#include "connectors/postgres/destination/parking.h"

namespace millrace::postgres::destination {

// Makes an empty one, with the types that the target's columns are to have.
void make_shadow(Session& session, Site& site, const FollowedTable& table);

// A plain target is replaced by its shadow, which takes no time. One that users have built on, with
// indexes, views, grants or the like, stays: it is given the shadow's columns, and then its rows.
void replace_with_shadow(Session& session, Site& site, Parking& parking,
                         const FollowedTable& table);

}  // namespace millrace::postgres::destination
