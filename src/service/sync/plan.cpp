#include "service/sync/plan.h"

#include <cstdlib>
#include <fstream>

#include "core/endpoint.h"
#include "core/job_options.h"
#include "core/text.h"
#include "core/user.h"

namespace millrace::sync {
namespace {

namespace fs = std::filesystem;

// Of the embedded database or the catalog that the job writes.
constexpr const char* kOwnName = "sync";
constexpr std::string_view kIcebergMark = "iceberg:";

// The kind of server, or empty if `text` is no URL of one.
std::string kind_of(std::string_view text) {
  std::string scheme = to_lower(trim(text.substr(0, text.find("://"))));
  if (scheme.size() == text.size()) return "";
  if (scheme.starts_with("jdbc:")) scheme.erase(0, scheme.find(':') + 1);
  if (scheme == "postgres" || scheme == "postgresql") return "postgres";
  return scheme == "mysql" || scheme == "mariadb" ? "mysql" : "";
}

// What is wrong with the properties is left for the job to report.
Endpoint endpoint_in(const Properties& properties) {
  Findings ignored;
  return parse_endpoint(properties, ignored);
}

// The same for every login.
std::string postgres_address(const std::string& url) {
  constexpr std::uint16_t kUsualPort = 5432;
  const Endpoint endpoint = endpoint_in({{"url", url}});
  return fmt::format("{}:{}/{}", to_lower(endpoint.host),
                     endpoint.port == 0 ? kUsualPort : endpoint.port, endpoint.database);
}

// A later run may start in another folder.
std::string lasting_value(std::string_view key, std::string_view value) {
  const bool is_path = key == "password_file" || key == "ssl_cert" || key == "ssl_key" ||
                       (key == "ssl_rootcert" && value != kSystemAuthorities);
  return is_path && !value.empty() ? fs::absolute(value).string() : std::string(value);
}

void add_setting(std::string_view setting, JobDefinition& job) {
  const std::size_t equals = setting.find('=');
  const std::string key(trim(setting.substr(0, equals)));
  // Not shown, since it could be a password.
  if (equals == std::string_view::npos || key.empty()) {
    throw Error(Reason::kInvalid, "--set takes KEY=VALUE, such as --set exclude_tables=logs.");
  }
  if (!list_for(key, job).emplace(key, lasting_value(key, setting.substr(equals + 1))).second) {
    throw Error(Reason::kInvalid, "the property \"{}\" is given twice. Keep one.", key);
  }
}

// Where the XDG specification has programs keep what they need to go on.
fs::path state_home() {
  const char* state = std::getenv("XDG_STATE_HOME");
  if (state != nullptr && *state == '/') return state;
  const char* home = std::getenv("HOME");
  if (home != nullptr && *home != '\0') return fs::path(home) / ".local" / "state";
  throw Error(Reason::kInvalid, "HOME is not set. Name a folder for the state with --data-dir.");
}

// FNV-1a. It names folders, so it must never change.
std::uint64_t fingerprint(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char c : text) hash = (hash ^ c) * 0x100000001b3;
  return hash;
}

void name_state_folder(Plan& plan) {
  if (!plan.folder.empty()) return;
  // Not the source's host, which a failover changes.
  const std::string both_ends = plan.job.name + ' ' + plan.job.comment;
  plan.folder = state_home() / "millrace" / fmt::format("sync-{:016x}", fingerprint(both_ends));
}

void aim_at_postgres(const Options& options, Plan& plan) {
  plan.catalog = {kOwnName, {{"type", "jdbc"}, {"url", options.target}}};
  plan.job.target_catalog = kOwnName;
  plan.job.target_database = options.target_schema.empty() ? "public" : options.target_schema;
  plan.job.comment = fmt::format("the schema {} at {}", plan.job.target_database,
                                 postgres_address(options.target));
  name_state_folder(plan);
}

void aim_at_iceberg(const Options& options, Plan& plan) {
  std::string warehouse = options.target.substr(kIcebergMark.size());
  if (warehouse.starts_with("file://")) warehouse.erase(0, warehouse.find("//") + 2);
  if (warehouse.empty())
    throw Error(Reason::kInvalid, "iceberg: needs a folder, as in iceberg:lake.");
  if (warehouse.find("://") == std::string::npos)
    warehouse = fs::weakly_canonical(fs::absolute(warehouse));
  plan.catalog = {
      kOwnName,
      {{"type", "iceberg"}, {"iceberg.catalog.type", "hadoop"}, {"warehouse", warehouse}}};
  plan.job.target_catalog = kOwnName;
  plan.job.target_database = options.target_schema.empty()
                                 ? plan.job.name.substr(kJobNameStart.size())
                                 : options.target_schema;
  plan.job.comment =
      fmt::format("the namespace {} at {}", plan.job.target_database, to_valid_utf8(warehouse));
  name_state_folder(plan);
}

void check_file(const fs::path& file, const std::string& given) {
  constexpr std::string_view kSqliteMark = "SQLite format 3";
  std::error_code ignored;
  if (!file.has_filename() || fs::is_directory(file, ignored)) {
    throw Error(Reason::kInvalid, "{} is a folder. Name a file, such as shop.sqlite.", given);
  }
  if (!fs::is_directory(file.parent_path(), ignored)) {
    throw Error(Reason::kInvalid, "there is no folder {}. Make it first.",
                file.parent_path().string());
  }
  std::string start(kSqliteMark.size(), '\0');
  std::ifstream in(file, std::ios::binary);
  in.read(start.data(), std::ssize(start));
  if (in.gcount() == 0 || start == kSqliteMark) return;
  throw Error(Reason::kInvalid, "{} is not a SQLite file, and is left as it is.", given);
}

void aim_at_file(const Options& options, Plan& plan) {
  if (!options.target_schema.empty()) {
    throw Error(Reason::kInvalid,
                "--target-schema is for a PostgreSQL or Iceberg target, not for a file.");
  }
  std::error_code ignored;
  plan.file = fs::weakly_canonical(fs::absolute(options.target), ignored);
  if (plan.file.empty()) plan.file = fs::absolute(options.target);
  check_file(plan.file, options.target);
  plan.job.target_database = kOwnName;
  plan.job.comment = to_valid_utf8(plan.file.string());
  if (plan.folder.empty()) plan.folder = plan.file.string() + ".millrace";
}

std::string shell_word(std::string_view text) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
  if (text.find_first_not_of(kPlain) == std::string_view::npos) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return word + '\'';
}

std::string without_password(const std::string& url) {
  std::string masked = mask_url(url);
  const std::size_t at = masked.find(fmt::format(":{}@", kMaskedSecret));
  if (at != std::string::npos) masked.erase(at, kMaskedSecret.size() + 1);
  return masked;
}

}  // namespace

Plan make_plan(const Options& options) {
  Plan plan{.job = {.definer = std::string(kRootUser),
                    .source_kind = kind_of(options.source_url),
                    .source = {{"url", options.source_url}}},
            .folder = options.data_dir};
  if (plan.job.source_kind.empty()) {
    throw Error(Reason::kInvalid,
                "SOURCE_URL must look like postgres://user@host/database or "
                "mysql://user@host/database.");
  }
  if (!options.tables.empty()) plan.job.source["include_tables"] = options.tables;
  for (const std::string& setting : options.settings) add_setting(setting, plan.job);
  plan.job.name = std::string(kJobNameStart) + endpoint_in(plan.job.source).database;
  // It could be a mistyped URL with a password, which an error about a file would show.
  const bool has_login = options.target.find('@', options.target.find(':')) != std::string::npos;
  if (aims_at_postgres(options)) {
    aim_at_postgres(options, plan);
  } else if (options.target.starts_with(kIcebergMark) && !has_login) {
    aim_at_iceberg(options, plan);
  } else if (options.target.empty() || has_login ||
             options.target.find("://") != std::string::npos) {
    throw Error(Reason::kInvalid,
                "TARGET must be a SQLite file, a postgres:// URL or iceberg:FOLDER.");
  } else {
    aim_at_file(options, plan);
  }
  return plan;
}

bool aims_at_postgres(const Options& options) { return kind_of(options.target) == "postgres"; }

std::string drop_command(const Options& options) {
  std::vector<std::string> words{
      "millrace", "sync", without_password(options.source_url),
      kind_of(options.target).empty() ? options.target : without_password(options.target)};
  for (const std::string& setting : options.settings) {
    if (setting.starts_with("database=")) words.insert(words.end(), {"--set", setting});
  }
  if (!options.target_schema.empty()) {
    words.insert(words.end(), {"--target-schema", options.target_schema});
  }
  if (!options.data_dir.empty()) words.insert(words.end(), {"--data-dir", options.data_dir});
  return join_each(words, " ", shell_word) + " --drop";
}

}  // namespace millrace::sync
