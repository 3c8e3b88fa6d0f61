#include "connectors/postgres/array_json.h"

#include <utility>

#include "connectors/postgres/nested_text.h"
#include "core/text.h"

namespace millrace::postgres {
namespace {

using ShapeKind = Shape::Kind;

void append_as_json(std::string& out, std::string_view text, const Shape& shape);

void append_composite(std::string& out, std::string_view text, const Shape& shape) {
  ByteReader in(text);
  out += '{';
  // A type that has lost or gained fields since is a schema change, and is dealt with as one.
  for (const Shape& field : shape.parts) {
    if (in.byte() == ')') break;
    if (&field != &shape.parts.front()) out += ',';
    append_json_string(out, field.field_name);
    out += ':';
    if (const auto value = take_field(in)) {
      append_as_json(out, *value, field);
    } else {
      out += "null";
    }
  }
  out += '}';
}

std::string iso_timestamp(std::string_view text, bool zoned) {
  std::string iso(text);
  const std::size_t space = iso.find(' ');
  if (space == std::string::npos) return iso;
  iso[space] = 'T';
  const std::size_t zone = iso.find("+00", space);
  if (zoned && zone != std::string::npos) iso.insert(zone + 3, ":00");
  return iso;
}

void append_as_json(std::string& out, std::string_view text, const Shape& shape) {
  switch (shape.kind) {
    case ShapeKind::kBoolean: out += text == "t" ? "true" : "false"; return;
    case ShapeKind::kInteger:
    case ShapeKind::kNumeric:
    case ShapeKind::kFloat:
    case ShapeKind::kDouble:
      if (text.find_first_of("NI") != std::string_view::npos) break;  // NaN or Infinity
      [[fallthrough]];
    case ShapeKind::kJson: out += text; return;
    case ShapeKind::kTimestamp:
    case ShapeKind::kTimestampTz:
      return append_json_string(out, iso_timestamp(text, shape.kind == ShapeKind::kTimestampTz));
    case ShapeKind::kArray: return append_array_as_json(out, text, shape);
    case ShapeKind::kComposite: return append_composite(out, text, shape);
    case ShapeKind::kBytea:
    case ShapeKind::kText: break;
  }
  append_json_string(out, text);
}

// Undoes append_json_string, after the opening quote.
std::string take_json_string(ByteReader& in) {
  constexpr std::string_view kLetters = "bfnrt";
  std::string text;
  while (!take_if(in, '"')) {
    if (!take_if(in, '\\')) {
      text += in.take(1);
    } else if (take_if(in, 'u')) {
      append_from_hex(text, in.take(4).substr(2));
    } else {
      const char letter = in.take(1).front();
      const std::size_t index = kLetters.find(letter);
      text += index == std::string_view::npos ? letter : "\b\f\n\r\t"[index];
    }
  }
  return text;
}

}  // namespace

void append_array_as_json(std::string& out, std::string_view text, const Shape& shape) {
  ByteReader in(text);
  in.take(text.find('{'));
  while (!in.empty()) {
    if (take_if(in, '{')) {
      out += '[';
    } else if (take_if(in, '}')) {
      out += ']';
    } else if (take_if(in, shape.delimiter)) {
      out += ',';
    } else if (const auto element = take_element(in, shape.delimiter)) {
      append_as_json(out, *element, shape.parts.at(0));
    } else {
      out += "null";
    }
  }
}

std::string array_from_json(std::string_view json, const Shape& shape) {
  std::string text;
  for (ByteReader in(json); !in.empty();) {
    const char c = in.take(1).front();
    if (c != '"') {
      // null, true and false are as good as NULL, t and f.
      text += c == '[' ? '{' : c == ']' ? '}' : c == ',' ? shape.delimiter : c;
      continue;
    }
    text += '"';
    for (const char inner : take_json_string(in)) {
      if (inner == '"' || inner == '\\') text += '\\';
      text += inner;
    }
    text += '"';
  }
  return text;
}

}  // namespace millrace::postgres
