#pragma once

#include <sys/types.h>

#include <csignal>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace millrace::harness {

struct Account {
  uid_t user;
  gid_t group;
};

// Who runs servers that refuse root: `nobody` if we are root, else no one special.
std::optional<Account> unprivileged_account();

struct Command {
  std::vector<std::string> words;
  std::vector<std::string> environment;  // NAME=value, on top of ours
  std::optional<Account> account;
  int death_signal = SIGKILL;  // ends the process and its children at once
};

// Never outlives this object, nor the thread that started it, even if the test crashes.
class ChildProcess {
 public:
  // Both output streams are appended to `log`.
  ChildProcess(const Command& command, const std::filesystem::path& log);
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  pid_t id() const { return id_; }
  bool running();
  void send(int signal);
  // The exit status, or 128 plus the signal that ended it.
  int wait();

 private:
  void reap(int options);

  pid_t id_;
  int death_signal_;
  std::optional<int> status_;
};

struct Outcome {
  int status = 0;
  std::string output;
};

Outcome run_command(const Command& command);
// Like run_command, but a non-zero status fails the test.
std::string output_of(const Command& command);

}  // namespace millrace::harness
