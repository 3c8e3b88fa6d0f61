#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include "service/cli/service_client.h"

namespace millrace::cli {

struct SqlOptions {
  ServiceAddress address;
  std::string password_file;
  std::optional<std::string> statements;
  std::string file;
  std::optional<OutputFormat> format;  // unset: a table on a terminal, else TSV
};

// `millrace sql`. Throws at the first statement that fails, except at the prompt.
void run_sql(const SqlOptions& options);

void run_script(ServiceClient& client, std::string_view script, OutputFormat format,
                std::ostream& out, std::ostream& warnings);

}  // namespace millrace::cli
