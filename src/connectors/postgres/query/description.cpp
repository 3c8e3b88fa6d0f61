#include "connectors/postgres/query/description.h"

#include <map>
#include <set>

#include "connectors/postgres/oids.h"
#include "connectors/postgres/type_catalog.h"

namespace millrace::postgres {
namespace {

// A row for each column, or one with none. The key is the one that a job would follow, since arrays
// are stored differently in it.
constexpr std::string_view kRelationSql = R"(
    SELECT a.attname, a.attnotnull, a.atttypid, a.atttypmod, format_type(a.atttypid, a.atttypmod),
           coalesce(nullif(t.typbasetype, 0), t.oid), t.typtype = 'e',
           array_position(i.indkey[:i.indnkeyatts - 1], a.attnum),
           c.relkind, c.relrowsecurity, current_setting('server_encoding') = 'UTF8'
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
    LEFT JOIN pg_type t ON t.oid = a.atttypid
    LEFT JOIN pg_index i ON i.indrelid = c.oid AND i.indisvalid AND i.indimmediate
      AND CASE c.relreplident WHEN 'i' THEN i.indisreplident ELSE i.indisprimary END
    WHERE n.nspname = {}::text AND c.relname = {}::text AND c.relkind IN ('r', 'p', 'v', 'm', 'f')
    ORDER BY a.attnum)";

struct TextFacts {
  std::int64_t base_type = 0;
  bool is_enum = false;
  bool server_has_utf8 = false;
};

// Identical strings are equal in any collation, but only "C" orders them by their bytes. Another
// encoding may lack a character, and orders those beyond ASCII in its own way.
void compare_as_text(const TextFacts& facts, remote::Comparand& column) {
  const bool is_varying = facts.base_type == oids::kText || facts.base_type == oids::kVarchar;
  column.kind = remote::Comparand::Kind::kText;
  column.ordered =
      is_varying || facts.is_enum ? column.name + R"(::text COLLATE "C")" : std::string();
  if (is_varying || facts.base_type == oids::kBpchar) column.indexed = column.name;
  column.ordered_needs_ascii = column.indexed_needs_ascii = !facts.server_has_utf8;
}

remote::Comparand comparand_of(const Column& column, const Shape& shape, const TextFacts& facts) {
  using Kind = remote::Comparand::Kind;
  const std::string name = quote(column.name);
  remote::Comparand made{.name = name, .ordered = name, .has_odd_years = true};
  switch (column.type.kind) {
    case TypeKind::kBoolean: made.ordered += "::int"; [[fallthrough]];
    case TypeKind::kInteger: made.kind = Kind::kExact; break;
    case TypeKind::kDecimal: made.kind = remote::decimal_kind(column.type); break;
    case TypeKind::kFloat:
    case TypeKind::kDouble: made.kind = Kind::kReal; break;
    case TypeKind::kDate: made.kind = Kind::kDate; break;
    case TypeKind::kTimestamp:
    case TypeKind::kTimestampTz: made.kind = Kind::kTimestamp; break;
    case TypeKind::kBinary: made.kind = Kind::kBytes; break;
    case TypeKind::kText:
      if (shape.kind == Shape::Kind::kComposite) {
        made.name += "::text";  // a row with a NULL field fails IS NOT NULL
      } else if (facts.base_type == oids::kUuid) {
        made.kind = Kind::kUuid;
      } else {
        compare_as_text(facts, made);
      }
      break;
    case TypeKind::kTime:
    case TypeKind::kJson: break;
  }
  return made;
}

}  // namespace

std::optional<Relation> describe_relation(Connection& connection, const TableName& name) {
  TextRows rows =
      connection.query(fmt::format(kRelationSql, literal(name.schema), literal(name.table)));
  if (rows.empty()) return std::nullopt;
  const TextRow& first = rows.front();
  Relation relation{{{.name = name}}, first.text(8) == "r", first.text(8) == "v" || first.flag(9)};
  if (first.is_null(0)) return relation;

  std::set<std::uint32_t> oids;
  for (const TextRow& row : rows) oids.insert(row.integer(2));
  const TypeCatalog types(connection, std::move(oids));
  TableSchema& schema = relation.table.schema;
  std::map<std::int64_t, std::size_t> key;
  for (const TextRow& row : rows) {
    const auto oid = static_cast<std::uint32_t>(row.integer(2));
    const Encoding encoding{oid, static_cast<std::int32_t>(row.integer(3)), types.shape(oid)};
    if (!row.is_null(7)) key[row.integer(7)] = schema.columns.size();
    schema.columns.push_back({.name = row.text(0),
                              .type = types.column_type(oid, encoding.type_modifier),
                              .nullable = !row.flag(1),
                              .source_type = row.text(4),
                              .encoding = encoding.to_string()});
    relation.table.comparands.push_back(comparand_of(schema.columns.back(), encoding.shape,
                                                     {row.integer(5), row.flag(6), row.flag(10)}));
  }
  for (const auto& [place, column] : key) schema.key.push_back(column);
  return relation;
}

}  // namespace millrace::postgres
