#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "connectors/lake/storage.h"
#include "core/json.h"

// Helps with the JSON in which both lakes describe their tables, and in which Avro is handed on.
namespace millrace::lake {

// Runs `read`, and blames the file if its content has not the expected shape.
template <typename Read>
auto reading(std::string_view path, Read read) {
  try {
    return read();
  } catch (const Json::exception& error) {
    throw_damaged(path, error.what());
  }
}

// Refuses nesting so deep that working through it could overflow the stack.
inline Json parse_document(std::string_view path, std::string_view text) {
  constexpr int kDepthMax = 200;
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\\') ++at;
    if (c == '"') quoted = !quoted;
    if (!quoted)
      depth += static_cast<int>(c == '{' || c == '[') - static_cast<int>(c == '}' || c == ']');
    if (depth > kDepthMax) throw_damaged(path, "it is nested too deeply");
  }
  return reading(path, [&] { return Json::parse(text); });
}

// Null if the object lacks it.
inline const Json& member(const Json& object, std::string_view name) {
  static const Json nothing;
  const auto found = object.find(name);
  return found == object.end() ? nothing : *found;
}

template <typename T>
std::optional<T> optional_member(const Json& object, std::string_view name) {
  const Json& value = member(object, name);
  return value.is_null() ? std::nullopt : std::optional(value.get<T>());
}

inline std::string text_member(const Json& object, std::string_view name) {
  return optional_member<std::string>(object, name).value_or("");
}

inline std::int64_t number_member(const Json& object, std::string_view name,
                                  std::int64_t fallback = 0) {
  return optional_member<std::int64_t>(object, name).value_or(fallback);
}

}  // namespace millrace::lake
