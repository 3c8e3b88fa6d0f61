#include "core/job_definition.h"

#include <utility>

#include "core/endpoint.h"
#include "core/text.h"

namespace millrace {

Properties without_secrets(Properties properties) {
  for (auto& [key, value] : properties) {
    const std::string name = to_lower(key);
    for (const std::string_view ending : {"password", "secret_key", "token", "credential"}) {
      if (name.ends_with(ending)) value = kMaskedSecret;
    }
    const bool is_address = name == "url" || name == "jdbc_url";
    if (is_address || value.find("://") != std::string::npos) value = mask_url(value);
  }
  return properties;
}

JobDefinition without_secrets(JobDefinition definition) {
  for (Properties* properties : {&definition.properties, &definition.source, &definition.target}) {
    *properties = without_secrets(std::move(*properties));
  }
  return definition;
}

}  // namespace millrace
