#include "connectors/mysql/table_reader.h"

#include "connectors/mysql/catalog.h"
#include "connectors/mysql/positions.h"
#include "connectors/mysql/snapshot.h"

namespace millrace::mysql_source {
namespace {

// Its writers wait for the lock, so the server must soon give up on us if we vanish meanwhile.
constexpr int kLockedSilenceSeconds = 10;

}  // namespace

TableReader::TableReader(Link& link, const Scan& scan)
    : link_(link),
      schema_(scan.schema),
      from_(sql_name(schema_.name) +
            (scan.partition ? " PARTITION (" + sql_name(scan.partition->id) + ") t" : " t")) {
  for (const Column& column : schema_.columns) codecs_.emplace_back(column, link.charsets);
}

std::string TableReader::name_of(std::size_t column) const {
  return "t." + sql_name(schema_.columns[column].name);
}

std::string TableReader::select_all() const {
  std::string sql;
  for (std::size_t i = 0; i < codecs_.size(); ++i) {
    sql += (i == 0 ? "SELECT " : ", ") + codecs_[i].select_expression(name_of(i));
  }
  return sql;
}

std::string TableReader::key_order() const {
  return "ORDER BY " +
         join_each(schema_.key, ", ", [&](std::size_t column) { return name_of(column); });
}

// Spelt out, since the server uses no index for a comparison of rows.
std::string TableReader::compare_key(const Key& key, std::string_view strictly,
                                     std::string_view last) const {
  std::string sql;
  std::string equal_so_far;
  for (std::size_t part = 0; part < key.size(); ++part) {
    const std::size_t column = schema_.key[part];
    const std::string value = codecs_[column].literal(key[part].view());
    sql += fmt::format("{}{}{} {} {}", part == 0 ? "(" : " OR ", equal_so_far, name_of(column),
                       part + 1 == key.size() ? last : strictly, value);
    equal_so_far += fmt::format("{} = {} AND ", name_of(column), value);
  }
  return sql + ')';
}

std::string TableReader::from_where(const KeyRange& range) const {
  std::string sql = fmt::format("FROM {} WHERE TRUE", from_);
  if (range.after) sql += " AND " + compare_key(*range.after, ">", ">");
  if (range.through) sql += " AND " + compare_key(*range.through, "<", "<=");
  return sql;
}

std::optional<IntegerKeys> TableReader::integer_keys() {
  if (schema_.key.size() != 1) return std::nullopt;
  const std::size_t column = schema_.key.front();
  // Not YEAR or BIT, whose numbers are not all valid or do not print as numbers.
  const Column& key = schema_.columns[column];
  if (key.type.kind != TypeKind::kInteger || key.source_type.find("int") == std::string::npos)
    return std::nullopt;
  const auto connection = link_.catalog.take();
  const TextRow bounds = connection->query_row(
      fmt::format("SELECT MIN({0}), MAX({0}) {1}", name_of(column), from_where({})));
  if (bounds.is_null(0)) return std::nullopt;
  // The optimiser's figure is fresh, where information_schema's may be a day old.
  const bool mariadb = link_.server.facts().mariadb;
  const TextRow plan = connection->query_row(
      fmt::format("EXPLAIN {} SELECT 1 {}", mariadb ? "" : "FORMAT=TRADITIONAL", from_where({})));
  return IntegerKeys{bounds.integer(0), bounds.integer(1), plan.integer(mariadb ? 8 : 9)};
}

std::optional<Key> TableReader::nth_key(const std::optional<Key>& after, std::int64_t count) {
  const std::string columns = join_each(schema_.key, ", ", [&](std::size_t column) {
    return codecs_[column].select_expression(name_of(column));
  });
  // The row after it is asked for too: if there is none, the last split can take the rest.
  const TextRows rows = link_.query(fmt::format("SELECT {} {} {} LIMIT 2 OFFSET {}", columns,
                                                from_where({after}), key_order(), count - 1));
  if (rows.size() < 2) return std::nullopt;
  Key key;
  for (const std::size_t column : schema_.key) {
    key.emplace_back(codecs_[column].from_select(rows.front().text(key.size())));
  }
  return key;
}

void TableReader::begin_read(WireConnection& connection) {
  link_.barrier.pass(connection, schema_.name);
  connection.query("START TRANSACTION READ ONLY");
  hold_definition(connection);
}

// The query takes the lock that keeps the definition as it is, and no snapshot yet.
void TableReader::hold_definition(WireConnection& connection) {
  connection.query(fmt::format("SELECT 1 FROM {} t LIMIT 0", sql_name(schema_.name)));
  if (!is_current(connection, link_.server.facts(), schema_)) throw_stale_schema(schema_);
}

void TableReader::append_row(WireConnection::Fields fields, RowBatch& rows) {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    rows.append(fields[i] ? codecs_[i].from_select(*fields[i]) : ValueView());
  }
}

ChunkRead TableReader::read_chunk(const KeyRange& range, const ChunkLimits& limits,
                                  RowBatch& rows) {
  auto connection = link_.copying.take();
  // Or after a lost connection, the read's lock would keep an ALTER waiting for a day.
  connection->query("SET " + patience_sql(Server::kSilenceSeconds));
  begin_read(*connection);
  ChunkRead read;
  std::int64_t count = 0;
  // One row too many tells a chunk that is full from one that had to stop.
  const bool drained = connection->stream(
      fmt::format("{} {} {} LIMIT {}", select_all(), from_where(range), key_order(),
                  limits.rows + 1),
      [&](WireConnection::Fields fields) {
        const bool too_many = count++ == limits.rows;
        read.stopped_at_limit = too_many || (count > 1 && rows.memory_bytes() >= limits.bytes);
        if (!read.stopped_at_limit) append_row(fields, rows);
        return too_many || !read.stopped_at_limit;
      });
  if (drained) {
    connection->query("COMMIT");
    connection->query("SET " + patience_sql());
  } else {
    connection.discard();
  }
  read.watermark = log_end(*link_.catalog.take(), link_.server.facts());
  return read;
}

void TableReader::stream_rows(WireConnection& connection, const std::string& condition,
                              RowBatch& rows, const std::function<void()>& drain) {
  connection.stream(fmt::format("{} {} AND ({})", select_all(), from_where({}), condition),
                    [&](WireConnection::Fields fields) {
                      append_row(fields, rows);
                      if (rows.memory_bytes() >= kRereadBytesMax) drain();
                      return true;
                    });
}

LogPosition TableReader::read_rows(const std::vector<std::size_t>& columns,
                                   const std::vector<Key>& values, RowBatch& rows,
                                   const std::function<void()>& drain) {
  const auto has_value = [&](const Key& value) {
    std::size_t part = 0;
    return join_each(columns, " AND ", [&](std::size_t column) {
      const ValueView wanted = value[part++].view();
      return fmt::format("{} {} {}", name_of(column), wanted.is_null() ? "IS" : "=",
                         codecs_[column].literal(wanted));
    });
  };
  const auto connection = link_.copying.take();
  begin_read(*connection);
  if (!values.empty()) stream_rows(*connection, join_each(values, " OR ", has_value), rows, drain);
  connection->query("COMMIT");
  return log_end(*connection, link_.server.facts());
}

// Starts a transaction, and returns its exact place among the table's changes.
LogPosition TableReader::begin_snapshot(WireConnection& connection) {
  const ServerFacts facts = link_.server.facts();
  const std::string start = "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY";
  if (facts.mariadb) {
    link_.barrier.pass(connection, schema_.name);
    connection.query(start);
    hold_definition(connection);
    return with_mariadb_gtids(connection, facts, visible_position(connection, facts));
  }
  // While the lock is held, no transaction that writes the table is under way.
  const auto locker = link_.copying.take();
  locker->query("SET " + patience_sql(kLockedSilenceSeconds));
  locker->query(fmt::format("LOCK TABLES {} READ", sql_name(schema_.name)));
  connection.query(start);
  LogPosition position = log_end(*locker, facts);
  locker->query("UNLOCK TABLES");
  locker->query("SET " + patience_sql());
  hold_definition(connection);
  return position;
}

WholeRead TableReader::read_whole(RowBatch& rows, const std::function<void()>& drain) {
  const auto connection = link_.copying.take();
  const TextRows engine = connection->query(fmt::format(
      "SELECT engine FROM information_schema.tables WHERE table_schema = {} AND table_name = {}",
      literal(schema_.name.schema), literal(schema_.name.table)));
  const bool has_snapshots = !engine.empty() && engine.front().text(0) == "InnoDB";
  LogPosition position;
  if (has_snapshots) {
    position = begin_snapshot(*connection);
  } else {
    connection->query(fmt::format("LOCK TABLES {} READ", from_));
    hold_definition(*connection);
    position = log_end(*connection, link_.server.facts());
  }
  stream_rows(*connection, "TRUE", rows, drain);
  connection->query(has_snapshots ? "COMMIT" : "UNLOCK TABLES");
  return {position, snapshot_at(position)};
}

}  // namespace millrace::mysql_source
