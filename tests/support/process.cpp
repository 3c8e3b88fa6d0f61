#include "support/process.h"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/failure.h"
#include "support/machine.h"
#include "support/waiting.h"

namespace millrace::harness {
namespace {

constexpr int kCannotExecute = 127;
constexpr int kSignalStatusBase = 128;

std::vector<char*> null_terminated(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

bool become(const Account& account) {
  return setgroups(0, nullptr) == 0 && setgid(account.group) == 0 && setuid(account.user) == 0;
}

// Runs between fork and exec, so it must not allocate.
bool prepare_child(const Command& command, const char* log, pid_t parent) {
  const int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
  const int output = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (dup2(input, STDIN_FILENO) < 0 || dup2(output, STDOUT_FILENO) < 0 ||
      dup2(output, STDERR_FILENO) < 0 || chdir("/") != 0) {
    return false;
  }
  // A change of user clears the parent-death signal, so it comes first.
  if (command.account && !become(*command.account)) return false;
  return prctl(PR_SET_PDEATHSIG, command.death_signal) == 0 && getppid() == parent;
}

pid_t spawn(const Command& command, const std::filesystem::path& log) {
  std::vector<std::string> words = {"/usr/bin/env"};
  words.insert(words.end(), command.environment.begin(), command.environment.end());
  words.insert(words.end(), command.words.begin(), command.words.end());
  const std::vector<char*> arguments = null_terminated(words);

  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) fail("cannot start {}", command.words.front());
  if (child > 0) return child;
  if (prepare_child(command, log.c_str(), parent)) execv(arguments.front(), arguments.data());
  _exit(kCannotExecute);
}

}  // namespace

std::optional<Account> unprivileged_account() {
  if (geteuid() != 0) return std::nullopt;
  const passwd* entry = getpwnam("nobody");
  if (entry == nullptr) fail("servers refuse to run as root, and there is no user `nobody`");
  return Account{entry->pw_uid, entry->pw_gid};
}

ChildProcess::ChildProcess(const Command& command, const std::filesystem::path& log)
    : id_(spawn(command, log)), death_signal_(command.death_signal) {}

ChildProcess::~ChildProcess() {
  send(death_signal_);
  reap(0);
}

bool ChildProcess::running() {
  reap(WNOHANG);
  return !status_;
}

void ChildProcess::send(int signal) {
  if (running()) kill(id_, signal);
}

int ChildProcess::wait() {
  if (!eventually([this] { return !running(); })) fail("process {} does not end", id_);
  return *status_;
}

void ChildProcess::reap(int options) {
  int raw = 0;
  if (status_ || waitpid(id_, &raw, options) != id_) return;
  status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : kSignalStatusBase + WTERMSIG(raw);
}

Outcome run_command(const Command& command) {
  const ScratchFolder folder;
  const int status = ChildProcess(command, folder / "output").wait();
  return {status, read_file(folder / "output")};
}

std::string output_of(const Command& command) {
  const Outcome outcome = run_command(command);
  if (outcome.status != 0) {
    fail("{} ended with status {}:\n{}", command.words.front(), outcome.status, outcome.output);
  }
  return outcome.output;
}

}  // namespace millrace::harness
