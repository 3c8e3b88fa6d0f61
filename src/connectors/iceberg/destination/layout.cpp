#include "connectors/iceberg/destination/layout.h"

#include <algorithm>
#include <array>

#include "core/error.h"
#include "core/text.h"

namespace millrace::iceberg::destination {
namespace {

using enum Field::Kind;

constexpr int kLakeDecimalDigits = 38;

struct ListElement {
  std::string_view source_type;
  Field::Kind kind;
};
constexpr auto kListElements = std::to_array<ListElement>({
    {"boolean", kBoolean},
    {"smallint", kInt},
    {"integer", kInt},
    {"bigint", kLong},
    {"real", kFloat},
    {"double precision", kDouble},
    {"numeric", kDecimal},
    {"date", kDate},
    {"time without time zone", kTime},
    {"timestamp without time zone", kTimestamp},
    {"timestamp with time zone", kTimestampTz},
    {"bytea", kBinary},
    {"uuid", kUuid},
    {"text", kString},
    {"character", kString},
    {"character varying", kString},
    {"name", kString},
    {"interval", kString},
    {"time with time zone", kString},
    {"inet", kString},
    {"cidr", kString},
    {"macaddr", kString},
    {"macaddr8", kString},
    {"bit", kString},
    {"bit varying", kString},
});

bool fits_decimal(int precision, int scale) {
  return precision > 0 && precision <= kLakeDecimalDigits && scale >= 0 && scale <= precision;
}

// Of an array, spelt as in "numeric(9,2)[]" or "time(3) without time zone[]". Nothing if only its
// JSON as a whole loses nothing.
std::optional<Field> element_of(std::string spelt) {
  if (!spelt.ends_with("[]")) return std::nullopt;
  spelt.resize(spelt.size() - 2);
  std::string modifiers;
  if (const std::size_t open = spelt.find('('); open != std::string::npos) {
    modifiers = spelt.substr(open + 1, spelt.find(')') - open - 1);
    spelt.erase(open, modifiers.size() + 2);
  }
  const auto* known = std::ranges::find(kListElements, spelt, &ListElement::source_type);
  if (known == kListElements.end()) return std::nullopt;
  Field element{.name = "element", .kind = known->kind};
  if (element.kind != kDecimal) return element;
  const std::vector<std::string_view> digits = split_unquoted(modifiers, ',');
  element.precision = parse_number<int>(digits.front()).value_or(0);
  element.scale = parse_number<int>(digits.back()).value_or(0);
  return fits_decimal(element.precision, element.scale) ? std::optional(element) : std::nullopt;
}

Field::Kind kind_for(const Column& column, const JobDefinition& job) {
  const ColumnType& type = column.type;
  switch (type.kind) {
    case TypeKind::kBoolean: return kBoolean;
    case TypeKind::kInteger: return type.precision > 0 && type.precision <= 32 ? kInt : kLong;
    case TypeKind::kDecimal: return fits_decimal(type.precision, type.scale) ? kDecimal : kString;
    case TypeKind::kFloat: return kFloat;
    case TypeKind::kDouble: return kDouble;
    case TypeKind::kDate: return kDate;
    // MySQL's is a span of up to 838 hours either way.
    case TypeKind::kTime: return job.source_kind == "mysql" ? kString : kTime;
    case TypeKind::kTimestamp: return kTimestamp;
    case TypeKind::kTimestampTz: return kTimestampTz;
    case TypeKind::kBinary: return kBinary;
    case TypeKind::kJson:
    case TypeKind::kText: break;
  }
  return column.source_type == "uuid" && !column.own_type ? kUuid : kString;
}

// With no ids yet.
Field field_for(const Column& column, const JobDefinition& job) {
  Field field{.name = column.name, .kind = kind_for(column, job)};
  if (field.kind == kDecimal) {
    field.precision = column.type.precision;
    field.scale = column.type.scale;
  }
  if (column.type.kind != TypeKind::kJson) return field;
  if (std::optional<Field> element = element_of(column.source_type)) {
    field.kind = kList;
    field.children = {*std::move(element)};
  }
  return field;
}

void inherit_ids(Field& field, const Field& old) {
  field.id = old.id;
  if (field.kind == kList) field.children[0].id = old.children.at(0).id;
}

// As a catalog would number them: the columns first, and then their elements.
void give_ids(Fields& fields, int& last_id) {
  for (Field& field : fields) {
    if (field.id == 0) field.id = ++last_id;
  }
  for (Field& field : fields) give_ids(field.children, last_id);
}

bool can_identify(const Field& field) {
  return !field.is_nested() && field.kind != kFloat && field.kind != kDouble;
}

bool can_hold(const Field& existing, const Field& wanted) {
  return lake::can_promote(wanted, existing) ||
         ((wanted.kind == kUuid || wanted.kind == kList) && existing.kind == kString);
}

}  // namespace

Sheet lay_out(const TableSchema& source, const JobDefinition& job, Target& target) {
  Sheet sheet{.key = source.key};
  Fields& fields = sheet.schema.fields;
  for (const Column& column : source.columns) {
    Field& field = fields.emplace_back(field_for(column, job));
    const Field* old = lake::find_field(target.rows.schema.fields, column.name);
    if (old == nullptr) continue;
    // Readers have come to expect the JSON, and it may hold what a list cannot.
    if (field.kind == kList && old->kind == kString) field = {.name = column.name, .kind = kString};
    if (lake::can_promote(*old, field)) inherit_ids(field, *old);
  }
  give_ids(fields, target.last_column_id);
  for (const std::size_t column : source.key) {
    fields[column].required = true;
    sheet.schema.identifier_ids.push_back(fields[column].id);
  }
  if (!std::ranges::all_of(source.key,
                           [&](std::size_t column) { return can_identify(fields[column]); }))
    sheet.schema.identifier_ids.clear();
  return sheet;
}

Sheet fit_into(const Schema& existing, const TableSchema& source, const JobDefinition& job,
               const TableName& name) {
  const auto refuse = [&](const std::string& fault) {
    throw Error(Reason::kDestinationConflict,
                "the table {} does not fit its source: {}. Drop it, or set table.{}.target_table.",
                name.qualified(), fault, source.name.table);
  };
  Sheet sheet{.schema = {.identifier_ids = existing.identifier_ids}, .key = source.key};
  for (const Column& column : source.columns) {
    const Field wanted = field_for(column, job);
    const Field* field = lake::find_field(existing.fields, column.name);
    if (field == nullptr) refuse("it lacks the column " + column.name);
    if (!can_hold(*field, wanted))
      refuse(fmt::format("its column {} is {}, not {}", column.name, type_text(*field),
                         type_text(wanted)));
    sheet.schema.fields.push_back(*field);
  }
  for (const Field& field : existing.fields) {
    if (!source.find_column(field.name)) refuse("it has the extra column " + field.name);
  }
  std::vector<int> key_ids;
  key_ids.reserve(source.key.size());
  for (const std::size_t column : source.key) key_ids.push_back(sheet.schema.fields[column].id);
  if (!existing.identifier_ids.empty() &&
      !std::ranges::is_permutation(key_ids, existing.identifier_ids))
    refuse("its identifier fields are not the source's key");
  return sheet;
}

std::optional<Sheet> evolve(const Sheet& sheet, const TableSchema& after,
                            const std::vector<ColumnOrigin>& origins, const JobDefinition& job,
                            int& last_column_id) {
  Sheet next{
      sheet.id, {.identifier_ids = sheet.schema.identifier_ids}, after.key, sheet.stays_local};
  for (std::size_t i = 0; i < after.columns.size(); ++i) {
    Field& field = next.schema.fields.emplace_back(field_for(after.columns[i], job));
    const Field* old =
        origins.at(i).was.empty() ? nullptr : lake::find_field(sheet.schema.fields, origins[i].was);
    if (old == nullptr) continue;
    if (can_hold(*old, field)) {
      field = *old;
      field.name = after.columns[i].name;
    } else if (lake::can_promote(*old, field)) {
      inherit_ids(field, *old);
      field.required = old->required;
    } else {
      return std::nullopt;
    }
  }
  give_ids(next.schema.fields, last_column_id);
  return next;
}

}  // namespace millrace::iceberg::destination
