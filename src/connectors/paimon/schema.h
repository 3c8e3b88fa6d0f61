#pragma once

#include <string>
#include <vector>

#include "connectors/lake/field.h"
#include "core/job_definition.h"
#include "core/json.h"

namespace millrace::paimon {

using lake::Field;
using lake::Fields;

// One file of a table's schema folder.
struct Schema {
  Schema(const Json& json, const std::string& path);

  // In lower case; empty if it is not set.
  std::string option(std::string_view key) const;

  Fields fields;
  // How many bytes or digits a binary row gives each of `fields`, where its kind does not say.
  std::vector<int> widths;
  std::vector<std::size_t> partition_key;  // these two index `fields`
  std::vector<std::size_t> primary_key;
  Properties options;
};

}  // namespace millrace::paimon
