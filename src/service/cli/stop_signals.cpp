#include "service/cli/stop_signals.h"

#include <pthread.h>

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

StopSignals::StopSignals() {
  // Later threads inherit the mask, so only the watcher ever sees these signals.
  const sigset_t signals = stop_signal_set();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  watcher_ = std::thread([this] { watch(); });
}

StopSignals::~StopSignals() {
  {
    const std::scoped_lock lock(mutex_);
    finished_ = true;
    if (!signalled_) pthread_kill(watcher_.native_handle(), SIGINT);
  }
  changed_.notify_all();
  watcher_.join();
}

void StopSignals::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return signalled_; });
}

void StopSignals::watch() {
  const sigset_t signals = stop_signal_set();
  int number = 0;
  sigwait(&signals, &number);
  std::unique_lock lock(mutex_);
  signalled_ = true;
  changed_.notify_all();
  if (changed_.wait_for(lock, kStopGrace, [this] { return finished_; })) return;
  log::warning("some work did not stop within {} s; the next start takes it up",
               kStopGrace.count());
  std::_Exit(EXIT_SUCCESS);
}

}  // namespace millrace::cli
