#pragma once

#include "platform/sqlite.h"
#include "sql/environment.h"
#include "sql/translation.h"
#include "sql/virtual_table.h"

namespace millrace::sql {

// A connection for one query. It holds the databases and tables that the query names, and can do
// nothing but read them. Since none is reused, none can hold a dropped file or an old snapshot.
sqlite::Connection open_sandbox(const Translation& query, const Environment& environment,
                                VirtualTables& tables);

// While it lives, a sandbox also runs pragmas. Of a user's text, only an expression of the accepted
// query may be prepared meanwhile, as the term of an index.
class OwnStatements {
 public:
  explicit OwnStatements(sqlite::Connection& sandbox);
  OwnStatements(const OwnStatements&) = delete;
  OwnStatements& operator=(const OwnStatements&) = delete;
  ~OwnStatements();

 private:
  sqlite::Connection& sandbox_;
};

}  // namespace millrace::sql
