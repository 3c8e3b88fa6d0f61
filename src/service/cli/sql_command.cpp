#include "service/cli/sql_command.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "core/error.h"
#include "service/cli/input_files.h"
#include "service/cli/prompt.h"
#include "sql/syntax/script.h"

namespace millrace::cli {
namespace {

std::string script_of(const SqlOptions& options) {
  if (options.statements) return *options.statements;
  if (options.file.empty() || options.file == "-") return read_text(std::cin, "the input");
  return read_text_file(options.file);
}

// Asks for the password, and keeps it in `address`, if one is needed and someone is there to type.
ServiceClient log_in(ServiceAddress& address) {
  try {
    return ServiceClient(address);
  } catch (const Error& error) {
    const bool can_ask = address.password.empty() && isatty(STDIN_FILENO) != 0;
    if (error.reason() != Reason::kSourceDenied || !can_ask) throw;
  }
  const char* typed = getpass(fmt::format("Password for {}: ", address.user).c_str());
  address.password = typed != nullptr ? typed : "";
  return ServiceClient(address);
}

}  // namespace

void run_script(ServiceClient& client, std::string_view script, OutputFormat format,
                std::ostream& out, std::ostream& warnings) {
  sql::ScriptReader reader(script);
  while (const auto statement = reader.next()) {
    try {
      const ServiceClient::Outcome outcome = client.run(statement->text, format, out);
      out.flush();
      for (const std::string& text : outcome.warnings) warnings << "warning: " << text << '\n';
    } catch (const Error& error) {
      const auto line = std::ranges::count(script.substr(0, statement->offset), '\n') + 1;
      if (line == 1) throw;
      throw Error(error.reason(), "in the statement that starts on line {}: {}", line,
                  error.what());
    }
  }
  if (!out) throw Error(Reason::kStorageError, "cannot write the output.");
}

void run_sql(const SqlOptions& options) {
  ServiceAddress address = options.address;
  if (!address.ssl_ca.empty() && address.ssl_mode < SslMode::kVerifyCa) {
    std::cerr << "warning: --ssl-ca has no effect with --ssl-mode " << to_string(address.ssl_mode)
              << ". Set that to verify-full.\n";
  }
  if (!options.password_file.empty()) address.password = read_password_file(options.password_file);
  const OutputFormat format = options.format.value_or(
      isatty(STDOUT_FILENO) != 0 ? OutputFormat::kTable : OutputFormat::kTsv);
  if (!options.statements && options.file.empty() && isatty(STDIN_FILENO) != 0) {
    ServiceClient client = log_in(address);
    return run_prompt(std::move(client), address, format);
  }
  const std::string script = script_of(options);
  ServiceClient client = log_in(address);
  run_script(client, script, format, std::cout, std::cerr);
}

}  // namespace millrace::cli
