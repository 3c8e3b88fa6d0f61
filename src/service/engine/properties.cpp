#include "service/engine/properties.h"

#include <utility>

#include "core/error.h"
#include "core/text.h"

namespace millrace {

bool is_plain_text(std::string_view text) {
  return is_utf8(text) && text.find('\0') == std::string_view::npos;
}

void check_text(const Properties& properties) {
  for (const auto& [key, value] : properties) {
    if (is_plain_text(key) && is_plain_text(value)) continue;
    throw Error(Reason::kInvalid, "the property \"{}\" is not UTF-8 text, or holds a NUL.", key);
  }
}

void merge_properties(Properties& properties, const Properties& changes) {
  using Twins = std::pair<const char*, const char*>;
  for (const auto& [one, other] : {Twins("url", "jdbc_url"), Twins("password", "password_file")}) {
    if (changes.contains(one)) properties.erase(other);
    if (changes.contains(other)) properties.erase(one);
  }
  for (const auto& [key, value] : changes) {
    const bool clears = value.empty() && key != "password";
    if (clears) {
      properties.erase(key);
    } else {
      properties[key] = value;
    }
  }
}

}  // namespace millrace
