#include "connectors/postgres/catalog.h"

#include <map>
#include <utility>

#include "connectors/postgres/column_places.h"
#include "connectors/postgres/columns.h"
#include "connectors/postgres/partition_bounds.h"
#include "connectors/postgres/table_facts.h"
#include "core/text.h"

// Only plain catalog tables are read here. Helpers such as pg_partition_tree and
// pg_publication_tables lock the tables that they describe.
namespace millrace::postgres {
namespace {

using FactsById = std::map<std::string, TableFacts>;

// Of the pg_class row c. Any change to a column makes a new version of its pg_attribute row.
constexpr std::string_view kSignature = R"(
    left(encode(sha256(convert_to(concat_ws('|', c.relnamespace::regnamespace, c.relname,
      c.relreplident,
      (SELECT string_agg(a.xmin::text, ',' ORDER BY a.attnum) FROM pg_attribute a
       WHERE a.attrelid = c.oid AND a.attnum > 0),
      (WITH RECURSIVE used AS (
         SELECT atttypid AS type FROM pg_attribute WHERE attrelid = c.oid AND atttypid >= 10000
         UNION SELECT coalesce(f.atttypid, nullif(t.typbasetype, 0), t.typelem)
         FROM used JOIN pg_type t ON t.oid = used.type
         LEFT JOIN pg_attribute f ON f.attrelid = t.typrelid AND f.attnum > 0)
       SELECT string_agg(e.xmin::text, ',' ORDER BY e.oid)
       FROM used JOIN pg_enum e ON e.enumtypid = used.type),
      (SELECT string_agg(i.indkey::text, ',' ORDER BY i.indisprimary) FROM pg_index i
       WHERE i.indrelid = c.oid AND (i.indisprimary OR i.indisreplident)),
      CASE WHEN c.relkind = 'p' THEN (
        WITH RECURSIVE tree AS (
          SELECT inhrelid, xmin::text AS version FROM pg_inherits WHERE inhparent = c.oid
          UNION ALL SELECT i.inhrelid, i.xmin::text FROM pg_inherits i JOIN tree ON i.inhparent = tree.inhrelid)
        SELECT string_agg(inhrelid || '/' || version, ',' ORDER BY inhrelid) FROM tree) END),
      'UTF8')), 'hex'), 24))";

// Whether the pg_publication_rel row r has a row filter or a column list, which 14 lacks.
constexpr std::string_view kPublishesInPart =
    "coalesce(to_jsonb(r) ->> 'prqual', to_jsonb(r) ->> 'prattrs') IS NOT NULL";

// Of the pg_class row c, for TableSchema::details: see Traces in schema_diff.cpp. The placeholder
// says whether only its schema puts it in the publication.
constexpr std::string_view kTraces = R"(
    concat_ws(' ', c.relnatts,
      coalesce((SELECT coalesce(k.oid, x.oid) || ' ' || x.relfilenode
                FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid
                LEFT JOIN pg_constraint k
                  ON k.conrelid = c.oid AND k.conindid = x.oid AND k.contype IN ('p', 'u')
                WHERE i.indrelid = c.oid AND i.indisvalid
                  AND CASE c.relreplident WHEN 'i' THEN i.indisreplident ELSE i.indisprimary END
                LIMIT 1), '0 0'),
      CASE WHEN {} THEN (SELECT min(d.xmin::text) FROM pg_depend d
                         WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid
                           AND d.refclassid = 'pg_namespace'::regclass) END))";

constexpr const char* kNamesSql = R"(
    SELECT c.oid, n.nspname, c.relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition
      AND n.nspname NOT LIKE 'pg\_%' AND n.nspname <> 'information_schema')";

struct Publication {
  std::string oid = "0";
  bool all_tables = false;
  bool via_root = false;
  bool has_generated_columns = false;
  bool all_changes = true;
  std::string version;
};

// Members that older versions lack are read through to_jsonb.
Publication read_publication(Connection& connection, int version, const LogSettings& log) {
  const TextRows rows = connection.query(
      fmt::format("SELECT oid, puballtables, pubviaroot, to_jsonb(p) ->> 'pubgencols' = 's', "
                  "pubinsert AND pubupdate AND pubdelete AND pubtruncate, xmin "
                  "FROM pg_publication p WHERE pubname = {}",
                  literal(log.publication)));
  if (rows.empty()) return {.has_generated_columns = log.owns_publication && version >= 180000};
  return {rows[0].text(0),
          rows[0].flag(1),
          rows[0].flag(2),
          rows[0].flag(3),
          rows[0].flag(4) || log.owns_publication,
          rows[0].text(5)};
}

void read_tables(Connection& connection, const std::string& oids, const Publication& publication,
                 int version, FactsById& tables) {
  const std::string schema_entry = version < 150000
                                       ? "NULL::oid"
                                       : fmt::format(
                                             "(SELECT oid FROM pg_publication_namespace WHERE "
                                             "pnpubid = {} AND pnnspid = c.relnamespace)",
                                             publication.oid);
  const std::string by_schema = schema_entry + " IS NOT NULL";
  const std::string traces = fmt::format(kTraces, "r.oid IS NULL AND " + by_schema);
  for (const TextRow& row : connection.query(fmt::format(
           R"(
           SELECT c.oid, c.relfilenode, {}, pg_get_userbyid(c.relowner),
                  has_table_privilege(c.oid, 'SELECT') AND has_schema_privilege(c.relnamespace, 'USAGE'),
                  pg_has_role(c.relowner, 'USAGE'), row_security_active(c.oid),
                  r.oid IS NOT NULL OR {},
                  {},
                  concat(r.oid, '/', {}), {}, r.oid IS NULL, c.reltoastrelid
           FROM pg_class c LEFT JOIN pg_publication_rel r ON r.prrelid = c.oid AND r.prpubid = {}
           WHERE c.oid = ANY ({}))",
           kSignature, by_schema, kPublishesInPart, schema_entry, traces, publication.oid, oids))) {
    TableFacts& table = tables.at(row.text(0));
    table.schema.storage = row.text(1);
    table.schema.signature = row.text(2);
    table.schema.details = row.text(10);
    table.owner = row.text(3);
    table.readable = row.flag(4);
    table.owned = row.flag(5);
    table.filtered_by_policy = row.flag(6);
    table.schema.membership = kNotInLog;
    if (row.flag(7) || publication.all_tables) {
      table.published =
          row.flag(8) || !publication.all_changes ? Published::kInPart : Published::kWhole;
      table.schema.membership =
          fmt::format("{}/{}/{}", publication.oid, publication.version, row.text(9));
      // A table that a publication names cannot be made UNLOGGED.
      if (row.flag(11)) table.schema.storage += '/' + row.text(12);
    }
  }
}

std::vector<std::pair<std::string, std::string>> bounds_in(const std::string& list) {
  std::vector<std::pair<std::string, std::string>> bounds;
  for (const std::string_view level : split_unquoted(list, ',')) {
    if (level.empty()) continue;
    auto& [column, clause] = bounds.emplace_back();
    append_from_hex(column, level.substr(0, level.find(':')));
    append_from_hex(clause, level.substr(level.find(':') + 1));
  }
  return bounds;
}

// Needs the columns. A partitioned table's leaves are its partitions, in the same order.
void work_out_bounds(TableFacts& table) {
  for (std::size_t i = 0; i < table.schema.partitions.size(); ++i) {
    std::vector<Bound> bounds;
    for (const auto& [name, clause] : table.leaves[i].bounds) {
      const auto column = table.schema.find_column(name);
      if (const auto bound = column ? parse_bound(table.schema, *column, clause) : std::nullopt)
        bounds.push_back(*bound);
    }
    if (bounds.size() == table.leaves[i].bounds.size())
      table.schema.partitions[i].bounds = std::move(bounds);
  }
}

// Only tables with storage have the value, so a partitioned one takes it from a partition.
void read_missing_values(Connection& connection, FactsById& tables) {
  std::map<std::string, TableSchema*> owners;
  for (auto& [id, table] : tables) {
    owners[id] = &table.schema;
    for (const Partition& partition : table.schema.partitions) owners[partition.id] = &table.schema;
  }
  for (const TextRow& row : connection.query(fmt::format(
           "SELECT attrelid, attname, array_to_string(attmissingval, '') FROM pg_attribute "
           "WHERE atthasmissing AND NOT attisdropped AND attrelid = ANY ('{{{}}}') ORDER BY "
           "attrelid DESC",
           join_each(owners, ",", [](const auto& owner) { return owner.first; })))) {
    TableSchema& schema = *owners.at(row.text(0));
    if (const auto column = schema.find_column(row.text(1)))
      schema.columns[*column].missing_value = row.text(2);
  }
}

void read_members(Connection& connection, const std::string& oids, const Publication& publication,
                  FactsById& tables) {
  const TextRows rows = connection.query(fmt::format(R"(
      WITH RECURSIVE tree AS (
        SELECT oid AS root, oid AS member, relkind, '' AS version, '' AS bounds FROM pg_class WHERE oid = ANY ({})
        UNION ALL
        SELECT root, c.oid, c.relkind, version || '/' || i.xmin::text,
               bounds || ',' || coalesce((
                 SELECT encode(convert_to(a.attname, 'UTF8'), 'hex')
                 FROM pg_partitioned_table p
                 JOIN pg_attribute a ON a.attrelid = p.partrelid AND a.attnum = p.partattrs[0]
                 JOIN pg_opclass o ON o.oid = p.partclass[0] AND o.opcdefault
                 LEFT JOIN pg_collation l ON l.oid = p.partcollation[0]
                 WHERE p.partrelid = member AND p.partnatts = 1 AND l.collisdeterministic IS NOT false), '')
               || ':' || encode(convert_to(coalesce(pg_get_expr(c.relpartbound, 0), ''), 'UTF8'), 'hex')
        FROM tree JOIN pg_inherits i ON i.inhparent = member JOIN pg_class c ON c.oid = i.inhrelid
        WHERE tree.relkind = 'p')
      SELECT root, member, n.nspname, c.relname, c.relkind, c.relreplident, c.relpersistence = 'p',
             version, c.relfilenode, NOT i.indimmediate,
             (SELECT string_agg(encode(convert_to(a.attname, 'UTF8'), 'hex'), ',' ORDER BY k.place)
              FROM unnest(i.indkey) WITH ORDINALITY k (number, place)
              JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = k.number
              WHERE k.place <= i.indnkeyatts),
             EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary),
             EXISTS (SELECT FROM unnest(i.indkey::int2[], i.indcollation::oid[]) k (number, collating)
                     JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = k.number
                     JOIN pg_collation o ON o.oid = a.attcollation
                     WHERE o.oid <> k.collating AND NOT o.collisdeterministic),
             bounds, c.reltoastrelid,
             EXISTS (SELECT FROM pg_publication_rel r WHERE r.prrelid = c.oid AND r.prpubid = {}
                     AND {}),
             CASE WHEN member <> root THEN (
               SELECT string_agg(r.attnum::text, ' ' ORDER BY a.attnum) FROM pg_attribute a
               JOIN pg_attribute r ON r.attrelid = root AND r.attname = a.attname
               WHERE a.attrelid = member AND a.attnum > 0 AND NOT a.attisdropped) END
      FROM tree JOIN pg_class c ON c.oid = member JOIN pg_namespace n ON n.oid = c.relnamespace
      LEFT JOIN pg_index i ON i.indrelid = c.oid AND i.indisvalid
        AND CASE c.relreplident WHEN 'i' THEN i.indisreplident ELSE i.indisprimary END
      ORDER BY root, member)",
                                                     oids, publication.oid, kPublishesInPart));
  for (const TextRow& row : rows) {
    TableFacts& table = tables.at(row.text(0));
    Member member{{row.text(2), row.text(3)}, row.text(4).at(0), row.text(5).at(0), row.flag(6)};
    member.deferrable = row.flag(9);
    member.has_primary_key = row.flag(11);
    member.keys_may_tie = row.flag(12);
    const std::string key = row.text(10);
    for (const std::string_view column : split_unquoted(key, ',')) {
      if (!column.empty()) append_from_hex(member.key.emplace_back(), column);
    }
    member.bounds = bounds_in(row.text(13));
    const bool is_self = row.text(0) == row.text(1);
    if (is_self) {
      table.self = member;
      table.schema.partitioned = member.kind == 'p';
    }
    if (member.kind == 'p') continue;
    if (!is_self) {
      if (row.flag(15) && !publication.via_root) table.published = Published::kInPart;
      // Published through its root, a partition is emptied with no word in the log.
      const std::string version = row.text(7) + (publication.via_root ? '#' + row.text(8) : "");
      table.schema.partitions.push_back({.id = row.text(1),
                                         .name = member.name,
                                         .version = version,
                                         .storage = row.text(8) + '/' + row.text(14),
                                         .details = spell_column_order(row.text(16))});
    }
    table.leaves.push_back(std::move(member));
  }
}

void read_columns(Connection& connection, const std::string& oids, const Publication& publication,
                  int version, FactsById& tables) {
  for (const auto& [id, described] :
       describe_columns(connection, oids, version, publication.has_generated_columns)) {
    tables.at(id).schema.columns = described->columns;
    tables.at(id).unlogged_columns = described->unlogged;
  }
}

}  // namespace

std::vector<SourceTable> list_tables(Connection& connection, const Server& server,
                                     const LogSettings& log, const TableFilter& wanted) {
  FactsById tables;
  std::map<TableName, std::string> ids;
  connection.query("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
  for (const TextRow& row : connection.query(kNamesSql)) {
    const TableName name{row.text(1), row.text(2)};
    if (!wanted(name)) continue;
    ids[name] = row.text(0);
    tables[row.text(0)].schema = {.name = name, .id = row.text(0)};
  }
  const std::string oids =
      literal('{' + join_each(ids, ",", [](auto& id) { return id.second; }) + '}');
  const int version = server.facts().version;
  const Publication publication = read_publication(connection, version, log);
  read_tables(connection, oids, publication, version, tables);
  read_members(connection, oids, publication, tables);
  read_columns(connection, oids, publication, version, tables);
  read_missing_values(connection, tables);
  connection.query("COMMIT");
  for (auto& [id, table] : tables) work_out_bounds(table);

  std::vector<SourceTable> found;
  found.reserve(ids.size());
  for (const auto& [name, id] : ids)
    found.push_back(judge_table(std::move(tables.at(id)), server, log));
  return found;
}

std::vector<TableSize> estimate_sizes(Connection& connection,
                                      const std::vector<const TableSchema*>& tables) {
  std::vector<std::string> oids;
  for (const TableSchema* table : tables) {
    oids.push_back(table->id);
    for (const Partition& partition : table->partitions) oids.push_back(partition.id);
  }
  // A file's true size needs a lock, so it is asked only of tables that no one has or wants whole.
  // A table that was never analysed is taken to hold a row for each 100 bytes.
  std::map<std::string, TableSize> sizes;
  for (const TextRow& row : connection.query(fmt::format(R"(
           WITH sized AS MATERIALIZED (
             SELECT oid, reltuples, relpages::bigint * current_setting('block_size')::int AS analysed,
                    CASE WHEN oid NOT IN (SELECT relation FROM pg_locks
                                          WHERE mode = 'AccessExclusiveLock' AND relation IS NOT NULL)
                         THEN pg_relation_size(oid) END AS actual,
                    (SELECT t.relpages::bigint * current_setting('block_size')::int FROM pg_class t
                     WHERE t.oid = c.reltoastrelid) AS toasted
             FROM pg_class c WHERE oid = ANY ('{{{}}}') AND relkind = 'r')
           SELECT oid, CASE WHEN reltuples > 0 AND analysed > 0
                            THEN reltuples::float8 * coalesce(actual, analysed) / analysed
                            ELSE coalesce(nullif(pg_stat_get_live_tuples(oid), 0), actual / 100) END::bigint,
                  coalesce(actual, analysed) + coalesce(toasted, 0)
           FROM sized)",
                                                         join(oids, ",")))) {
    sizes[row.text(0)] = {row.integer(1), row.integer(2)};
  }
  std::vector<TableSize> totals;
  for (const TableSchema* table : tables) {
    TableSize& total = totals.emplace_back(sizes[table->id]);
    for (const Partition& partition : table->partitions) {
      total.rows += sizes[partition.id].rows;
      total.bytes += sizes[partition.id].bytes;
    }
  }
  return totals;
}

void prepare_signature(Connection& connection) {
  connection.query(fmt::format(
      "PREPARE signature (oid) AS SELECT {} FROM pg_class c WHERE c.oid = $1", kSignature));
}

std::string signature_sql(const TableSchema& schema) {
  return fmt::format("EXECUTE signature ({})", literal(schema.id));
}

bool has_signature(const TextRows& answer, const TableSchema& schema) {
  return !answer.empty() && answer.front().text(0) == schema.signature;
}

}  // namespace millrace::postgres
