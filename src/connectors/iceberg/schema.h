#pragma once

#include <string>

#include "connectors/lake/field.h"
#include "core/json.h"

// Schemas in Iceberg's JSON.
namespace millrace::iceberg {

using lake::Field;
using lake::Fields;

struct Schema {
  Fields fields;
  std::vector<int> identifier_ids;
  bool operator==(const Schema&) const = default;
};

Schema parse_schema(const Json& json);
Json schema_json(const Schema& schema, int id);

// As in "decimal(10, 2)" or "list<int>".
std::string type_text(const Field& field);

int highest_id(const Fields& fields);

// Of the property schema.name-mapping.default: a field for each name, with no type.
Fields parse_name_mapping(const Json& json);

}  // namespace millrace::iceberg
