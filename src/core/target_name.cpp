#include "core/target_name.h"

#include "core/text.h"

namespace millrace {

std::string spell_target(const TableName& name, std::string_view own_schema) {
  const auto spell = [](const std::string& part) {
    return part.find_first_of(".\"") == std::string::npos ? part : quote(part);
  };
  if (name.schema == own_schema) return spell(name.table);
  return spell(name.schema) + '.' + spell(name.table);
}

TableName parse_target(std::string_view target, std::string_view own_schema) {
  TableName name{std::string(own_schema), ""};
  bool quoted = false;
  bool has_schema = false;
  for (std::size_t i = 0; i < target.size(); ++i) {
    if (quoted && target.substr(i, 2) == "\"\"") {
      name.table += target[i++];
    } else if (target[i] == '"') {
      quoted = !quoted;
    } else if (target[i] == '.' && !quoted && !has_schema) {
      name = {name.table, ""};
      has_schema = true;
    } else {
      name.table += target[i];
    }
  }
  return name;
}

}  // namespace millrace
