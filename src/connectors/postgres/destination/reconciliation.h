#pragma once

#include "connectors/postgres/destination/row_writer.h"

namespace millrace::postgres::destination {

// Compares a table with its shadow, which has the right rows in columns of the same types.
class Reconciliation {
 public:
  Reconciliation(Session& session, Parking& parking, const Store& target, const Store& shadow)
      : session_(session), parking_(parking), target_(target), shadow_(shadow) {}

  Verdict compare();
  // Writes the rows that are wrong, and no others.
  void repair(const Verdict& verdict);

 private:
  std::string pairs() const;
  std::string differs() const;

  Session& session_;
  Parking& parking_;
  const Store& target_;
  const Store& shadow_;
};

}  // namespace millrace::postgres::destination
