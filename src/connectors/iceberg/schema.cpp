#include "connectors/iceberg/schema.h"

#include <algorithm>
#include <array>

#include "connectors/lake/documents.h"
#include "core/text.h"

namespace millrace::iceberg {
namespace {

using enum Field::Kind;

constexpr int kDecimalDigitsMax = 38;

struct Primitive {
  std::string_view name;
  Field::Kind kind;
};
constexpr auto kPrimitives = std::to_array<Primitive>({{"boolean", kBoolean},
                                                       {"int", kInt},
                                                       {"long", kLong},
                                                       {"float", kFloat},
                                                       {"double", kDouble},
                                                       {"date", kDate},
                                                       {"time", kTime},
                                                       {"timestamp", kTimestamp},
                                                       {"timestamptz", kTimestampTz},
                                                       {"uuid", kUuid},
                                                       {"string", kString},
                                                       {"binary", kBinary}});

void set_primitive(const std::string& type, Field& field) {
  const auto* known = std::ranges::find(kPrimitives, type, &Primitive::name);
  field.kind = known == kPrimitives.end() ? kOther : known->kind;
  const std::size_t open = type.find_first_of("([");
  if (open != std::string::npos) {
    const auto sizes =
        split_unquoted(std::string_view(type).substr(open + 1, type.size() - open - 2), ',');
    field.precision = parse_number<int>(sizes.front()).value_or(0);
    field.scale = sizes.size() > 1 ? parse_number<int>(sizes.back()).value_or(-1) : 0;
  }
  if (type.starts_with("fixed[")) field.kind = kBinary;
  if (type.starts_with("decimal(") && field.precision > 0 && field.precision <= kDecimalDigitsMax &&
      field.scale >= 0 && field.scale <= field.precision) {
    field.kind = kDecimal;
  }
  if (field.kind == kOther) field.other_type = type;
}

Fields parse_fields(const Json& record);

Field parse_field(int id, std::string name, bool required, const Json& type) {
  Field field{.id = id, .name = std::move(name), .required = required};
  if (type.is_string()) {
    set_primitive(type, field);
    return field;
  }
  const auto part = [&](const std::string& word) {
    return parse_field(type.at(word + "-id"), word, type.value(word + "-required", true),
                       type.at(word));
  };
  if (type.at("type") == "list") {
    field.kind = kList;
    field.children = {part("element")};
  } else if (type.at("type") == "map") {
    field.kind = kMap;
    field.children = {part("key"), part("value")};
  } else {
    field.kind = kStruct;
    field.children = parse_fields(type);
  }
  return field;
}

Fields parse_fields(const Json& record) {
  Fields fields;
  for (const Json& field : record.at("fields")) {
    fields.push_back(
        parse_field(field.at("id"), field.at("name"), field.at("required"), field.at("type")));
  }
  return fields;
}

// Of the nested types, we write only lists.
Json type_json(const Field& field) {
  if (field.kind != kList) return type_text(field);
  const Field& element = field.children.at(0);
  return {{"type", "list"},
          {"element-id", element.id},
          {"element-required", element.required},
          {"element", type_json(element)}};
}

}  // namespace

Schema parse_schema(const Json& json) {
  return {parse_fields(json), lake::optional_member<std::vector<int>>(json, "identifier-field-ids")
                                  .value_or(std::vector<int>())};
}

Json schema_json(const Schema& schema, int id) {
  Json fields = Json::array();
  for (const Field& field : schema.fields) {
    fields.push_back({{"id", field.id},
                      {"name", field.name},
                      {"required", field.required},
                      {"type", type_json(field)}});
  }
  return {{"type", "struct"},
          {"schema-id", id},
          {"identifier-field-ids", schema.identifier_ids},
          {"fields", fields}};
}

std::string type_text(const Field& field) {
  if (field.kind == kDecimal) return fmt::format("decimal({}, {})", field.precision, field.scale);
  if (field.kind == kBinary && field.precision > 0)
    return fmt::format("fixed[{}]", field.precision);
  if (field.kind == kOther) return field.other_type;
  if (field.kind == kStruct) return "struct";
  if (field.is_nested())
    return fmt::format("{}<{}>", field.kind == kList ? "list" : "map",
                       join_each(field.children, ", ", type_text));
  return std::string(std::ranges::find(kPrimitives, field.kind, &Primitive::kind)->name);
}

int highest_id(const Fields& fields) {
  int highest = 0;
  for (const Field& field : fields)
    highest = std::max({highest, field.id, highest_id(field.children)});
  return highest;
}

Fields parse_name_mapping(const Json& json) {
  Fields fields;
  for (const Json& entry : json) {
    if (!entry.contains("field-id")) continue;
    for (const Json& name : entry.at("names")) {
      fields.push_back({.id = entry.at("field-id"),
                        .name = name,
                        .children = parse_name_mapping(lake::member(entry, "fields"))});
    }
  }
  return fields;
}

}  // namespace millrace::iceberg
