#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <map>
#include <string>

#include "service/cli/serve.h"
#include "service/cli/sql_command.h"

namespace millrace::cli {
namespace {

constexpr int kUsageExitCode = 2;

CLI::Range port_range() { return {0, UINT16_MAX}; }

void add_serve_command(CLI::App& app, ServeOptions& options) {
  CLI::App* command = app.add_subcommand("serve", "Run the service");
  command->option_defaults()->always_capture_default();
  command->add_option("--data-dir", options.data_dir, "Folder for jobs and embedded databases");
  command->add_option("--bind", options.bind, "Loopback address to listen on");
  command->add_option("--port", options.port, "Port for MySQL clients")->check(port_range());
  command->add_option("--http-port", options.http_port, "Port for /healthz and /readyz")
      ->check(port_range());
  command->add_option("--log-level", options.log_level, "debug, info, warning, error or off");
  command->add_flag("--no-statistics", options.no_statistics,
                    "Keep none for embedded tables, whose joins then run as written");
  command->callback([&options] { serve(options); });
}

void add_sql_command(CLI::App& app, SqlOptions& options) {
  CLI::App* command = app.add_subcommand(
      "sql", "Send statements to the service: from -e, -f, standard input or a prompt");
  CLI::Option* execute = command->add_option_function<std::string>(
      "-e,--execute", [&options](const std::string& text) { options.statements = text; },
      "Statements to run");
  command->add_option("-f,--file", options.file, "File of statements to run")->excludes(execute);
  ServiceAddress& address = options.address;
  command->add_option("--host", address.host, "The service's host")->capture_default_str();
  command->add_option("--port", address.port, "Its SQL port")
      ->check(port_range())
      ->capture_default_str();
  command->add_option("--user", address.user, "User to log in as")->capture_default_str();
  command->add_option("--password-file", options.password_file, "File that holds the password");
  const std::map<std::string, OutputFormat> formats{
      {"table", OutputFormat::kTable}, {"tsv", OutputFormat::kTsv}, {"json", OutputFormat::kJson}};
  command
      ->add_option_function<std::string>(
          "--format",
          [&options, formats](const std::string& name) { options.format = formats.at(name); },
          "Output format; by default table on a terminal, else tsv")
      ->check(CLI::IsMember(formats));
  command->callback([&options] { run_sql(options); });
}

int run_command_line(int count, char** arguments) {
  CLI::App app("Millrace keeps copies of database tables exact and current.", "millrace");
  app.set_version_flag("--version", "millrace " MILLRACE_VERSION);
  app.require_subcommand(0, 1);
  ServeOptions serve_options;
  SqlOptions sql_options;
  add_serve_command(app, serve_options);
  add_sql_command(app, sql_options);
  try {
    app.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? EXIT_SUCCESS : kUsageExitCode;
  }
  if (!app.get_subcommands().empty()) return EXIT_SUCCESS;
  std::cerr << app.help();
  return kUsageExitCode;
}

}  // namespace
}  // namespace millrace::cli

int main(int count, char** arguments) {
  try {
    return millrace::cli::run_command_line(count, arguments);
  } catch (const std::exception& error) {
    std::cerr << "millrace: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
