#pragma once

#include <set>
#include <string>
#include <vector>

#include "connectors/postgres/destination/progress.h"
#include "connectors/postgres/destination/store.h"

namespace millrace::postgres::destination {

// A unique index that a user has put on a table can refuse rows that are right: changes are
// written in batches and out of order, and chunks come from different moments.
//
// From the first refusal, the rows that are written wait in a table of their own, and the two
// tables together are the copy. Each commit of the log tries to move them back. A LIVE table's
// must fit, so readers never miss one of those.
class Parking {
 public:
  Parking(Session& session, Site& site);

  // The SQL names of the tables that hold the store's rows. A second is that of the parked ones.
  std::vector<std::string> places(const Store& store) const;
  // All its rows, with their tableoid and ctid, for a FROM clause.
  std::string all_rows(const Store& store) const;

  void open(const Store& store);
  // Throws kDestinationConflict if a user has altered the table, and not its parked rows.
  void check_columns(const FollowedTable& table);
  // Moves the rows back, if they fit. Otherwise gives why not.
  std::optional<Refusal> settle(const FollowedTable& table);
  // Throws kValueNotStorable if those of a LIVE table do not.
  void settle_all(Progress& progress);
  // Moves back the rows that fit, and drops the others.
  void give_up(const FollowedTable& table);
  void discard(TableId table);

  // After the transaction's commit.
  void publish();

 private:
  Session& session_;
  Site& site_;
  std::set<TableId> at_start_;
  std::set<TableId> tables_;
};

// Parking::give_up, if there are parked rows.
void give_up_parked(Session& session, const TableName& target, const TableName& parked);

// The columns that a parked row keeps, with commas between.
std::string parked_columns(const Layout& layout);

}  // namespace millrace::postgres::destination
