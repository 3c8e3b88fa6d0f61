#include "connectors/postgres/destination/layout.h"

#include <algorithm>

#include "core/table_selection.h"
#include "core/text.h"

namespace millrace::postgres::destination {
namespace {

constexpr const char* kVersionSql = R"(
    concat_ws(' ', c.oid, c.relpersistence, c.relhassubclass,
              ARRAY(SELECT xmin FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 ORDER BY attnum),
              ARRAY(SELECT indexrelid FROM pg_index WHERE indrelid = c.oid ORDER BY 1),
              ARRAY(SELECT oid FROM pg_trigger WHERE tgrelid = c.oid ORDER BY 1)))";

constexpr const char* kRelationSql = R"(
    SELECT c.oid, c.relkind IN ('r', 'p'), pg_has_role(c.relowner, 'USAGE'),
           (SELECT bool_and(has_table_privilege(c.oid, wanted))
            FROM unnest(ARRAY['SELECT', 'INSERT', 'UPDATE', 'DELETE']) wanted),
           row_security_active(c.oid),
           EXISTS (SELECT FROM pg_trigger t JOIN pg_constraint k ON k.oid = t.tgconstraint
                   WHERE t.tgrelid = ANY (tree) AND k.contype = 'f'),
           EXISTS (SELECT FROM pg_trigger
                   WHERE tgrelid = ANY (tree) AND NOT tgisinternal AND tgenabled = 'O'),
           EXISTS (SELECT FROM pg_trigger t JOIN pg_constraint k ON k.oid = t.tgconstraint
                   WHERE t.tgrelid = ANY (tree) AND k.confrelid = t.tgrelid
                     AND k.confdeltype IN ('c', 'n', 'd')),
           EXISTS (SELECT FROM pg_class
                   WHERE oid = ANY (tree) AND relkind = 'r' AND relpersistence = 'u'),
           c.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid),
           EXISTS (SELECT FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid
                   WHERE i.indrelid = ANY (tree) AND i.indrelid <> c.oid AND NOT x.relispartition
                     AND (i.indisunique OR i.indisexclusion)),
           {}
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace,
         array_append(ARRAY(SELECT relid::oid FROM pg_partition_tree(c.oid)), c.oid) tree
    WHERE n.nspname = $1::text::name AND c.relname = $2::text::name)";

constexpr const char* kStoredColumnsSql = R"(
    SELECT a.attname, a.attnum, format_type(a.atttypid, a.atttypmod), base.oid, base.modifier,
           base.is_array, a.attnotnull, a.attgenerated <> '', a.attidentity = 'a',
           (SELECT NOT collisdeterministic FROM pg_collation WHERE oid = a.attcollation),
           CASE WHEN a.attidentity <> '' THEN
                  format('nextval(%L)', pg_get_serial_sequence(a.attrelid::regclass::text, a.attname))
                ELSE (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef
                      WHERE adrelid = a.attrelid AND adnum = a.attnum) END,
           format_type(base.oid, base.modifier), getdatabaseencoding() = 'SQL_ASCII'
    FROM pg_attribute a, LATERAL (
      WITH RECURSIVE chain AS (
        SELECT oid, a.atttypmod AS modifier, typcategory = 'A' AS is_array, typbasetype, typtypmod
        FROM pg_type WHERE oid = a.atttypid
        UNION ALL
        SELECT t.oid, chain.typtypmod, t.typcategory = 'A', t.typbasetype, t.typtypmod
        FROM chain JOIN pg_type t ON t.oid = chain.typbasetype)
      SELECT * FROM chain WHERE typbasetype = 0) base
    WHERE a.attrelid = $1::text::oid AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum)";

constexpr const char* kIndexesSql = R"(
    SELECT (SELECT relname FROM pg_class WHERE oid = i.indexrelid),
           i.indisunique OR i.indisexclusion, i.indisprimary,
           array_to_string((i.indkey::int2[])[:i.indnkeyatts - 1], ','),
           NOT i.indisexclusion AND i.indimmediate AND i.indisvalid
             AND i.indpred IS NULL AND i.indexprs IS NULL
    FROM pg_index i WHERE i.indrelid = $1::text::oid ORDER BY i.indisprimary DESC, i.indexrelid)";

std::vector<std::string> columns_numbered(const Layout& layout, std::string_view numbers) {
  std::vector<std::string> names;
  for (const std::string_view number : split_unquoted(numbers, ',')) {
    const auto column = std::ranges::find(layout.columns, parse_number<int>(number).value_or(0),
                                          &StoredColumn::number);
    if (column != layout.columns.end()) names.push_back(column->name);
  }
  return names;
}

void read_indexes(Session& session, Layout& layout) {
  for (const TextRow& row : session.execute(kIndexesSql, {layout.oid})) {
    std::vector<std::string> columns = columns_numbered(layout, row.text(3));
    if (row.flag(1)) {
      if (!row.flag(4)) columns.clear();
      layout.unique_indexes.push_back({row.text(0), row.flag(2), std::move(columns)});
    } else if (row.text(0).starts_with(kReservedPrefix)) {
      layout.own_indexes.emplace(row.text(0), std::move(columns));
    }
  }
}

}  // namespace

const StoredColumn* Layout::find(std::string_view column) const {
  const auto found = std::ranges::find(columns, column, &StoredColumn::name);
  return found == columns.end() ? nullptr : &*found;
}

const UniqueIndex* Layout::primary_key() const {
  const auto found = std::ranges::find(unique_indexes, true, &UniqueIndex::primary);
  return found == unique_indexes.end() ? nullptr : &*found;
}

const UniqueIndex* Layout::key_index(const TableSchema& schema) const {
  const auto found = std::ranges::find_if(unique_indexes, [&](const UniqueIndex& index) {
    return !schema.key.empty() && index.columns.size() == schema.key.size() &&
           std::ranges::all_of(schema.key, [&](std::size_t column) {
             return std::ranges::count(index.columns, schema.columns[column].name) != 0;
           });
  });
  return found == unique_indexes.end() ? nullptr : &*found;
}

std::optional<Layout> read_layout(Session& session, const TableName& name) {
  const TextRows found =
      session.execute(fmt::format(kRelationSql, kVersionSql), {name.schema, name.table});
  if (found.empty()) return std::nullopt;
  const TextRow& table = found.front();
  Layout layout{table.text(0), table.flag(1), table.flag(2),  table.flag(3),
                table.flag(4), table.flag(5), table.flag(6),  table.flag(7),
                table.flag(8), table.flag(9), table.flag(10), table.text(11)};
  for (const TextRow& row : session.execute(kStoredColumnsSql, {layout.oid})) {
    layout.columns.push_back({.name = row.text(0),
                              .number = static_cast<int>(row.integer(1)),
                              .type = row.text(2),
                              .base_type = row.text(11),
                              .wire = wire_of(row.integer(3)),
                              .modifier = static_cast<int>(row.integer(4)),
                              .is_array = row.flag(5),
                              .not_null = row.flag(6),
                              .generated = row.flag(7),
                              .identity_always = row.flag(8),
                              .loose_collation = row.flag(9),
                              .counts_bytes = row.flag(12),
                              .default_sql = row.text(10)});
  }
  read_indexes(session, layout);
  return layout;
}

std::shared_ptr<const Layout> Layouts::get(Session& session, const TableName& name) {
  if (std::shared_ptr<const Layout> known = peek(name)) return known;
  std::optional<Layout> layout = read_layout(session, name);
  if (!layout) {
    throw Error(Reason::kDestinationConflict, "the destination's table {} is gone. {}",
                name.qualified(), kCopyAgainRemedy);
  }
  const std::lock_guard lock(mutex_);
  return known_[name] = std::make_shared<const Layout>(std::move(*layout));
}

void Layouts::pin(Session& session, const TableName& name) {
  const std::shared_ptr<const Layout> known = get(session, name);
  const TextRow now =
      session.query_row(fmt::format("LOCK TABLE ONLY {} IN ROW EXCLUSIVE MODE; "
                                    "SELECT {} FROM pg_class c WHERE c.oid = {}::regclass",
                                    sql_name(name), kVersionSql, literal(sql_name(name))));
  if (now.text(0) != known->version) forget(name);
}

std::shared_ptr<const Layout> Layouts::peek(const TableName& name) {
  const std::lock_guard lock(mutex_);
  const auto found = known_.find(name);
  return found == known_.end() ? nullptr : found->second;
}

void Layouts::forget(const TableName& name) {
  const std::lock_guard lock(mutex_);
  known_.erase(name);
}

void Layouts::clear() {
  const std::lock_guard lock(mutex_);
  known_.clear();
}

}  // namespace millrace::postgres::destination
