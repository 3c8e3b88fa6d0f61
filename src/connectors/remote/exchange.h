#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <string>

#include "connectors/remote/session.h"

namespace millrace::remote {

// After this long, a scan that has not started counts as stalled.
inline constexpr Duration kStallTime = std::chrono::milliseconds(500);

// Waits until `ready`, and tells the request once if it stalls. False if its patience runs out.
bool await(std::condition_variable_any& changed, std::unique_lock<std::mutex>& lock,
           const ScanRequest& request, const std::function<bool()>& ready);

// `delay` says what the statement was waiting for.
[[noreturn]] void throw_impatience(const Patience& patience, std::string_view delay);

// What passes between a statement and the thread that works for it.
class Exchange final : public RowOutlet {
 public:
  Exchange(std::string server, ScanRequest request);

  // For the statement.
  bool take(RowBatch& rows);
  void abandon();

  // For the thread. While a session is attached, abandoning interrupts it.
  void attach(std::shared_ptr<Session> session);
  RowBatch& rows() override { return filling_; }
  void end_row() override;
  // False if it was abandoned first.
  bool detach();
  void finish(std::exception_ptr failure);

 private:
  const std::string server_;
  ScanRequest request_;
  RowBatch filling_;
  Instant batch_due_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<RowBatch> batches_;
  std::shared_ptr<Session> session_;
  std::exception_ptr failure_;
  bool finished_ = false;
  bool abandoned_ = false;
};

}  // namespace millrace::remote
