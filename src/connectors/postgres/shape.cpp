#include "connectors/postgres/shape.h"

#include <sstream>

#include "core/error.h"
#include "core/text.h"

namespace millrace::postgres {
namespace {

// Words with spaces between: the kind, the delimiter and the field's name in hex, the number of
// parts, then the parts. The last two are left out for a plain value.
void print_shape(const Shape& shape, std::string& out) {
  out += fmt::format(" {}", static_cast<char>(shape.kind));
  if (shape.parts.empty() && shape.field_name.empty()) return;
  out += fmt::format("{} {}", to_hex(shape.delimiter + shape.field_name), shape.parts.size());
  for (const Shape& part : shape.parts) print_shape(part, out);
}

Shape read_shape(std::istream& in) {
  std::string word;
  std::string details;
  if (!(in >> word) || !append_from_hex(details, std::string_view(word).substr(1))) {
    throw Error(Reason::kDamaged, "a stored column has an encoding that cannot be read");
  }
  Shape shape{static_cast<Shape::Kind>(word.front())};
  if (details.empty()) return shape;
  shape.delimiter = details.front();
  shape.field_name = details.substr(1);
  std::size_t count = 0;
  for (in >> count; count > 0; --count) shape.parts.push_back(read_shape(in));
  return shape;
}

}  // namespace

Encoding Encoding::of(const Column& column) {
  Encoding encoding;
  std::istringstream in(column.encoding);
  in >> encoding.type_oid >> encoding.type_modifier;
  encoding.shape = read_shape(in);
  std::getline(in >> std::ws, encoding.portable_type);
  return encoding;
}

std::string Encoding::to_string() const {
  std::string text = fmt::format("{} {}", type_oid, type_modifier);
  print_shape(shape, text);
  return text + ' ' + portable_type;
}

}  // namespace millrace::postgres
