#include "connectors/lake/field.h"

#include <algorithm>

namespace millrace::lake {
namespace {

ColumnType type_of(const Field& field) {
  using enum Field::Kind;
  switch (field.kind) {
    case kBoolean: return {TypeKind::kBoolean};
    case kInt: return {TypeKind::kInteger, 32};
    case kLong: return {TypeKind::kInteger, 64};
    case kFloat: return {TypeKind::kFloat};
    case kDouble: return {TypeKind::kDouble};
    case kDecimal: return {TypeKind::kDecimal, field.precision, field.scale};
    case kDate: return {TypeKind::kDate};
    case kTime: return {TypeKind::kTime};
    case kTimestamp: return {TypeKind::kTimestamp};
    case kTimestampTz: return {TypeKind::kTimestampTz};
    case kBinary: return {TypeKind::kBinary};
    default: return {field.is_nested() ? TypeKind::kJson : TypeKind::kText};
  }
}

}  // namespace

const Field* find_field(const Fields& fields, int id) {
  const auto found = std::ranges::find(fields, id, &Field::id);
  return found == fields.end() ? nullptr : &*found;
}

const Field* find_field(const Fields& fields, std::string_view name) {
  const auto found = std::ranges::find(fields, name, &Field::name);
  return found == fields.end() ? nullptr : &*found;
}

bool can_promote(const Field& from, const Field& to) {
  using enum Field::Kind;
  if (from.kind != to.kind)
    return (from.kind == kInt && to.kind == kLong) || (from.kind == kFloat && to.kind == kDouble);
  if (from.kind == kDecimal) return from.scale == to.scale && from.precision <= to.precision;
  return from.precision == to.precision &&
         std::ranges::equal(from.children, to.children, can_promote);
}

Column column_of(const Field& field) {
  return {
      .name = field.name, .type = type_of(field), .number = field.id, .nullable = !field.required};
}

}  // namespace millrace::lake
