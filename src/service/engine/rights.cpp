#include "service/engine/rights.h"

#include <type_traits>

#include "core/error.h"
#include "core/overloaded.h"
#include "sql/syntax/stream_parser.h"

namespace millrace {
namespace {

template <typename Kind, typename... Kinds>
constexpr bool kIsAmong = (std::is_same_v<Kind, Kinds> || ...);

// A kind of statement that is not listed is for admins. Kill checks whose connection it is.
template <typename Kind>
constexpr bool kIsForAnyone =
    kIsAmong<Kind, sql::NoOperation, sql::Use, sql::Switch, sql::Set, sql::Kill, sql::WaitForJob,
             sql::ShowJobs, sql::ShowJob, sql::ShowCreateJob, sql::ShowCatalogs,
             sql::ShowCreateCatalog, sql::ShowDatabases, sql::ShowTables, sql::ShowTableStatus,
             sql::ShowColumns, sql::ShowIndexes, sql::ShowCreateTable, sql::ShowVariables,
             sql::ShowWarnings, sql::ShowProfile, sql::ShowServer>;

// cdc_stream makes the service connect to any address, and open certificate files.
bool stays_at_home(const sql::Query& query) {
  return sql::extract_stream_calls(query.text).calls.empty();
}

}  // namespace

void check_right(const User& user, const sql::Statement& statement) {
  const Overloaded is_allowed{
      [](const sql::Query& query) { return stays_at_home(query); },
      [](const sql::Explain& explain) { return stays_at_home(explain.query); },
      [&](const sql::AlterUser& alter) { return alter.name == user.name; },
      []<typename Kind>(const Kind& /*other*/) { return kIsForAnyone<Kind>; }};
  if (user.admin || std::visit(is_allowed, statement)) return;
  throw Error(Reason::kForbidden,
              "access denied: {0} may only read, and this needs an admin. One can run GRANT ADMIN "
              "TO {0}.",
              user.name);
}

}  // namespace millrace
