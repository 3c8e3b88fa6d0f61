#include "connectors/postgres/type_catalog.h"

#include <algorithm>
#include <array>

#include "connectors/postgres/oids.h"
#include "core/text.h"

namespace millrace::postgres {
namespace {

struct BuiltIn {
  std::uint32_t oid;
  Shape::Kind shape;
  ColumnType type;
};

constexpr auto kBuiltIns = std::to_array<BuiltIn>({
    {oids::kBool, Shape::Kind::kBoolean, {TypeKind::kBoolean}},
    {oids::kBytea, Shape::Kind::kBytea, {TypeKind::kBinary}},
    {oids::kInt8, Shape::Kind::kInteger, {TypeKind::kInteger, 64}},
    {oids::kInt2, Shape::Kind::kInteger, {TypeKind::kInteger, 16}},
    {oids::kInt4, Shape::Kind::kInteger, {TypeKind::kInteger, 32}},
    {oids::kJson, Shape::Kind::kJson, {TypeKind::kJson}},
    {oids::kFloat4, Shape::Kind::kFloat, {TypeKind::kFloat}},
    {oids::kFloat8, Shape::Kind::kDouble, {TypeKind::kDouble}},
    {oids::kDate, Shape::Kind::kText, {TypeKind::kDate}},
    {oids::kTime, Shape::Kind::kText, {TypeKind::kTime}},
    {oids::kTimestamp, Shape::Kind::kTimestamp, {TypeKind::kTimestamp}},
    {oids::kTimestampTz, Shape::Kind::kTimestampTz, {TypeKind::kTimestampTz}},
    {oids::kNumeric, Shape::Kind::kNumeric, {TypeKind::kDecimal}},
    {oids::kJsonb, Shape::Kind::kJson, {TypeKind::kJson}},
});

const BuiltIn* built_in(std::uint32_t oid) {
  const auto* found = std::ranges::find(kBuiltIns, oid, &BuiltIn::oid);
  return found == kBuiltIns.end() ? nullptr : found;
}

// Types from here on are not the same on every server.
constexpr std::uint32_t kFirstLocalOid = 10000;

// Their values name the server's own objects, or cannot be read in.
bool is_bound_to_server(std::string_view type) {
  return type.starts_with("reg") || type == "aclitem" || type == "gtsvector" ||
         (type.starts_with("pg_") && type != "pg_lsn" && type != "pg_snapshot");
}

// After a four-byte header: precision in the high half, and an 11-bit signed scale in the low.
ColumnType numeric_type(std::int32_t modifier) {
  if (modifier < 4) return {TypeKind::kDecimal};
  const int packed = modifier - 4;
  return {TypeKind::kDecimal, packed >> 16, ((packed & 0x7ff) ^ 0x400) - 0x400};
}

// One row for each part of a type, or one with no part.
constexpr std::string_view kTypesSql = R"(
    SELECT t.oid, CASE WHEN t.typoutput = 'array_out'::regproc THEN 'a' ELSE t.typtype END,
           t.typtypmod, t.typdelim,
           CASE t.typtype
             WHEN 'e' THEN (SELECT string_agg(e.oid || '/' || e.xmin::text || '/' ||
                                              encode(convert_to(e.enumlabel, 'UTF8'), 'hex'), ' ')
                            FROM pg_enum e
                            WHERE e.enumtypid = t.oid)
             WHEN 'c' THEN (SELECT t.oid || string_agg('/' || a.xmin::text, '' ORDER BY a.attnum)
                            FROM pg_attribute a WHERE a.attrelid = t.typrelid AND a.attnum > 0) END,
           f.attname,
           coalesce(f.atttypid, nullif(t.typbasetype, 0),
                    CASE WHEN t.typoutput = 'array_out'::regproc THEN t.typelem END,
                    (SELECT rngsubtype FROM pg_range WHERE t.oid IN (rngtypid, rngmultitypid))),
           CASE WHEN t.typtype = 'd' THEN format_type(t.typbasetype, t.typtypmod) END
    FROM pg_type t
    LEFT JOIN pg_attribute f ON f.attrelid = t.typrelid AND f.attnum > 0 AND NOT f.attisdropped
    WHERE t.oid = ANY ('{{{}}}') ORDER BY t.oid, f.attnum)";

}  // namespace

TypeCatalog::TypeCatalog(Connection& connection, std::set<std::uint32_t> oids) {
  while (!oids.empty()) {
    load(connection, oids);
    oids.clear();
    for (const auto& [oid, type] : types_) {
      for (const auto& [name, part] : type.parts) {
        if (!types_.contains(part)) oids.insert(part);
      }
    }
  }
}

void TypeCatalog::load(Connection& connection, const std::set<std::uint32_t>& oids) {
  for (const std::uint32_t oid : oids) types_[oid] = {};
  const auto list = join_each(oids, ",", [](std::uint32_t oid) { return std::to_string(oid); });
  for (const TextRow& row : connection.query(fmt::format(kTypesSql, list))) {
    Type& type = types_[static_cast<std::uint32_t>(row.integer(0))];
    type.kind = row.text(1).at(0);
    type.modifier = static_cast<std::int32_t>(row.integer(2));
    type.delimiter = row.text(3).at(0);
    type.spelling = row.text(4);
    type.base_name = row.text(7);
    if (!row.is_null(6)) type.parts.emplace_back(row.text(5), row.integer(6));
  }
}

ColumnType TypeCatalog::column_type(std::uint32_t oid, std::int32_t modifier) const {
  const Type& type = types_.at(oid);
  if (type.kind == 'd')
    return column_type(type.parts.at(0).second, std::max(modifier, type.modifier));
  if (type.kind == 'a') return {TypeKind::kJson};
  if (oid == oids::kNumeric) return numeric_type(modifier);
  const BuiltIn* known = built_in(oid);
  return known != nullptr ? known->type : ColumnType();
}

Shape TypeCatalog::shape(std::uint32_t oid) const {
  const Type& type = types_.at(oid);
  if (type.kind == 'd') return shape(type.parts.at(0).second);
  if (const BuiltIn* known = built_in(oid)) return {known->shape};
  if (type.kind != 'a' && type.kind != 'c') return {};
  Shape whole{type.kind == 'a' ? Shape::Kind::kArray : Shape::Kind::kComposite, type.delimiter};
  for (const auto& [name, part] : type.parts)
    whole.parts.emplace_back(shape(part)).field_name = name;
  return whole;
}

std::string TypeCatalog::portable_type(std::uint32_t oid, const std::string& spelled) const {
  const Type& type = types_.at(oid);
  if (type.kind == 'd') return portable_type(type.parts.at(0).second, type.base_name);
  if (type.kind != 'a') {
    return oid < kFirstLocalOid && type.kind != 'c' && !is_bound_to_server(spelled) ? spelled
                                                                                    : "text";
  }
  const std::uint32_t element = type.parts.at(0).second;
  if (!shape(element).parts.empty()) return "json";
  const std::string name = portable_type(element, spelled.substr(0, spelled.rfind('[')));
  return name == "text" && type.delimiter != ',' ? "json" : name + "[]";
}

std::set<std::string> TypeCatalog::labels(std::uint32_t oid, const std::string& path) const {
  std::set<std::string> words;
  const Type& type = types_.at(oid);
  if (type.kind == 'd') return labels(type.parts.at(0).second, path);
  if (type.kind == 'e') {
    words.insert(fmt::format("{}-{}", kLabelMark, path));
    for (const std::string& word : spelling(oid))
      words.insert(fmt::format("{}{}{}", kLabelMark, word.substr(word.rfind('/') + 1), path));
  } else if (type.kind == 'a' || type.kind == 'c') {
    for (std::size_t i = 0; i < type.parts.size(); ++i)
      words.merge(labels(type.parts[i].second, fmt::format("{}/{}", path, i)));
  }
  return words;
}

std::optional<std::uint32_t> TypeCatalog::writer_of(std::string_view word) {
  const std::vector<std::string_view> parts = split_unquoted(word, '/');
  if (word.starts_with(kLabelMark) || parts.size() < 2) return std::nullopt;
  return parse_number<std::uint32_t>(parts[1]);
}

std::set<std::string> TypeCatalog::spelling(std::uint32_t oid) const {
  const Type& type = types_.at(oid);
  std::set<std::string> words;
  for (const std::string_view word : split_unquoted(type.spelling, ' ')) {
    if (!word.empty()) words.emplace(word);
  }
  for (const auto& [name, part] : type.parts) words.merge(spelling(part));
  // The ends of a range are not read for labels, so each new label counts as a change of the type.
  if (type.kind == 'r' || type.kind == 'm') {
    if (const std::size_t count = labels(type.parts.at(0).second).size(); count != 0)
      words.insert(fmt::format("{}*{}", oid, count));
  }
  return words;
}

}  // namespace millrace::postgres
