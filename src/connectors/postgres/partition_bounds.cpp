#include "connectors/postgres/partition_bounds.h"

#include <algorithm>
#include <array>

#include "connectors/postgres/oids.h"
#include "connectors/postgres/row_codec.h"
#include "core/byte_reader.h"
#include "core/text.h"

namespace millrace::postgres {
namespace {

bool take_words(ByteReader& in, std::string_view words) {
  if (!in.rest().starts_with(words)) return false;
  in.take(words.size());
  return true;
}

// NULL for NULL, MINVALUE and MAXVALUE.
Value take_constant(ByteReader& in, const TableSchema& schema, std::size_t column) {
  std::string text;
  if (take_words(in, "'")) {
    while (!take_words(in, "'") || in.rest().starts_with('\'')) text += in.take(1);
  } else {
    text = in.take(in.rest().find_first_of(",)"));
    if (text == "NULL" || text == "MINVALUE" || text == "MAXVALUE") return {};
    if (text == "true") text = "t";
  }
  RowBatch decoded;
  RowCodec(schema).append_value(decoded, column, text);
  return Value(decoded.at(0, 0));
}

// Types whose equal values print alike, or are compared as numbers.
bool has_plain_equality(const Column& column) {
  constexpr std::array kPlainTypes = {oids::kText, oids::kVarchar, oids::kUuid};
  const TypeKind kind = column.type.kind;
  const Encoding encoding = Encoding::of(column);
  if (kind != TypeKind::kText)
    return kind != TypeKind::kJson && kind != TypeKind::kFloat && kind != TypeKind::kDouble;
  const bool is_enum =
      encoding.shape.kind == Shape::Kind::kText && column.version.find(' ') != std::string::npos;
  return is_enum || std::ranges::count(kPlainTypes, encoding.type_oid) != 0;
}

bool can_end_a_range(TypeKind kind, const Value& value) {
  const std::string_view text = value.view().as_string();
  if (kind == TypeKind::kInteger || value.view().is_null()) return true;
  if (kind == TypeKind::kDecimal) return text.find_first_of("NI") == std::string_view::npos;
  const bool is_moment =
      kind == TypeKind::kDate || kind == TypeKind::kTimestamp || kind == TypeKind::kTimestampTz;
  return is_moment && text.find('-') == 4 && !text.ends_with("BC");
}

}  // namespace

std::optional<Bound> parse_bound(const TableSchema& schema, std::size_t column,
                                 std::string_view clause) {
  const Column& key = schema.columns[column];
  if (!has_plain_equality(key)) return std::nullopt;
  Bound bound{key.name};
  ByteReader in(clause);
  if (take_words(in, "FOR VALUES IN (")) {
    do {
      bound.among.push_back(take_constant(in, schema, column));
    } while (take_words(in, ", "));
    return bound;
  }
  if (!take_words(in, "FOR VALUES FROM (")) return std::nullopt;
  for (std::optional<Value>* end : {&bound.from, &bound.to}) {
    const Value value = take_constant(in, schema, column);
    if (!can_end_a_range(key.type.kind, value)) return std::nullopt;
    if (!value.view().is_null()) *end = value;
    take_words(in, ") TO (");
  }
  return bound.from || bound.to ? std::optional(bound) : std::nullopt;
}

}  // namespace millrace::postgres
