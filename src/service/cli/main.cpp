#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <map>
#include <string>

#include "core/text.h"
#include "platform/log.h"
#include "service/cli/config_file.h"
#include "service/cli/input_files.h"
#include "service/cli/serve.h"
#include "service/cli/sql_command.h"
#include "service/cli/stop_signals.h"
#include "service/engine/backup.h"
#include "service/sync/run.h"

namespace millrace::cli {
namespace {

constexpr int kUsageExitCode = 2;
constexpr int kInterruptedExitCode = 130;
constexpr int kYearSeconds = 365 * 24 * 3600;
constexpr int kConnectionsMax = 100'000;

// What the command line says, and how its command ended.
struct Invocation {
  ServeOptions serve;
  std::string config_file;
  SqlOptions sql;
  sync::Options sync;
  std::string sync_log_level = "off";
  std::string backup_from = ServeOptions().data_dir;
  std::string backup_to;
  int exit_code = EXIT_SUCCESS;
};

// Says the same of any wrong value, where CLI11's own message depends on how it is wrong.
CLI::Validator whole_number(std::int64_t least, std::int64_t most) {
  return {[=](const std::string& text) {
            const auto number = parse_number<std::int64_t>(text);
            const bool fits =
                number && *number >= least && *number <= most && text == std::to_string(*number);
            return fits
                       ? ""
                       : fmt::format("'{}' is not a whole number from {} to {}", text, least, most);
          },
          ""};
}

CLI::Validator one_of(const std::vector<std::string>& words) {
  return {[=](const std::string& text) {
            const bool known = std::ranges::count(words, to_lower(text)) != 0;
            return known ? "" : fmt::format("'{}' is not one of {}", text, join(words));
          },
          ""};
}

CLI::App* add_command(CLI::App& app, const std::string& name, const std::string& description,
                      const std::string& examples) {
  CLI::App* command = app.add_subcommand(name, description);
  command->set_version_flag("--version", "millrace " MILLRACE_VERSION,
                            "Print the version and exit");
  command->option_defaults()->always_capture_default();
  command->footer("Examples:\n" + examples);
  return command;
}

void add_port(CLI::App& command, const std::string& flag, std::uint16_t& port,
              const std::string& description) {
  command.add_option(flag, port, description)
      ->type_name("PORT")
      ->check(whole_number(0, UINT16_MAX));
}

void add_log_level(CLI::App& command, std::string& level) {
  command.add_option("--log-level", level, "debug, info, warning, error or off")
      ->type_name("LEVEL")
      ->check(one_of({"debug", "info", "warning", "warn", "error", "off"}));
}

// A setting is a flag, and yields to the same flag on the command line.
void apply_config(CLI::App& command, const std::string& path) {
  std::vector<std::string_view> names;
  for (const CLI::Option* option : command.get_options()) {
    const std::string& name = option->get_lnames().front();
    if (name != "help" && name != "version" && name != "config") names.emplace_back(name);
  }
  const std::string text = read_text_file(path);
  std::size_t line = 0;
  try {
    for (const Setting& setting : parse_config(text, names)) {
      CLI::Option* option = command.get_option("--" + setting.name);
      if (option->count() > 0) continue;
      line = setting.line;
      option->add_result(setting.value)->run_callback();
    }
  } catch (const Error& error) {
    throw Error(Reason::kInvalid, "{}, {}", path, error.what());
  } catch (const CLI::Error& error) {
    throw Error(Reason::kInvalid, "{}, line {}: {}.", path, line, error.what());
  }
}

void add_serve_command(CLI::App& app, Invocation& run) {
  ServeOptions& options = run.serve;
  CLI::App* command =
      add_command(app, "serve", "Run the service, until SIGTERM or Ctrl-C", R"(  millrace serve
  millrace serve --bind 0.0.0.0 --root-password-file root.txt --tls-cert c.pem --tls-key k.pem)");
  const auto add_text = [&](const char* flag, const char* kind, std::string& text,
                            const char* what) {
    return command->add_option(flag, text, what)->type_name(kind);
  };
  add_text("--config", "FILE", run.config_file, "Lines of name = value, for any flag below");
  add_text("--data-dir", "DIR", options.data_dir, "Folder for jobs and embedded databases");
  add_text("--bind", "ADDRESS", options.bind, "Beyond loopback, root needs a password");
  add_port(*command, "--port", options.port, "For MySQL clients");
  add_port(*command, "--http-port", options.http_port, "For the dashboard, metrics and probes");
  add_text("--root-password-file", "FILE", options.root_password_file,
           "Its first line becomes root's password");
  add_text("--tls-cert", "FILE", options.tls_cert, "Certificate for both ports, in PEM form");
  add_text("--tls-key", "FILE", options.tls_key, "Its key");
  command->add_flag("--require-tls", options.require_tls, "Refuse SQL clients that use none");
  command->add_option("--max-connections", options.max_connections, "Of SQL clients")
      ->type_name("N")
      ->check(whole_number(1, kConnectionsMax));
  command
      ->add_option("--idle-timeout", options.idle_timeout, "Drop a SQL client that is idle so long")
      ->type_name("SECONDS")
      ->check(whole_number(1, kYearSeconds));
  add_log_level(*command, options.log_level);
  add_text("--log-format", "FORMAT", options.log_format, "text or json")
      ->check(one_of({"text", "json"}));
  command->add_flag("--no-statistics", options.no_statistics,
                    "Keep none for embedded tables; SQLite orders their joins");
  command->callback([&run, command] {
    if (!run.config_file.empty()) apply_config(*command, run.config_file);
    serve(run.serve);
  });
}

void add_sql_command(CLI::App& app, SqlOptions& options) {
  CLI::App* command = add_command(
      app, "sql", "Send statements to the service: from a prompt, -e, -f or standard input",
      R"(  millrace sql
  millrace sql -e 'SHOW JOBS' --format json)");
  const auto add_choice = [&](const char* flags, const char* kind, const char* what,
                              const std::function<void(const std::string&)>& take) {
    return command->add_option_function<std::string>(flags, take, what)->type_name(kind);
  };
  CLI::Option* execute = add_choice("-e,--execute", "SQL", "Statements to run",
                                    [&](const std::string& text) { options.statements = text; });
  command->add_option("-f,--file", options.file, "File of statements to run")
      ->type_name("FILE")
      ->excludes(execute);
  ServiceAddress& address = options.address;
  command->add_option("--host", address.host, "The service's host")->type_name("HOST");
  add_port(*command, "--port", address.port, "Its SQL port");
  command->add_option("--user", address.user, "User to log in as")->type_name("NAME");
  command->add_option("--password-file", options.password_file, "Else a terminal asks, if need be")
      ->type_name("FILE");
  add_choice("--ssl-mode", "MODE", "disable, prefer (default), require, verify-ca or verify-full",
             [&](const std::string& name) {
               const std::optional<SslMode> mode = ssl_mode_named(name);
               if (!mode) throw CLI::ValidationError("--ssl-mode", "'" + name + "' is no mode");
               address.ssl_mode = *mode;
             });
  command->add_option("--ssl-ca", address.ssl_ca, "Certificate to verify the service's with")
      ->type_name("FILE");
  const std::map<std::string, OutputFormat> formats{
      {"table", OutputFormat::kTable}, {"tsv", OutputFormat::kTsv}, {"json", OutputFormat::kJson}};
  add_choice("--format", "FORMAT", "table (default on a terminal), tsv or json",
             [&, formats](const std::string& name) { options.format = formats.at(to_lower(name)); })
      ->check(one_of({"table", "tsv", "json"}));
  command->callback([&options] { run_sql(options); });
}

void add_sync_command(CLI::App& app, Invocation& run) {
  sync::Options& options = run.sync;
  CLI::App* command = add_command(
      app, "sync",
      "Copy a database and keep the copy current, with no service; resumes when run again",
      R"(  millrace sync postgres://app@db/shop shop.sqlite
  millrace sync mysql://app@old/shop postgres://app@new/shop --set password_file=old.txt --once
  millrace sync postgres://app@db/shop shop.sqlite --drop)");
  command
      ->add_option("SOURCE_URL", options.source_url,
                   "postgres://user:password@host/db, or mysql://")
      ->type_name("")
      ->required();
  command
      ->add_option("TARGET", options.target, "A SQLite file, a postgres:// URL or iceberg:FOLDER")
      ->type_name("")
      ->required();
  command->add_option("--tables", options.tables, "Only these, such as orders,audit_*")
      ->type_name("LIST");
  command->add_option("--set", options.settings, "A property of the job, its source or its target")
      ->type_name("KEY=VALUE")
      ->default_str("")
      ->allow_extra_args(false);
  command
      ->add_option("--target-schema", options.target_schema,
                   "In PostgreSQL, or the namespace in Iceberg")
      ->type_name("NAME");
  CLI::Option* once =
      command->add_flag("--once", options.once, "Copy to a consistent point, clean up, and exit");
  CLI::Option* resync = command->add_flag("--resync", options.resync, "Copy every table again");
  CLI::Option* drop = command->add_flag("--drop", options.drop, "Remove the slot; keep the copy")
                          ->excludes(once, resync);
  command->add_flag("--force", options.force, "Even if the source is out of reach")->needs(drop);
  command
      ->add_option("--data-dir", options.data_dir,
                   "For its state; else beside the file, or in HOME")
      ->type_name("DIR");
  add_log_level(*command, run.sync_log_level);
  command->callback([&run] {
    log::set_level(log::level_named(run.sync_log_level));
    prepare_process();
    const StopSignals signals(kInterruptedExitCode);
    if (!sync::run(run.sync, signals.token())) run.exit_code = kInterruptedExitCode;
  });
}

void add_backup_command(CLI::App& app, Invocation& run) {
  CLI::App* command = add_command(app, "backup", "Copy a data folder, which may be in use",
                                  R"(  millrace backup /backups/monday --data-dir /var/lib/millrace
  millrace serve --data-dir /backups/monday    # restores it, with its jobs paused)");
  command->add_option("TO_DIR", run.backup_to, "A new or empty folder")->type_name("")->required();
  command->add_option("--data-dir", run.backup_from, "The folder to copy")->type_name("DIR");
  command->callback([&run] {
    prepare_process();
    const BackupReport report = back_up(run.backup_from, run.backup_to);
    std::cout << fmt::format("Backed up to {}. Databases: {}. Jobs, paused in the copy: {}.\n",
                             run.backup_to, report.databases, report.jobs);
  });
}

// What is left over could be a password, or a URL with one.
std::string usage_message(const CLI::App* app, const CLI::Error& error) {
  const std::vector<CLI::App*> commands = app->get_subcommands();
  std::string what = error.what();
  if (dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr) {
    const std::string first = app->remaining(/*recurse=*/true).at(0);
    const bool is_safe = first.starts_with("--") || (commands.empty() && !first.starts_with('-') &&
                                                     first.find(':') == std::string::npos);
    what = is_safe ? fmt::format("'{}' is not known", first.substr(0, first.find('=')))
                   : "an argument is not known, or is one too many";
  }
  return fmt::format("millrace: {}. See millrace {}--help.\n", what,
                     commands.empty() ? "" : commands.front()->get_name() + ' ');
}

int run_command_line(int count, char** arguments) {
  CLI::App app("Millrace keeps copies of PostgreSQL and MySQL tables exact and current.",
               "millrace");
  app.set_version_flag("--version", "millrace " MILLRACE_VERSION, "Print the version and exit");
  app.require_subcommand(0, 1);
  app.failure_message(usage_message);
  app.get_formatter()->column_width(34);
  Invocation run;
  add_sync_command(app, run);
  add_serve_command(app, run);
  add_sql_command(app, run.sql);
  add_backup_command(app, run);
  app.footer(
      "Exit status: 0 on success, 1 on failure, 2 for a wrong command line, and 130 if\n"
      "sync --once was interrupted. Each command has its own --help.");
  try {
    app.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? EXIT_SUCCESS : kUsageExitCode;
  }
  if (!app.get_subcommands().empty()) return run.exit_code;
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
