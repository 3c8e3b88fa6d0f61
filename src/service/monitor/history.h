#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "sql/session.h"

namespace millrace::monitor {

// The last hour of each job's figures, in memory, so that a chart has a past when it is opened.
// It samples them on a thread of its own. Any thread may read it.
class History {
 public:
  explicit History(std::unique_ptr<sql::Session> session);

  // The samples, oldest first. There are none for a job that it does not know yet.
  std::string json(const std::string& job) const;

 private:
  struct Sample {
    UnixMillis time = 0;
    std::int64_t rows = 0;
    std::optional<std::int64_t> lag_seconds;
    std::optional<std::int64_t> retained_bytes;
  };
  struct Series {
    std::int64_t job_id = 0;  // a name can be used again
    std::deque<Sample> samples;
  };

  void run(const std::stop_token& stop);
  void take_samples();

  std::unique_ptr<sql::Session> session_;
  mutable std::mutex mutex_;
  std::map<std::string, Series> series_;
  std::jthread thread_;
};

}  // namespace millrace::monitor
