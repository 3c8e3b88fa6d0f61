#include "connectors/postgres/table_reader.h"

#include "connectors/postgres/binary_rows.h"
#include "connectors/postgres/catalog.h"
#include "connectors/postgres/row_codec.h"
#include "core/text.h"

namespace millrace::postgres {
namespace {

// Tables that inherit are followed each on its own; partitions are not.
std::string relation_of(const TableSchema& schema) {
  return (schema.partitioned ? "" : "ONLY ") + sql_name(schema.name);
}

std::string key_columns(const TableSchema& schema) {
  return join_each(schema.key, ", ", [&](std::size_t i) { return quote(schema.columns[i].name); });
}

std::string all_columns(const TableSchema& schema) {
  return join_each(schema.columns, ", ", [](const Column& column) { return quote(column.name); });
}

// A partition is read through its table, whose rights may be the only ones granted. Its constraint
// lets the planner skip the others.
std::string from_where(Connection& connection, const Scan& scan, const KeyRange& range) {
  std::string sql = fmt::format("FROM {} WHERE true", relation_of(scan.schema));
  if (scan.partition) {
    const std::string oid = literal(scan.partition->id);
    const TextRow constraint = connection.query_row(
        fmt::format("SELECT coalesce(pg_get_partition_constraintdef({}), 'true')", oid));
    sql += fmt::format(" AND tableoid = {} AND {}", oid, constraint.text(0));
  }
  const RowCodec codec(scan.schema);
  const std::string key = key_columns(scan.schema);
  if (range.after) sql += fmt::format(" AND ({}) > {}", key, codec.key_literal(*range.after));
  if (range.through) sql += fmt::format(" AND ({}) <= {}", key, codec.key_literal(*range.through));
  return sql;
}

std::string row_settings_sql() {
  return "SET LOCAL enable_sort = off; " + widen_search_path_sql(/*for_transaction=*/true);
}

// The lock comes before the snapshot: a read that queued behind a rewrite of the table, with its
// snapshot already taken, would find no rows and no error.
void begin_read(Connection& connection, const TableSchema& schema,
                std::string_view isolation = "READ COMMITTED") {
  const TextRows signature = connection.query(
      fmt::format("BEGIN ISOLATION LEVEL {} READ ONLY; LOCK TABLE {} IN ACCESS SHARE MODE; {}",
                  isolation, relation_of(schema), signature_sql(schema)));
  if (!has_signature(signature, schema)) throw_stale_schema(schema);
  connection.query(row_settings_sql());
}

// The lock does not keep a partition from being attached.
void end_read(Connection& connection, const TableSchema& schema) {
  const TextRows signature =
      connection.query("ROLLBACK;" + (schema.partitioned ? signature_sql(schema) : ""));
  if (schema.partitioned && !has_signature(signature, schema)) throw_stale_schema(schema);
}

// Ends the read too.
void copy_in_batches(CopyConnection& connection, const TableSchema& schema, std::string_view where,
                     RowBatch& rows, const std::function<void()>& drain) {
  RowCodec codec(schema);
  connection.start_copy(fmt::format("COPY (SELECT {} FROM {} {}) TO STDOUT", all_columns(schema),
                                    relation_of(schema), where));
  while (const auto line = connection.read_message()) {
    codec.append_copy_line(rows, *line);
    if (rows.memory_bytes() >= kRereadBytesMax) drain();
  }
  end_read(connection, schema);
}

}  // namespace

std::optional<IntegerKeys> integer_keys(Connection& connection, const Scan& scan) {
  const TableSchema& schema = scan.schema;
  if (schema.key.size() != 1 || schema.columns[schema.key[0]].type.kind != TypeKind::kInteger) {
    return std::nullopt;
  }
  const TextRow bounds = connection.query_row(fmt::format(
      "SELECT min({0}), max({0}) {1}", key_columns(schema), from_where(connection, scan, {})));
  if (bounds.is_null(0)) return std::nullopt;
  IntegerKeys keys{bounds.integer(0), bounds.integer(1)};
  // So few keys are cheap to cut by arithmetic however sparse they are.
  constexpr double kSpanNotWorthEstimating = 1000;
  if (static_cast<double>(keys.max) - static_cast<double>(keys.min) < kSpanNotWorthEstimating) {
    return keys;
  }
  const TableSchema partition{.id = scan.partition ? scan.partition->id : ""};
  keys.estimated_rows =
      estimate_sizes(connection, {scan.partition ? &partition : &schema}).at(0).rows;
  return keys;
}

std::optional<Key> nth_key(Connection& connection, const Scan& scan,
                           const std::optional<Key>& after, std::int64_t count) {
  // The row after it is asked for too: if there is none, the last split can take the rest.
  const TextRows rows = connection.query(
      fmt::format("{3}; SELECT {0} {1} ORDER BY {0} OFFSET {2} LIMIT 2", key_columns(scan.schema),
                  from_where(connection, scan, {after}), count - 1, row_settings_sql()));
  if (rows.size() < 2) return std::nullopt;
  RowCodec codec(scan.schema);
  RowBatch value;
  Key key;
  for (const std::size_t column : scan.schema.key) {
    value.clear();
    codec.append_value(value, column, rows.front().text(key.size()));
    key.emplace_back(value.at(0, 0));
  }
  return key;
}

ChunkRead read_chunk(CopyConnection& connection, Watermarks& watermarks, const Scan& scan,
                     const KeyRange& range, const ChunkLimits& limits, RowBatch& rows) {
  begin_read(connection, scan.schema);
  RowCodec codec(scan.schema);
  std::optional<BinaryRows> binary = BinaryRows::of(scan.schema);
  // One row too many tells a chunk that is full from one that had to stop.
  connection.start_copy(
      fmt::format("COPY (SELECT {} {} ORDER BY {} LIMIT {}) TO STDOUT (FORMAT {})",
                  all_columns(scan.schema), from_where(connection, scan, range),
                  key_columns(scan.schema), limits.rows + 1, binary ? "binary" : "text"));
  ChunkRead read;
  for (std::int64_t count = 0; const auto message = connection.read_message(); ++count) {
    const std::string_view row = binary ? BinaryRows::row_in(*message) : *message;
    if (row.empty()) continue;
    if (count == limits.rows) {
      read.stopped_at_limit = true;
    } else if (count > 0 && rows.memory_bytes() >= limits.bytes) {
      read.stopped_at_limit = true;
      connection.cancel_copy();
      break;
    } else if (binary) {
      binary->append(rows, row);
    } else {
      codec.append_copy_line(rows, row);
    }
  }
  end_read(connection, scan.schema);
  read.watermark = watermarks.take(connection);
  return read;
}

LogPosition read_rows(CopyConnection& connection, Watermarks& watermarks, const TableSchema& schema,
                      const std::vector<std::size_t>& columns, const std::vector<Key>& values,
                      RowBatch& rows, const std::function<void()>& drain) {
  TableSchema matched = schema;
  matched.key = columns;
  const RowCodec codec(matched);
  begin_read(connection, schema);
  copy_in_batches(
      connection, schema,
      fmt::format("WHERE ({}) IN (VALUES {})", key_columns(matched),
                  join_each(values, ", ", [&](const Key& key) { return codec.key_literal(key); })),
      rows, drain);
  return watermarks.take(connection);
}

WholeRead read_whole(CopyConnection& connection, Watermarks& watermarks, const TableSchema& schema,
                     RowBatch& rows, const std::function<void()>& drain) {
  begin_read(connection, schema, "REPEATABLE READ");
  std::string snapshot = connection.query_row("SELECT pg_catalog.pg_current_snapshot()").text(0);
  copy_in_batches(connection, schema, "", rows, drain);
  return {watermarks.take(connection), std::move(snapshot)};
}

}  // namespace millrace::postgres
