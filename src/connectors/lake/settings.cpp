#include "connectors/lake/settings.h"

#include <cstdlib>

#include "core/error.h"
#include "core/text.h"

namespace millrace::lake {

std::string setting(const Properties& properties, std::string_view key,
                    std::initializer_list<const char*> variables) {
  const auto given = properties.find(key);
  if (given != properties.end()) return std::string(trim(given->second));
  for (const char* name : variables) {
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') return value;
  }
  return "";
}

AwsLogin AwsLogin::of(const Properties& properties) {
  const auto part = [&](std::string_view key, const char* variable) {
    return properties.contains("s3.access_key") ? setting(properties, key)
                                                : setting({}, "", {variable});
  };
  AwsLogin login{setting(properties, "s3.region", {"AWS_REGION", "AWS_DEFAULT_REGION"}),
                 part("s3.access_key", "AWS_ACCESS_KEY_ID"),
                 part("s3.secret_key", "AWS_SECRET_ACCESS_KEY"),
                 part("s3.session_token", "AWS_SESSION_TOKEN")};
  if (login.access_key.empty() != login.secret_key.empty() ||
      properties.contains("s3.access_key") != properties.contains("s3.secret_key")) {
    throw Error(Reason::kInvalid, R"(set both "s3.access_key" and "s3.secret_key", or neither.)");
  }
  if (login.region.empty()) login.region = "us-east-1";
  if (login.region.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") !=
      std::string::npos) {
    throw Error(Reason::kInvalid, "s3.region is '{}'. Give one such as eu-west-1.", login.region);
  }
  return login;
}

}  // namespace millrace::lake
