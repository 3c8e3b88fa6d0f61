#include "service/stream/state.h"

#include "connectors/sqlite/catalog.h"
#include "connectors/sqlite/progress_tables.h"
#include "core/json.h"
#include "core/text.h"
#include "service/stream/options.h"
#include "service/stream/target.h"
#include "sql/syntax/stream_parser.h"

namespace millrace::stream {
namespace {

std::string state_name(const JobSpec& job) { return "_millrace_stream_" + job.uid; }

// The target is listed where every job looks for a table's owner, but under an identity of its
// own, so that it is not read back as one of the job's followed tables.
std::string owner_id(const JobSpec& job) { return job.uid + "/target"; }

// All that decides what the target holds. It has no secret.
std::string statement_of(const JobSpec& job) {
  const Properties& arguments = job.definition.source;
  const auto table = arguments.find("table");
  return sql::stream_insert_sql(
      {.stream = job.definition.stream},
      fmt::format("({}, {})", table == arguments.end() ? "" : table->second,
                  includes_delete_sign(arguments)));
}

std::vector<std::string> stored_values(sqlite::Connection& connection, const JobSpec& job,
                                       std::string_view kind) {
  std::vector<std::string> values;
  auto rows = connection.prepare(
      fmt::format("SELECT value FROM {} WHERE kind = ? ORDER BY rowid", state_name(job)));
  for (rows.with(kind); rows.step();) values.push_back(rows.text(0));
  return values;
}

}  // namespace

void store_state(sqlite::Connection& connection, const JobSpec& job,
                 const std::vector<std::string>& inputs) {
  connection.execute(
      fmt::format("DROP TABLE IF EXISTS {0}; CREATE TABLE {0} (kind, value)", state_name(job)));
  auto add = connection.prepare(fmt::format("INSERT INTO {} VALUES (?, ?)", state_name(job)));
  add.with(std::string_view("statement"), statement_of(job)).run();
  for (const std::string& input : inputs) add.with(std::string_view("input"), input).run();
  connection.prepare("REPLACE INTO _millrace_jobs (job, name, epoch) VALUES (?, ?, 0)")
      .with(owner_id(job), job.definition.name)
      .run();
  connection
      .prepare("REPLACE INTO _millrace_tables (job, id, target, definition) VALUES (?, 0, ?, '')")
      .with(owner_id(job), job.definition.stream.value().table)
      .run();
}

void store_exact_columns(sqlite::Connection& connection, const JobSpec& job,
                         const std::vector<std::string>& names) {
  auto add = connection.prepare(fmt::format("INSERT INTO {} VALUES ('exact', ?)", state_name(job)));
  for (const std::string& name : names) add.with(name).run();
}

void store_lineage(sqlite::Connection& connection, const JobSpec& job,
                   const FollowedTable& mirror) {
  connection.execute(
      fmt::format("DELETE FROM {} WHERE kind IN ('renamed', 'arrivals')", state_name(job)));
  connection
      .prepare(
          fmt::format("INSERT INTO {} VALUES ('renamed', ?), ('arrivals', ?)", state_name(job)))
      .with(dump_json(mirror.known_as), dump_json(mirror.arrivals))
      .run();
}

void drop_state(sqlite::Connection& connection, const JobSpec& job) {
  for (const std::string& table : {mirror_name(job.uid), keys_name(job.uid), state_name(job)}) {
    connection.execute("DROP TABLE IF EXISTS " + table);
  }
  embedded::forget_job(connection, owner_id(job));
}

bool has_state(sqlite::Connection& connection, const JobSpec& job) {
  return embedded::has_table(connection, state_name(job));
}

std::vector<std::string> stored_inputs(sqlite::Connection& connection, const JobSpec& job) {
  return stored_values(connection, job, "input");
}

std::vector<std::string> stored_exact_columns(sqlite::Connection& connection, const JobSpec& job) {
  return stored_values(connection, job, "exact");
}

Lineage stored_lineage(sqlite::Connection& connection, const JobSpec& job,
                       const FollowedTable& mirror) {
  FollowedTable stored{.known_as = mirror.known_as};
  for (const std::string& record : stored_values(connection, job, "renamed"))
    stored.known_as = parse_stored<decltype(stored.known_as)>(record);
  for (const std::string& record : stored_values(connection, job, "arrivals"))
    stored.arrivals = parse_stored<decltype(stored.arrivals)>(record);
  auto columns = connection.prepare("SELECT name FROM pragma_table_info(?)");
  for (columns.with(mirror.target); columns.step();)
    stored.schema.columns.push_back({columns.text(0)});
  return lineage_of(stored);
}

bool is_stored_statement(sqlite::Connection& connection, const JobSpec& job) {
  return connection
      .prepare(
          fmt::format("SELECT 1 FROM {} WHERE kind = 'statement' AND value = ?", state_name(job)))
      .with(statement_of(job))
      .step();
}

}  // namespace millrace::stream
