#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/job_definition.h"
#include "core/schema.h"
#include "core/time.h"

// Statements as plain data.
namespace millrace::sql {

// A database or a table. The parts that were not written are empty.
struct ObjectName {
  std::string catalog;
  std::string database;
  std::string table;
};

// What follows a SHOW: LIKE 'pattern', WHERE condition, or neither.
struct ShowFilter {
  std::optional<std::string> like;
  std::string where;
};

// Nothing but comments, or transaction control: each statement reads a snapshot of its own.
struct NoOperation {};

struct CreateJob {
  JobDefinition definition;
  bool if_not_exists = false;
};
struct ExplainJob {
  JobDefinition definition;
};
struct AlterJob {
  JobDefinition changes;  // what was not written is empty
};
struct VerifyJob {
  std::string name;
  std::string table;  // as include_tables would name it; empty for all
  bool repair = false;
};
struct ResyncJob {
  std::string name;
  std::string table;
};
struct FinishJob {
  std::string name;
};
struct PauseJob {
  std::string name;
};
struct ResumeJob {
  std::string name;
};
struct DropJob {
  std::string name;
  bool if_exists = false;
  bool force = false;
};
struct WaitForJob {
  std::string name;
  std::optional<Duration> timeout;
};
struct ShowJobs {
  ShowFilter filter;
};
struct ShowJob {
  std::string name;
};
struct ShowCreateJob {
  std::string name;
};

struct CreateCatalog {
  CatalogDefinition definition;
  bool if_not_exists = false;
};
struct AlterCatalog {
  CatalogDefinition changes;
};
struct DropCatalog {
  std::string name;
  bool if_exists = false;
};
struct ShowCatalogs {
  ShowFilter filter;
};
struct ShowCreateCatalog {
  std::string name;
};
struct Refresh {
  ObjectName name;  // its last part says whether of a catalog, a database or a table
};

struct CreateUser {
  std::string name;
  std::string password;
  bool if_not_exists = false;
};
struct AlterUser {
  std::string name;
  std::string password;
};
struct DropUser {
  std::string name;
  bool if_exists = false;
};
// GRANT ADMIN, or REVOKE ADMIN.
struct SetAdmin {
  std::string name;
  bool admin = false;
};
struct ShowUsers {
  ShowFilter filter;
};

struct CreateDatabase {
  ObjectName name;
  bool if_not_exists = false;
};
struct DropDatabase {
  ObjectName name;
  bool if_exists = false;
};
struct IndexPart {
  std::string column;
  bool descending = false;
};
struct CreateIndex {
  std::string name;
  ObjectName table;
  std::vector<IndexPart> parts;
  bool unique = false;
  bool if_not_exists = false;
};
struct DropIndex {
  std::string name;
  ObjectName table;  // may give only the database
  bool if_exists = false;
};
struct ColumnDefinition {
  std::string name;
  ColumnType type;
  bool nullable = true;
  std::string default_value;  // a literal in SQLite's dialect; empty if there is none
};
struct CreateTable {
  ObjectName name;
  std::vector<ColumnDefinition> columns;
  std::vector<std::string> key;
  std::vector<CreateIndex> indexes;
  bool if_not_exists = false;
};
struct DropTable {
  ObjectName name;
  bool if_exists = false;
};
struct Use {
  ObjectName name;
};
struct Switch {
  std::string catalog;
};
struct ShowDatabases {
  std::string catalog;
  ShowFilter filter;
};
struct ShowTables {
  ObjectName database;
  bool full = false;
  ShowFilter filter;
};
struct ShowTableStatus {
  ObjectName database;
  ShowFilter filter;
};
struct ShowColumns {
  ObjectName table;
  bool full = false;
  ShowFilter filter;
};
struct ShowIndexes {
  ObjectName table;
  ShowFilter filter;
};
struct ShowCreateTable {
  ObjectName table;
};

struct Assignment {
  std::string variable;
  std::optional<std::string> expression;  // nothing for DEFAULT
};
struct Set {
  std::vector<Assignment> assignments;
};
struct ShowVariables {
  ShowFilter filter;
};
// What tools ask of any MySQL server when they connect.
struct ShowServer {
  enum class Topic : std::uint8_t { kCharacterSets, kCollations, kEngines, kStatus };
  Topic topic = Topic::kStatus;
  ShowFilter filter;
};
struct ShowWarnings {};
struct ShowProfile {};

struct Kill {
  std::uint32_t connection = 0;
  bool query_only = false;
  std::string owner;  // if not empty, only a connection of this user's may be meant
};

// SELECT, WITH or VALUES. SQLite parses it.
struct Query {
  std::string text;
};

struct Explain {
  Query query;
};

using Statement = std::variant<
    NoOperation, CreateJob, AlterJob, VerifyJob, ResyncJob, FinishJob, PauseJob, ResumeJob, DropJob,
    WaitForJob, ShowJobs, ShowJob, ShowCreateJob, CreateCatalog, AlterCatalog, DropCatalog,
    ShowCatalogs, ShowCreateCatalog, Refresh, CreateDatabase, DropDatabase, CreateTable, DropTable,
    CreateIndex, DropIndex, Use, ShowDatabases, ShowTables, ShowTableStatus, ShowColumns,
    ShowIndexes, ShowCreateTable, Set, ShowVariables, ShowWarnings, ShowProfile, Kill, Query,
    Explain, Switch, ExplainJob, CreateUser, AlterUser, DropUser, SetAdmin, ShowUsers, ShowServer>;

}  // namespace millrace::sql
