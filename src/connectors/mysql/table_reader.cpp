#include "connectors/mysql/table_reader.h"

#include "connectors/mysql/catalog.h"
#include "connectors/mysql/positions.h"

namespace millrace::mysql_source {

TableReader::TableReader(Link& link, const TableSchema& schema) : link_(link), schema_(schema) {
  for (const Column& column : schema.columns) codecs_.emplace_back(column, link.charsets);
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
  std::string sql = fmt::format("FROM {} t WHERE TRUE", sql_name(schema_.name));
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

// The first query takes the lock that keeps the definition as it is, and no snapshot yet.
void TableReader::begin_read(WireConnection& connection) {
  link_.barrier.pass(connection, schema_.name);
  connection.query("START TRANSACTION READ ONLY");
  connection.query(fmt::format("SELECT 1 FROM {} LIMIT 0", sql_name(schema_.name)));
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
  } else {
    connection.discard();
  }
  read.watermark = log_end(*link_.catalog.take(), link_.server.facts());
  return read;
}

LogPosition TableReader::read_rows(const std::vector<Key>& keys, RowBatch& rows,
                                   const std::function<void()>& drain) {
  const auto is_key = [&](const Key& key) {
    std::size_t part = 0;
    return join_each(schema_.key, " AND ", [&](std::size_t column) {
      return fmt::format("{} = {}", name_of(column), codecs_[column].literal(key[part++].view()));
    });
  };
  const auto connection = link_.copying.take();
  begin_read(*connection);
  connection->stream(
      fmt::format("{} {} AND ({})", select_all(), from_where({}), join_each(keys, " OR ", is_key)),
      [&](WireConnection::Fields fields) {
        append_row(fields, rows);
        if (rows.memory_bytes() >= kRereadBytesMax) drain();
        return true;
      });
  connection->query("COMMIT");
  return log_end(*connection, link_.server.facts());
}

}  // namespace millrace::mysql_source
