#pragma once

#include <functional>
#include <string>

#include "connectors/postgres/destination/parking.h"
#include "connectors/postgres/destination/store.h"

namespace millrace::postgres::destination {

// Writes to one store, with a statement for each batch. DestinationTransaction has the contracts.
class RowWriter {
 public:
  RowWriter(Session& session, Parking& parking, const Store& store)
      : session_(session), parking_(parking), store_(store), places_(parking.places(store)) {}

  // The same as `upsert`, and faster where few of the rows are there already.
  void load(const RowSelection& rows);
  void upsert(const RowSelection& rows);
  void remove(const RowSelection& rows);
  void patch(const RowSelection& rows);
  void update(RowView before, RowView after);
  bool contains(RowView row);

  // The same for rows that the destination has already.
  void upsert(const Rows& rows);
  void remove(const Rows& keys);

  // The key of one row. Its parameters come after `earlier` others.
  Rows key_of(RowView row, std::size_t earlier = 0) const;

 private:
  using Statement = std::function<std::string(const std::string& place)>;

  void write(const Statement& statement, const Parameters& parameters, const Rows& keys);
  void start_parking();
  void blaming(const RowSelection& rows, const ColumnList& columns,
               const std::function<void()>& work);
  std::string assignments(const ColumnList& columns) const;
  std::string bag_search(const Rows& rows) const;

  Session& session_;
  Parking& parking_;
  const Store& store_;
  std::vector<std::string> places_;
};

}  // namespace millrace::postgres::destination
