#include "connectors/postgres/nested_text.h"

namespace millrace::postgres {
namespace {

// Quoted, or up to one of `stops`.
std::string take_item(ByteReader& in, std::string_view stops) {
  if (!take_if(in, '"')) return std::string(in.take(in.rest().find_first_of(stops)));
  std::string item;
  while (!take_if(in, '"') || in.rest().starts_with('"')) {
    take_if(in, '\\');
    item += in.take(1);
  }
  return item;
}

}  // namespace

bool take_if(ByteReader& in, char c) {
  if (!in.rest().starts_with(c)) return false;
  in.byte();
  return true;
}

std::optional<std::string> take_element(ByteReader& in, char delimiter) {
  const bool quoted = in.rest().starts_with('"');
  std::string item = take_item(in, std::string{delimiter, '}'});
  if (!quoted && item == "NULL") return std::nullopt;
  return item;
}

std::optional<std::string> take_field(ByteReader& in) {
  if (in.rest().starts_with(',') || in.rest().starts_with(')')) return std::nullopt;
  return take_item(in, ",)");
}

}  // namespace millrace::postgres
