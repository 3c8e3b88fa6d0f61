#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <thread>

namespace millrace::cli {

// Turns SIGTERM and SIGINT into a request to stop. Make it before any other thread.
//
// If it still lives four seconds after a signal, it ends the process with `exit_code`. That is
// safe, because everything stored survives a kill at any instant.
class StopSignals {
 public:
  explicit StopSignals(int exit_code);
  ~StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;

  std::stop_token token() const { return stop_.get_token(); }
  // Returns once a signal has come.
  void wait();

 private:
  void watch(int exit_code);

  std::stop_source stop_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool finished_ = false;
  std::thread watcher_;
};

// What a process that runs jobs needs: no signal for a failed write, and many open files.
void prepare_process();

}  // namespace millrace::cli
