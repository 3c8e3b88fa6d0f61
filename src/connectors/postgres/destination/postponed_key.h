#pragma once

#include <cstdint>
#include <string>

#include "connectors/postgres/destination/site.h"

// An index is built far sooner than it is filled row by row, so a new table may start without its
// primary key. An empty index on the key's columns stands in for it. Until the real one is built,
// only the run that made the table may write to it, and only chunks.
namespace millrace::postgres::destination {

// Whether it pays, for a table that is about to be made.
bool should_postpone_key(Session& session, const Site& site, const FollowedTable& table);
// Makes the stand-in. `columns` is a list in SQL.
void postpone_key(Session& session, const Site& site, const FollowedTable& table,
                  const std::string& columns);
bool has_postponed_key(const Site& site, const Layout& layout);
bool takes_rows_without_key(const Site& site, const FollowedTable& table, const Layout& layout);

// Readers do not hinder the index's build, but must leave before it can become the primary key.
enum class Readers : std::uint8_t {
  kWaitFor,
  kGiveWayTo,  // after a moment, leaving that step to the next call
};

// Of the rows with one key, the last written stays. Does nothing if no key was postponed.
void add_postponed_key(Session& session, Site& site, const FollowedTable& table,
                       Readers readers = Readers::kWaitFor);
// The same before a write, also a chunk's. It gives way to readers once, and then asks them no
// more.
void prepare_key_for_writing(Session& session, Site& site, const FollowedTable& table,
                             const Layout& layout);

}  // namespace millrace::postgres::destination
