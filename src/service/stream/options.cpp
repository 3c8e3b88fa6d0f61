#include "service/stream/options.h"

#include "connectors/sqlite/catalog.h"
#include "core/text.h"

namespace millrace::stream {
namespace {

std::string take_argument(Properties& arguments, const std::string& key) {
  const auto taken = arguments.extract(key);
  return taken ? std::string(trim(taken.mapped())) : "";
}

}  // namespace

std::string mirror_name(const std::string& uid) {
  return std::string(embedded::kMirrorPrefix) + uid;
}

bool includes_delete_sign(const Properties& arguments) {
  const auto given = arguments.find("include_delete_sign");
  return given != arguments.end() && equals_ignoring_case(trim(given->second), "true");
}

JobDefinition mirror_job(const std::string& uid, JobDefinition definition, Findings& findings) {
  Properties& arguments = definition.source;
  for (const auto& [key, value] : arguments) {
    if (key == "include_tables" || key == "exclude_tables" || key.ends_with(".target_table")) {
      findings.problem(R"(cdc_stream does not take "{}". Name its one table with "table".)", key);
    }
  }
  take_argument(arguments, "type");
  const std::string sign = to_lower(take_argument(arguments, "include_delete_sign"));
  if (!sign.empty() && sign != "true" && sign != "false") {
    findings.problem("include_delete_sign is '{}'. Use true or false.", sign);
  }
  const std::string table = take_argument(arguments, "table");
  const auto pattern = TablePattern::parse(table);
  if (!pattern || !pattern->is_plain() || split_unquoted(table, ',').size() != 1) {
    findings.problem(R"(cdc_stream needs "table" = one table or schema.table, with no wildcard.)");
  } else {
    arguments["include_tables"] = table;
  }
  // The statement has no list of target properties.
  if (auto existing = arguments.extract("existing_tables")) {
    definition.target.insert(std::move(existing));
  }
  definition.target["target_name"] = mirror_name(uid);
  return definition;
}

}  // namespace millrace::stream
