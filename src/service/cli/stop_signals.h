#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

namespace millrace::cli {

// Turns SIGTERM and SIGINT into a request to stop. Make it before any other thread.
//
// If it still lives four seconds after a signal, it ends the process. That is safe, because
// everything stored survives a kill at any instant.
class StopSignals {
 public:
  StopSignals();
  ~StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;

  // Returns once a signal has come.
  void wait();

 private:
  void watch();

  std::mutex mutex_;
  std::condition_variable changed_;
  bool signalled_ = false;
  bool finished_ = false;
  std::thread watcher_;
};

}  // namespace millrace::cli
