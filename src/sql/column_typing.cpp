#include "sql/column_typing.h"

#include "sql/decimal.h"

namespace millrace::sql {
namespace {

TypeKind natural_kind(ValueView value) {
  switch (value.kind()) {
    case ValueKind::kInteger: return TypeKind::kInteger;
    case ValueKind::kReal: return TypeKind::kDouble;
    case ValueKind::kBytes: return TypeKind::kBinary;
    default: return TypeKind::kText;
  }
}

// The narrowest kind that holds both `value` and all that `kind` holds.
TypeKind widened(TypeKind kind, ValueView value) {
  const TypeKind natural = natural_kind(value);
  if (kind == TypeKind::kBinary || natural == TypeKind::kBinary) return TypeKind::kBinary;
  const bool is_text = natural == TypeKind::kText;
  switch (kind) {
    case TypeKind::kBoolean:
      if (value == ValueView::integer(0) || value == ValueView::integer(1)) return kind;
      return natural;
    case TypeKind::kInteger: return natural;
    case TypeKind::kDecimal: return !is_text || Decimal::from(value) ? kind : TypeKind::kText;
    case TypeKind::kFloat:
    case TypeKind::kDouble: return !is_text || value.as_string() == "NaN" ? kind : TypeKind::kText;
    default: return is_text ? kind : TypeKind::kText;
  }
}

}  // namespace

void ColumnTyping::observe(ValueView value) {
  if (value.is_null()) return;
  const TypeKind kind = type_ ? widened(type_->kind, value) : natural_kind(value);
  if (!type_ || type_->kind != kind) type_ = ColumnType{kind};
}

}  // namespace millrace::sql
