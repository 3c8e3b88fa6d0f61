#include "connectors/postgres/row_codec.h"

#include <algorithm>
#include <cstdlib>

#include "connectors/postgres/array_json.h"
#include "connectors/postgres/connection.h"
#include "core/text.h"

namespace millrace::postgres {
namespace {

[[noreturn]] void throw_unreadable(std::string_view what) {
  throw Error(Reason::kBadLog, "the source sent {} that cannot be read.", what);
}

template <typename Real>
ValueView decode_real(std::string_view text) {
  if (const auto number = parse_number<Real>(text)) return ValueView::real(*number);
  // Some libraries call a subnormal number out of range.
  const std::string terminated(text);
  char* end = nullptr;
  const double number = std::strtod(terminated.c_str(), &end);
  if (text.empty() || *end != '\0') throw_unreadable("a floating-point number");
  return ValueView::real(static_cast<Real>(number));
}

// JSON would lose a key's identity, or the way back, for these.
bool is_plain_array(const Shape& shape, std::string_view text) {
  const Shape::Kind element = shape.parts.at(0).kind;
  return !text.starts_with('[') && element != Shape::Kind::kArray &&
         element != Shape::Kind::kComposite && element != Shape::Kind::kJson;
}

// Sets such a key apart from a plain array: it is stored as a JSON string of the source's text.
std::string array_key_text(std::string_view json, const Shape& shape) {
  std::string text = array_from_json(json, shape);
  if (!json.starts_with('"')) return text;
  std::string unquoted;
  for (std::size_t i = 1; i + 1 < text.size(); ++i) unquoted += text[text[i] == '\\' ? ++i : i];
  return unquoted;
}

}  // namespace

RowCodec::RowCodec(const TableSchema& schema) {
  for (const Column& column : schema.columns) {
    const bool as_text = column.type.kind == TypeKind::kText;
    fields_.push_back({as_text ? Shape() : Encoding::of(column).shape});
  }
  for (const std::size_t column : schema.key) {
    fields_[column].in_key = true;
    // A bound found by arithmetic need not be a valid value of a domain.
    const bool integer = schema.columns[column].type.kind == TypeKind::kInteger;
    key_types_.emplace_back(column, integer ? "bigint" : schema.columns[column].source_type);
  }
}

ValueView RowCodec::decode(const Field& field, std::string_view text) {
  switch (field.shape.kind) {
    case Shape::Kind::kBoolean: return ValueView::integer(text == "t" ? 1 : 0);
    case Shape::Kind::kInteger:
      if (const auto number = parse_number<std::int64_t>(text)) return ValueView::integer(*number);
      throw_unreadable("an integer");
    case Shape::Kind::kFloat: return decode_real<float>(text);
    case Shape::Kind::kDouble: return decode_real<double>(text);
    case Shape::Kind::kBytea:
      converted_.clear();
      if (text.starts_with("\\x") && append_from_hex(converted_, text.substr(2))) {
        return ValueView::bytes(converted_);
      }
      throw_unreadable("a bytea");
    case Shape::Kind::kTimestampTz:
      if (text.ends_with("+00")) text.remove_suffix(3);
      return ValueView::text(text);
    case Shape::Kind::kArray:
      converted_.clear();
      if (field.in_key && !is_plain_array(field.shape, text)) {
        append_json_string(converted_, text);
      } else {
        append_array_as_json(converted_, text, field.shape);
      }
      return ValueView::text(converted_);
    default: return ValueView::text(text);
  }
}

void RowCodec::append_value(RowBatch& rows, std::size_t column, std::string_view text) {
  rows.append(decode(fields_[column], text));
}

// COPY TO writes no octal or hex escapes.
std::string_view RowCodec::unescape(std::string_view text) {
  constexpr std::string_view kLetters = "bfnrtv";
  unescaped_.clear();
  for (std::size_t slash = 0; (slash = text.find('\\')) < text.size() - 1 && !text.empty();) {
    const std::size_t index = kLetters.find(text[slash + 1]);
    unescaped_ += text.substr(0, slash);
    unescaped_ += index == std::string_view::npos ? text[slash + 1] : "\b\f\n\r\t\v"[index];
    text.remove_prefix(slash + 2);
  }
  return unescaped_ += text;
}

void RowCodec::append_copy_line(RowBatch& rows, std::string_view line) {
  if (!line.ends_with('\n')) throw_unreadable("a row");
  line.remove_suffix(1);
  const bool has_escapes = line.find('\\') != std::string_view::npos;
  for (std::size_t column = 0; column < fields_.size(); ++column) {
    const std::size_t tab = line.find('\t');
    if ((tab == std::string_view::npos) != (column + 1 == fields_.size()))
      throw_unreadable("a row");
    const std::string_view text = line.substr(0, tab);
    line.remove_prefix(tab + 1);
    if (has_escapes && text == "\\N") {
      rows.append({});
    } else {
      rows.append(decode(fields_[column], has_escapes ? unescape(text) : text));
    }
  }
}

std::string RowCodec::key_literal(const Key& key) const {
  std::string row;
  for (std::size_t part = 0; part < key_types_.size(); ++part) {
    const auto& [column, type] = key_types_[part];
    const ValueView value = key.at(part).view();
    std::string text = to_display(value);
    if (value.kind() == ValueKind::kBytes) text.front() = '\\';
    if (const Shape& shape = fields_[column].shape; shape.kind == Shape::Kind::kArray) {
      text = array_key_text(text, shape);
    }
    row += fmt::format("{}{}::{}", part == 0 ? "(" : ", ", literal(text), type);
  }
  return row + ')';
}

}  // namespace millrace::postgres
