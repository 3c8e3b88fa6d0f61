#include "connectors/sqlite/progress_tables.h"

#include <array>

#include "connectors/sqlite/catalog.h"

namespace millrace::embedded {

void make_progress_tables(sqlite::Connection& connection) {
  connection.execute(R"(
      CREATE TABLE IF NOT EXISTS _millrace_jobs (
        job TEXT PRIMARY KEY, name TEXT NOT NULL, epoch INTEGER NOT NULL,
        commits INTEGER NOT NULL DEFAULT 0, next_id INTEGER NOT NULL DEFAULT 1,
        position TEXT, watermark TEXT);
      CREATE TABLE IF NOT EXISTS _millrace_tables (
        job TEXT, id INTEGER, target TEXT COLLATE NOCASE UNIQUE, definition TEXT NOT NULL,
        PRIMARY KEY (job, id));
      CREATE TABLE IF NOT EXISTS _millrace_text_decimals (
        job TEXT, table_id INTEGER, name TEXT, PRIMARY KEY (job, table_id, name)))");
}

void forget_job(sqlite::Connection& connection, const std::string& job) {
  const std::array<std::string, 3> tables = {"_millrace_jobs", "_millrace_tables",
                                             "_millrace_text_decimals"};
  if (!has_table(connection, tables.front())) return;
  for (const std::string& table : tables)
    connection.prepare("DELETE FROM " + table + " WHERE job = ?").with(job).run();
  if (holds_rows(connection, tables.front())) return;
  for (const std::string& table : tables) drop_table(connection, table);
}

std::string owner_of(sqlite::Connection& connection, const std::string& target) {
  if (!has_table(connection, "_millrace_tables")) return "";
  auto owner = connection.prepare(
      "SELECT name FROM _millrace_tables JOIN _millrace_jobs USING (job) WHERE target = ?");
  return owner.with(target).step() ? owner.text(0) : "";
}

}  // namespace millrace::embedded
