#include "connectors/remote/exchange.h"

#include <utility>

#include "core/error.h"
#include "platform/clock.h"

namespace millrace::remote {
namespace {

constexpr std::size_t kBatchBytes = std::size_t{256} << 10U;
constexpr std::size_t kBatchesAheadMax = 2;
// A slow query's rows are passed on before they fill a batch: the first few may be all it needs.
constexpr Duration kBatchTime = std::chrono::milliseconds(100);

}  // namespace

bool await(std::condition_variable_any& changed, std::unique_lock<std::mutex>& lock,
           const ScanRequest& request, const std::function<bool()>& ready) {
  const auto& [stop, deadline] = request.patience;
  const Instant stalled = system_clock().now() + kStallTime;
  if (request.on_stall && stalled < deadline && !changed.wait_until(lock, stop, stalled, ready)) {
    if (stop.stop_requested()) return false;
    lock.unlock();
    request.on_stall();
    lock.lock();
  }
  return changed.wait_until(lock, stop, deadline, ready);
}

void throw_impatience(const Patience& patience, std::string_view delay) {
  if (patience.stop.stop_requested()) throw Error(Reason::kCanceled, "the query was canceled.");
  throw Error(Reason::kTimeout, "query_timeout passed while {}. SET query_timeout allows more.",
              delay);
}

Exchange::Exchange(std::string server, ScanRequest request)
    : server_(std::move(server)),
      request_(std::move(request)),
      filling_(request_.width()),
      batch_due_(system_clock().now() + kBatchTime) {}

bool Exchange::take(RowBatch& rows) {
  std::unique_lock lock(mutex_);
  if (!await(changed_, lock, request_, [&] { return finished_ || !batches_.empty(); })) {
    throw_impatience(request_.patience, "waiting for " + server_);
  }
  request_.on_stall = nullptr;
  if (batches_.empty()) {
    if (failure_) std::rethrow_exception(failure_);
    return false;
  }
  rows = std::move(batches_.front());
  batches_.pop_front();
  changed_.notify_all();
  return true;
}

void Exchange::abandon() {
  const std::lock_guard lock(mutex_);
  abandoned_ = true;
  if (session_) session_->interrupt();
  changed_.notify_all();
}

void Exchange::attach(std::shared_ptr<Session> session) {
  const std::lock_guard lock(mutex_);
  if (abandoned_) session->interrupt();
  session_ = std::move(session);
}

void Exchange::end_row() {
  if (filling_.memory_bytes() < kBatchBytes && system_clock().now() < batch_due_) return;
  std::unique_lock lock(mutex_);
  // A statement whose client has stopped reading cannot watch its own deadline.
  const bool has_room =
      changed_.wait_until(lock, request_.patience.stop, request_.patience.deadline,
                          [&] { return abandoned_ || batches_.size() < kBatchesAheadMax; });
  if (!has_room || abandoned_) {
    abandoned_ = true;
    throw_impatience(request_.patience, "reading from " + server_);
  }
  batches_.push_back(std::exchange(filling_, RowBatch(filling_.width())));
  batch_due_ = system_clock().now() + kBatchTime;
  changed_.notify_all();
}

bool Exchange::detach() {
  const std::lock_guard lock(mutex_);
  session_.reset();
  return !abandoned_;
}

void Exchange::finish(std::exception_ptr failure) {
  const std::lock_guard lock(mutex_);
  if (!failure && !filling_.empty()) batches_.push_back(std::move(filling_));
  failure_ = std::move(failure);
  finished_ = true;
  changed_.notify_all();
}

}  // namespace millrace::remote
