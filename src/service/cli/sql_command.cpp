#include "service/cli/sql_command.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <system_error>

#include "core/error.h"
#include "service/cli/prompt.h"
#include "sql/script.h"

namespace millrace::cli {
namespace {

std::string read_stream(std::istream& in) { return {std::istreambuf_iterator<char>(in), {}}; }

std::string read_named_file(const std::string& path) {
  if (std::filesystem::is_directory(path)) {
    throw Error(Reason::kInvalid, "cannot read {}: it is a folder.", path);
  }
  std::ifstream in(path, std::ios::binary);
  if (in) return read_stream(in);
  throw Error(Reason::kNotFound, "cannot read {}: {}.", path,
              std::generic_category().message(errno));
}

std::string script_of(const SqlOptions& options) {
  if (options.statements) return *options.statements;
  if (options.file.empty() || options.file == "-") return read_stream(std::cin);
  return read_named_file(options.file);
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
  if (!options.password_file.empty()) {
    const std::string text = read_named_file(options.password_file);
    address.password = text.substr(0, text.find_first_of("\r\n"));
  }
  const OutputFormat format = options.format.value_or(
      isatty(STDOUT_FILENO) != 0 ? OutputFormat::kTable : OutputFormat::kTsv);
  if (!options.statements && options.file.empty() && isatty(STDIN_FILENO) != 0) {
    run_prompt(address, format);
    return;
  }
  const std::string script = script_of(options);
  ServiceClient client(address);
  run_script(client, script, format, std::cout, std::cerr);
}

}  // namespace millrace::cli
