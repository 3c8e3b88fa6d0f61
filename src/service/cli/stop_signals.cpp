#include "service/cli/stop_signals.h"

#include <pthread.h>
#include <sys/resource.h>

#include <chrono>
#include <csignal>
#include <cstdlib>

#include "platform/log.h"

namespace millrace::cli {
namespace {

constexpr std::chrono::seconds kStopGrace{4};

sigset_t stop_signal_set() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  return signals;
}

}  // namespace

StopSignals::StopSignals(int exit_code) {
  // Later threads inherit the mask, so only the watcher ever sees these signals.
  const sigset_t signals = stop_signal_set();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  watcher_ = std::thread([this, exit_code] { watch(exit_code); });
}

StopSignals::~StopSignals() {
  {
    const std::scoped_lock lock(mutex_);
    finished_ = true;
    if (!stop_.stop_requested()) pthread_kill(watcher_.native_handle(), SIGINT);
  }
  changed_.notify_all();
  watcher_.join();
}

void StopSignals::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, token(), [] { return false; });
}

void StopSignals::watch(int exit_code) {
  const sigset_t signals = stop_signal_set();
  int number = 0;
  sigwait(&signals, &number);
  stop_.request_stop();
  std::unique_lock lock(mutex_);
  if (changed_.wait_for(lock, kStopGrace, [this] { return finished_; })) return;
  log::warning("some work did not stop within {} s; the next start takes it up",
               kStopGrace.count());
  std::_Exit(exit_code);
}

void prepare_process() {
  // A closed socket or a file at its size limit must fail one call, not end the process.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  // Every connection, job and open database takes descriptors, and the usual soft limit is 1024.
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  if (setrlimit(RLIMIT_NOFILE, &limit) != 0) log::warning("cannot raise the limit on open files");
}

}  // namespace millrace::cli
