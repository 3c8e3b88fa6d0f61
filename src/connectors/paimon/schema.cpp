#include "connectors/paimon/schema.h"

#include <algorithm>
#include <array>

#include "connectors/lake/documents.h"
#include "core/text.h"

namespace millrace::paimon {
namespace {

using enum Field::Kind;

struct NamedType {
  std::string_view name;
  Field::Kind kind;
  int width = 0;
};
constexpr auto kNamedTypes = std::to_array<NamedType>({{"boolean", kBoolean},
                                                       {"tinyint", kInt, 1},
                                                       {"smallint", kInt, 2},
                                                       {"int", kInt, 4},
                                                       {"bigint", kLong},
                                                       {"float", kFloat},
                                                       {"double", kDouble},
                                                       {"decimal", kDecimal, 10},
                                                       {"date", kDate},
                                                       {"time", kTime},
                                                       {"timestamp", kTimestamp, 6},
                                                       {"timestamp_ltz", kTimestampTz, 6},
                                                       {"char", kString},
                                                       {"varchar", kString},
                                                       {"string", kString},
                                                       {"binary", kBinary},
                                                       {"varbinary", kBinary},
                                                       {"bytes", kBinary}});

// Gives its width.
int set_atomic(const std::string& spelt, Field& field) {
  const std::string type = to_lower(spelt);
  const auto* known =
      std::ranges::find(kNamedTypes, type.substr(0, type.find_first_of("( ")), &NamedType::name);
  field.required = type.ends_with("not null");
  field.kind = known == kNamedTypes.end() ? kOther : known->kind;
  int width = known == kNamedTypes.end() ? 0 : known->width;
  if (const std::size_t open = type.find('('); open != std::string::npos) {
    const auto sizes =
        split_unquoted(std::string_view(type).substr(open + 1, type.find(')') - open - 1), ',');
    width = parse_number<int>(sizes.front()).value_or(0);
    field.scale = sizes.size() > 1 ? parse_number<int>(sizes.back()).value_or(0) : 0;
  }
  if (type.find("local time zone") != std::string::npos) field.kind = kTimestampTz;
  if (field.kind == kTimestamp || field.kind == kTimestampTz)
    field.precision = std::max(width - 6, 0);
  if (field.kind == kDecimal) field.precision = width;
  if (field.kind == kDecimal && (width < 1 || width > 38 || field.scale < 0 || field.scale > width))
    field.kind = kOther;
  if (field.kind == kOther) field.other_type = spelt;
  return width;
}

Field parse_field(int id, std::string name, const Json& type, int& width) {
  Field field{.id = id, .name = std::move(name)};
  if (type.is_string()) {
    width = set_atomic(type, field);
    return field;
  }
  int unused = 0;
  const std::string word = type.at("type");
  if (word.starts_with("ARRAY")) {
    field.kind = kList;
    field.children = {parse_field(0, "element", type.at("element"), unused)};
  } else if (word.starts_with("MAP")) {
    field.kind = kMap;
    field.children = {parse_field(0, "key", type.at("key"), unused),
                      parse_field(0, "value", type.at("value"), unused)};
  } else if (word.starts_with("ROW")) {
    field.kind = kStruct;
    for (const Json& child : type.at("fields"))
      field.children.push_back(
          parse_field(child.at("id"), child.at("name"), child.at("type"), unused));
  } else {
    field.kind = kOther;
    field.other_type = word;
  }
  return field;
}

}  // namespace

Schema::Schema(const Json& json, const std::string& path) {
  const auto places_of = [&](std::string_view list) {
    std::vector<std::size_t> places;
    for (const Json& name : lake::member(json, list)) {
      const Field* field = lake::find_field(fields, name.get<std::string>());
      if (field == nullptr) lake::throw_damaged(path, "a key names a column that it lacks");
      places.push_back(field - fields.data());
    }
    return places;
  };
  lake::reading(path, [&] {
    for (const Json& field : json.at("fields"))
      fields.push_back(
          parse_field(field.at("id"), field.at("name"), field.at("type"), widths.emplace_back()));
    if (fields.empty()) lake::throw_damaged(path, "it has no column");
    partition_key = places_of("partitionKeys");
    primary_key = places_of("primaryKeys");
    for (const auto& entry : lake::member(json, "options").items())
      options[entry.key()] = entry.value();
  });
}

std::string Schema::option(std::string_view key) const {
  const auto found = options.find(key);
  return found == options.end() ? "" : to_lower(found->second);
}

}  // namespace millrace::paimon
