#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "core/job_definition.h"

namespace millrace::lake {

// The property, trimmed; or else the first of the environment variables that is set; or else empty.
std::string setting(const Properties& properties, std::string_view key,
                    std::initializer_list<const char*> variables = {});

// For Signature Version 4.
struct AwsLogin {
  std::string region;
  std::string access_key;  // empty for no login
  std::string secret_key;
  std::string session_token;

  // From the properties, or else wholly from the usual environment variables. No file is read, and
  // no metadata service is asked.
  static AwsLogin of(const Properties& properties);
};

}  // namespace millrace::lake
