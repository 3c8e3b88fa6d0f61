#include "support/mysql_installation.h"

#include <sys/file.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <memory>

#include "core/text.h"
#include "support/failure.h"
#include "support/process.h"

namespace millrace::harness {
namespace {

constexpr const char* kMysqlVariable = "MILLRACE_TEST_MYSQL";

std::string mysql_program() {
  std::string program = testing_mariadb() ? "/usr/sbin/mariadbd"
                                          : std::getenv(kMysqlVariable) + std::string("/mysqld");
  if (!std::filesystem::exists(program))
    fail("there is no {}: install it, or set {}", program, kMysqlVariable);
  return program;
}

// Such as 10.11.6-MariaDB.
const std::string& mysql_version() {
  static const std::string kVersion = [] {
    constexpr std::string_view kLabel = " Ver ";
    const std::string banner =
        output_of({.words = {mysql_program(), "--no-defaults", "--version"}});
    const std::size_t start = banner.find(kLabel) + kLabel.size();
    return banner.substr(start, banner.find(' ', start) - start);
  }();
  return kVersion;
}

// Small files are copied sooner. Tests crash the server, never the machine, so nothing is lost
// without fsync.
std::vector<std::string> storage_options() {
  std::vector<std::string> options = {
      "--innodb-buffer-pool-size=32M",
      "--innodb-doublewrite=0",
      "--innodb-flush-method=nosync",
      "--innodb-use-native-aio=0",
      "--performance-schema=OFF",
      testing_mariadb() ? "--innodb-log-file-size=16M" : "--innodb-redo-log-capacity=16M"};
  if (geteuid() == 0) options.emplace_back("--user=root");
  return options;
}

void initialise_mysql(const std::filesystem::path& data) {
  std::vector<std::string> words = mysql_server_command(data);
  if (testing_mariadb()) {
    words.front() = "mariadb-install-db";
    words.insert(words.end(), {"--auth-root-authentication-method=normal", "--skip-test-db",
                               "--skip-name-resolve"});
  } else {
    words.insert(words.end(), {"--initialize-insecure", "--skip-log-bin"});
  }
  output_of({.words = words});
  remove(data / "auto.cnf");
}

// Initialising takes seconds, so all test processes share one result, kept in the build folder.
std::filesystem::path blank_mysql_data() {
  const std::filesystem::path cache = MILLRACE_TEST_CACHE;
  const std::string name =
      fmt::format("{}-{:x}", mysql_version(), std::hash<std::string>()(join(storage_options())));
  create_directories(cache);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock(
      std::fopen((cache / (name + ".lock")).c_str(), "we"), std::fclose);
  if (!lock || flock(fileno(lock.get()), LOCK_EX) != 0)
    fail("cannot lock a file in {}", cache.string());
  if (!exists(cache / name)) {
    const std::filesystem::path unfinished = cache / (name + ".new");
    remove_all(unfinished);
    initialise_mysql(unfinished);
    rename(unfinished, cache / name);
  }
  return cache / name;
}

}  // namespace

bool testing_mariadb() { return std::getenv(kMysqlVariable) == nullptr; }

bool mysql_meets(const std::vector<std::string>& needs) {
  if (needs.empty()) return true;
  if (needs[0] != "mysql" && needs[0] != "mariadb")
    fail("{} is neither mysql nor mariadb", needs[0]);
  if ((needs[0] == "mariadb") != testing_mariadb()) return false;
  return needs.size() == 1 || strverscmp(mysql_version().c_str(), needs[1].c_str()) >= 0;
}

std::vector<std::string> mysql_server_command(const std::filesystem::path& data) {
  std::vector<std::string> words = storage_options();
  words.insert(words.begin(), {mysql_program(), "--no-defaults", "--datadir=" + data.string()});
  return words;
}

void create_mysql_data(const std::filesystem::path& data) {
  output_of({.words = {"cp", "--archive", "--sparse=always", blank_mysql_data(), data}});
}

}  // namespace millrace::harness
