#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <string_view>

#include "core/error.h"
#include "core/followed_table.h"
#include "core/job_definition.h"
#include "core/split.h"

// The stored form of core's types. Slow to compile: include it only in files that define one.

// A missing member keeps its default, so a later release may add members without a migration.
#define MILLRACE_JSON_READ(member) \
  if (const auto found = json.find(#member); found != json.end()) found->get_to(value.member);
#define MILLRACE_JSON_WRITE(member) json[#member] = value.member;

// Defines to_json and from_json. The members' names are thereby part of the format.
#define MILLRACE_JSON_STRUCT(Type, ...)                                                    \
  void to_json(Json& json, const Type& value) {                                            \
    json = Json::object();                                                                 \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(MILLRACE_JSON_WRITE, __VA_ARGS__))            \
  }                                                                                        \
  void from_json(const Json& json, Type& value) { /* NOLINT(bugprone-macro-parentheses) */ \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(MILLRACE_JSON_READ, __VA_ARGS__))             \
  }

#define MILLRACE_JSON_DECLARE(Type)            \
  void to_json(Json& json, const Type& value); \
  void from_json(const Json& json, Type& value) /* NOLINT(bugprone-macro-parentheses) */

template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(nlohmann::json& json, const std::optional<T>& value) {
    json = value ? nlohmann::json(*value) : nlohmann::json();
  }
  static void from_json(const nlohmann::json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.get<T>());
  }
};

namespace millrace {

using Json = nlohmann::json;

MILLRACE_JSON_DECLARE(Value);
MILLRACE_JSON_DECLARE(Failure);
MILLRACE_JSON_DECLARE(LogPosition);
MILLRACE_JSON_DECLARE(TableName);
MILLRACE_JSON_DECLARE(TableState);
MILLRACE_JSON_DECLARE(TableSize);
MILLRACE_JSON_DECLARE(FollowedTable);
MILLRACE_JSON_DECLARE(CopyId);
MILLRACE_JSON_DECLARE(KeyRange);
MILLRACE_JSON_DECLARE(SplitId);
MILLRACE_JSON_DECLARE(Split);
MILLRACE_JSON_DECLARE(SplitProgress);
MILLRACE_JSON_DECLARE(JobDefinition);
MILLRACE_JSON_DECLARE(CatalogDefinition);

std::string dump_json(const Json& json);

// No record has any, and making an integer of a huge one is undefined. Throws kDamaged.
Json without_fractions(Json json);

template <typename T>
T parse_stored(std::string_view text) {
  try {
    return without_fractions(Json::parse(text)).get<T>();
  } catch (const Json::exception& error) {
    // Not its text, which may quote a password.
    throw Error(Reason::kDamaged, "a stored record cannot be read (JSON error {})", error.id);
  }
}

// For an enumeration that counts from 0 to `last` and has a `to_string`.
template <typename Enum>
Enum enum_from_json(const Json& json, Enum last) {
  for (int value = 0; value <= static_cast<int>(last); ++value) {
    if (json == to_string(static_cast<Enum>(value))) return static_cast<Enum>(value);
  }
  throw Error(Reason::kDamaged, "a stored record has the unknown word {}", dump_json(json));
}

}  // namespace millrace
