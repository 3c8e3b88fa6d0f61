#include "connectors/postgres/destination/tables.h"

#include "connectors/postgres/destination/parking.h"
#include "connectors/postgres/destination/postponed_key.h"
#include "core/text.h"

namespace millrace::postgres::destination {
namespace {

// A smaller table is emptied row by row, which makes no reader wait.
constexpr std::int64_t kTruncateBytesMin = std::int64_t{8} << 20U;

constexpr std::string_view kHashIndexSuffix = "_hash";

// The name records all that a row's hash depends on, besides its values.
std::string hash_index_of(const Site& site, const Store& bag) {
  std::string columns;
  for (const std::size_t column : bag.all()) {
    const StoredColumn& stored = bag.encoder(column).stored();
    columns += fmt::format("{} {},", stored.number, stored.type);
  }
  return site.own_name(fmt::format("{}_{:08x}{}", bag.layout().oid,
                                   static_cast<std::uint32_t>(ValueView::text(columns).hash()),
                                   kHashIndexSuffix));
}

void index_hashes(Session& session, Site& site, const Store& bag) {
  session.query(fmt::format("CREATE INDEX {} ON {} ({})", quote(hash_index_of(site, bag)),
                            sql_name(bag.name()), kHashColumn));
  site.layouts.forget(bag.name());
}

}  // namespace

std::vector<std::string> default_types(const Site& site, const TableSchema& schema) {
  std::vector<std::string> types(schema.columns.size());
  for (std::size_t i = 0; i < types.size(); ++i) types[i] = site.default_type(schema, i);
  return types;
}

void make_table(Session& session, Site& site, const TableName& name, const FollowedTable& table,
                const std::vector<std::string>& types) {
  const std::vector<Column>& columns = table.schema.columns;
  std::vector<std::string> parts(columns.size());
  for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = quote(columns[i].name) + ' ' + types[i];
  for (const std::size_t i : table.schema.key) parts[i] += " NOT NULL";
  const std::string key =
      join_each(table.schema.key, ", ", [&](std::size_t i) { return quote(columns[i].name); });
  const bool postpones = name == site.target_of(table) && should_postpone_key(session, site, table);
  if (table.is_bag()) {
    parts.push_back(fmt::format("{} bigint", kHashColumn));
  } else if (!postpones) {
    parts.push_back(fmt::format("PRIMARY KEY ({})", key));
  }
  session.query(fmt::format("CREATE TABLE {} ({})", sql_name(name), join(parts)));
  if (postpones) postpone_key(session, site, table, key);
  site.layouts.forget(name);
  if (table.is_bag()) index_hashes(session, site, Store(session, site, table, name));
}

void hash_rows(Session& session, Site& site, const TableName& name, const FollowedTable& table) {
  session.query(fmt::format("ALTER TABLE {} ADD COLUMN IF NOT EXISTS {} bigint", sql_name(name),
                            kHashColumn));
  site.layouts.forget(name);
  const Store bag(session, site, table, name);
  for (const auto& [index, columns] : bag.layout().own_indexes) {
    if (index.ends_with(kHashIndexSuffix))
      session.query("DROP INDEX " + sql_name({name.schema, index}));
  }
  session.query(rehash_sql(bag, sql_name(name)));
  index_hashes(session, site, bag);
}

std::string rehash_sql(const Store& bag, const std::string& place) {
  return fmt::format("UPDATE {0} t SET {1} = {2} WHERE {1} IS DISTINCT FROM {2}", place,
                     kHashColumn, hash_of(bag.image_of_table()));
}

bool has_current_hashes(const Site& site, const Store& bag) {
  return bag.layout().own_indexes.contains(hash_index_of(site, bag));
}

bool holds_rows(Session& session, const TableName& name) {
  return !query_with_scans(session, fmt::format("SELECT FROM {} LIMIT 1", sql_name(name))).empty();
}

void empty_table(Session& session, const TableName& name) {
  const std::string table = sql_name(name);
  const std::int64_t bytes =
      session
          .query_row(fmt::format("SELECT coalesce(sum(pg_table_size(relid)), pg_table_size({0})) "
                                 "FROM pg_partition_tree({0})",
                                 literal(table)))
          .integer(0);
  // TRUNCATE needs a right of its own, and no foreign key to the table.
  if (bytes < kTruncateBytesMin || session.attempt([&] { session.query("TRUNCATE " + table); }))
    session.query("DELETE FROM " + table);
}

void drop_table(Session& session, Site& site, const TableName& name) {
  session.query("DROP TABLE IF EXISTS " + sql_name(name));
  site.layouts.forget(name);
}

void drop_accessories(Session& session, Site& site, const FollowedTable& table) {
  if (!table.has_target && !table.shadowed) return;
  drop_table(session, site, site.shadow_of(table));
  const TableName target = site.target_of(table);
  const std::optional<Layout> layout = read_layout(session, target);
  site.layouts.forget(target);
  if (layout && has_postponed_key(site, *layout)) add_postponed_key(session, site, table);
  give_up_parked(session, target, site.parking_of(table.id));
  if (!table.has_target || !layout) return;
  for (const auto& [index, columns] : layout->own_indexes)
    session.query("DROP INDEX IF EXISTS " + sql_name({target.schema, index}));
  if (layout->find(kHashColumn) != nullptr) {
    // A view may have come to use it.
    session.attempt([&] {
      session.query(fmt::format("ALTER TABLE {} DROP COLUMN {}", sql_name(target), kHashColumn));
    });
  }
  site.layouts.forget(target);
}

}  // namespace millrace::postgres::destination
