#include "connectors/postgres/destination/progress.h"

#include "core/encoding.h"
#include "core/text.h"

namespace millrace::postgres::destination {
namespace {

constexpr int kProgressFormat = 1;

constexpr std::string_view kProgressTablesSql = R"(
    CREATE TABLE IF NOT EXISTS {0} (
      job text PRIMARY KEY, name text NOT NULL, format integer NOT NULL, epoch bigint NOT NULL,
      commits bigint NOT NULL DEFAULT 0, position text, watermark text,
      next_id bigint NOT NULL DEFAULT 1);
    CREATE TABLE IF NOT EXISTS {1} (
      job text, id bigint, target_schema text, target_table text, columns text,
      definition text NOT NULL, PRIMARY KEY (job, id), UNIQUE (target_schema, target_table)))";

std::optional<LogPosition> position_at(const TextRow& row, std::size_t column) {
  if (row.is_null(column)) return std::nullopt;
  return decode_position(row.text(column));
}

}  // namespace

void ensure_schema(Session& session, const std::string& schema) {
  if (session.execute("SELECT FROM pg_namespace WHERE nspname = $1::text::name", {schema}).empty())
    session.query("CREATE SCHEMA " + quote(schema));
}

Progress::Progress(Session& session, Site& site)
    : session_(session),
      site_(site),
      jobs_(sql_name({site.schema(), "_millrace_jobs"})),
      tables_(sql_name({site.schema(), "_millrace_tables"})) {}

// Keeps other jobs from making or dropping the tables meanwhile. Gives whether they are there.
bool Progress::lock_schema() {
  session_.query(
      fmt::format("SELECT pg_advisory_xact_lock(hashtextextended({}, 0))", literal(jobs_)));
  return session_
             .query(fmt::format("SELECT FROM pg_tables WHERE schemaname = {} AND tablename IN "
                                "('_millrace_jobs', '_millrace_tables')",
                                literal(site_.schema())))
             .size() == 2;
}

std::vector<FollowedTable> Progress::all_tables() {
  std::vector<FollowedTable> tables;
  for (const TextRow& row :
       session_.query(fmt::format("SELECT definition FROM {} WHERE job = {} ORDER BY id", tables_,
                                  literal(site_.job.uid))))
    tables.push_back(decode_table(row.text(0)));
  return tables;
}

// The update waits for a commit that is under way, so that what is read after it is final.
StoredProgress Progress::claim() {
  if (!lock_schema()) {
    ensure_schema(session_, site_.schema());
    session_.query(fmt::format(kProgressTablesSql, jobs_, tables_));
  }
  const TextRow row = session_.query_row(fmt::format(
      "INSERT INTO {} AS stored (job, name, format, epoch) VALUES ({}, {}, {}, 1) "
      "ON CONFLICT (job) DO UPDATE SET epoch = stored.epoch + 1 "
      "RETURNING format, epoch, commits, position, watermark, next_id",
      jobs_, literal(site_.job.uid), literal(site_.job.definition.name), kProgressFormat));
  require_known_format(jobs_, row.integer(0), kProgressFormat);
  site_.epoch = row.integer(1);
  site_.commits = row.integer(2);
  return {row.integer(2), position_at(row, 3), position_at(row, 4), row.integer(5), all_tables()};
}

void Progress::check_claim() {
  const Standing known{site_.epoch, site_.commits};
  const TextRows rows = session_.execute(
      fmt::format("SELECT epoch, commits FROM {} WHERE job = $1::text", jobs_), {site_.job.uid});
  if (rows.empty()) throw_restored();
  require_standing(known, {rows[0].integer(0), rows[0].integer(1)});
}

std::int64_t Progress::commit(const Advance& advance) {
  const std::string job = literal(site_.job.uid);
  std::string changes = "commits = commits + 1";
  if (advance.position) {
    changes += fmt::format(", position = {}, next_id = {}", literal(encode(*advance.position)),
                           advance.next_id);
  }
  if (advance.watermark || advance.forgets_watermark) {
    const TextRows stored = session_.query(
        fmt::format("SELECT watermark FROM {} WHERE job = {} FOR UPDATE", jobs_, job));
    std::optional<LogPosition> highest;
    if (!stored.empty() && !advance.forgets_watermark) highest = position_at(stored[0], 0);
    if (advance.watermark) raise_to(highest, *advance.watermark);
    changes += ", watermark = " + (highest ? literal(encode(*highest)) : "NULL");
  }
  // Without the claim, the division fails and the COMMIT behind it is not run.
  try {
    const std::int64_t commits =
        session_
            .query_row(fmt::format(
                "WITH fenced AS (UPDATE {} SET {} WHERE job = {} AND epoch = {} AND commits >= {} "
                "RETURNING commits) SELECT max(commits), 1 / count(*) FROM fenced; COMMIT",
                jobs_, changes, job, site_.epoch.load(), site_.commits.load()))
            .integer(0);
    for (std::int64_t known = site_.commits;
         known < commits && !site_.commits.compare_exchange_weak(known, commits);) {
    }
    return commits;
  } catch (const Refusal&) {
    session_.query("ROLLBACK");
    check_claim();
    throw;
  }
}

std::vector<FollowedTable> Progress::release() {
  if (!lock_schema()) return {};
  const std::string job = literal(site_.job.uid);
  session_.query(fmt::format("DELETE FROM {} WHERE job = {}", jobs_, job));
  std::vector<FollowedTable> tables = all_tables();
  session_.query(fmt::format("DELETE FROM {} WHERE job = {}", tables_, job));
  if (session_.query(fmt::format("SELECT FROM {} LIMIT 1", jobs_)).empty()) {
    // They may be another account's, or have a view on them. Empty, they do no harm.
    session_.attempt([&] { session_.query(fmt::format("DROP TABLE {}, {}", jobs_, tables_)); });
  }
  return tables;
}

void Progress::store_table(const FollowedTable& table) {
  const TableName target = table.has_target ? site_.target_of(table) : TableName();
  session_.execute(
      fmt::format("INSERT INTO {} (job, id, target_schema, target_table, definition) "
                  "VALUES ($1::text, $2::text::bigint, nullif($3::text, ''), nullif($4::text, ''), "
                  "$5::text) ON CONFLICT (job, id) DO UPDATE SET definition = excluded.definition, "
                  "target_schema = excluded.target_schema, target_table = excluded.target_table",
                  tables_),
      {site_.job.uid, std::to_string(table.id), target.schema, target.table, encode(table)});
}

void Progress::forget_table(TableId table) {
  session_.query(fmt::format("DELETE FROM {} WHERE job = {} AND id = {}", tables_,
                             literal(site_.job.uid), table));
}

std::optional<FollowedTable> Progress::find_table(TableId table) {
  const TextRows rows =
      session_.query(fmt::format("SELECT definition FROM {} WHERE job = {} AND id = {}", tables_,
                                 literal(site_.job.uid), table));
  if (rows.empty()) return std::nullopt;
  return decode_table(rows[0].text(0));
}

void Progress::hold(const FollowedTable& table) {
  FollowedTable owned = table;
  owned.has_target = true;
  store_table(owned);
  Properties columns;
  for (std::size_t i = 0; i < table.schema.columns.size(); ++i)
    columns[table.schema.columns[i].name] = site_.default_type(table.schema, i);
  session_.execute(
      fmt::format("UPDATE {} SET columns = $3::text WHERE job = $1::text AND id = $2::text::bigint",
                  tables_),
      {site_.job.uid, std::to_string(table.id), encode(columns)});
}

Properties Progress::held_columns(const FollowedTable& table) {
  const TableName target = site_.target_of(table);
  const TextRows rows = session_.query(fmt::format(
      "SELECT columns FROM {} WHERE job = {} AND id = {} AND target_schema = {} AND target_table = "
      "{}",
      tables_, literal(site_.job.uid), table.id, literal(target.schema), literal(target.table)));
  return rows.empty() ? Properties() : decode_members(rows[0].text(0)).value_or(Properties());
}

std::string Progress::owner_of(const TableName& target) {
  for (const TextRow& schema : session_.execute(
           "SELECT relnamespace::regnamespace FROM pg_class "
           "WHERE relname IN ('_millrace_jobs', '_millrace_tables') AND relkind = 'r' "
           "AND has_schema_privilege(relnamespace, 'USAGE') AND has_table_privilege(oid, 'SELECT') "
           "GROUP BY 1 HAVING count(*) = 2",
           {})) {
    const TextRows owner = session_.execute(
        fmt::format("SELECT name FROM {0}._millrace_tables JOIN {0}._millrace_jobs USING (job) "
                    "WHERE target_schema = $1::text AND target_table = $2::text",
                    schema.text(0)),
        {target.schema, target.table});
    if (!owner.empty()) return owner[0].text(0);
  }
  return "";
}

}  // namespace millrace::postgres::destination
