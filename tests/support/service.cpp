#include "support/service.h"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <algorithm>
#include <exception>

#include "support/failure.h"
#include "support/waiting.h"

namespace millrace::harness {
namespace {

constexpr std::size_t kLogBytesShown = 6000;

}  // namespace

std::string millrace_program() { return MILLRACE_PROGRAM; }

Service::Service() { start(); }

Service::~Service() {
  try {
    if (process_) stop();
  } catch (const std::exception& error) {
    ADD_FAILURE() << error.what();
  }
  if (std::uncaught_exceptions() == 0 && !testing::Test::HasFailure()) return;
  const std::string text = log();
  fmt::print("The service's log ends with:\n{}\n",
             text.substr(text.size() - std::min(text.size(), kLogBytesShown)));
}

void Service::start() {
  ChildProcess& process =
      process_.emplace(Command{.words = {millrace_program(), "serve", "--data-dir", data_folder(),
                                         "--port", port_.text(), "--http-port", http_port_.text()},
                               // No stored value may depend on the service's time zone.
                               .environment = {"TZ=Pacific/Chatham"}},
                       folder_ / "log");
  const bool ready = eventually([&] {
    if (!process.running()) fail("the service ended while starting:\n{}", log());
    try {
      return ask("SELECT 1") == "1";
    } catch (const Disconnection&) {
      return false;
    }
  });
  if (!ready) fail("the service does not answer:\n{}", log());
}

void Service::stop() {
  process_.value().send(SIGTERM);
  const int status = process_.value().wait();
  process_.reset();
  if (status != 0) fail("the service ended with status {}", status);
}

void Service::kill() {
  if (!process_.value().running()) fail("the service ended by itself");
  process_.reset();
}

std::unique_ptr<SqlClient> Service::connect() const {
  return connect_mysql({.port = port_.number(), .user = "root"});
}

void Service::limit_file_size(std::optional<std::uint64_t> bytes) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  limit.rlim_cur = bytes.value_or(limit.rlim_max);
  if (prlimit(process_.value().id(), RLIMIT_FSIZE, &limit, nullptr) != 0) {
    fail("cannot limit the service's file size");
  }
}

std::int64_t Service::peak_megabytes() const {
  constexpr std::string_view kLabel = "VmHWM:";
  const std::string status = read_file(fmt::format("/proc/{}/status", process_.value().id()));
  return std::stoll(status.substr(status.find(kLabel) + kLabel.size())) / 1024;
}

std::filesystem::path Service::database_file(const std::string& database) const {
  return data_folder() / "databases" / (database + ".sqlite");
}

}  // namespace millrace::harness
