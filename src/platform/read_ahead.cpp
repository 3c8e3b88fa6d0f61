#include "platform/read_ahead.h"

#include <cstring>
#include <utility>

namespace millrace {
namespace {

constexpr std::size_t kWaitingBytesMax = std::size_t{7} << 20U;
constexpr std::size_t kIdleCapacityMax = std::size_t{256} << 10U;

void empty_out(std::string& buffer, std::size_t capacity_max) {
  buffer.clear();
  if (buffer.capacity() > capacity_max) buffer.shrink_to_fit();
}

}  // namespace

void ReadAhead::start(std::function<void()> receive, std::function<void()> end_wait) {
  end_wait_ = std::move(end_wait);
  thread_ = std::jthread([this, receive = std::move(receive)](const std::stop_token& stop) {
    try {
      while (!stop.stop_requested()) receive();
    } catch (...) {
      hand_over();
      const std::lock_guard lock(mutex_);
      failure_ = std::current_exception();
      changed_.notify_all();
    }
  });
}

void ReadAhead::stop() {
  if (!thread_.joinable()) return;
  thread_.request_stop();
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  end_wait_();
  thread_.join();
  stopping_ = false;
  failure_ = nullptr;
  received_.clear();
  taken_.clear();
  unread_ = {};
}

void ReadAhead::collect(std::string_view message, std::string_view rest_of_it) {
  const std::size_t size = message.size() + rest_of_it.size();
  collected_.append(reinterpret_cast<const char*>(&size), sizeof size)
      .append(message)
      .append(rest_of_it);
}

void ReadAhead::hand_over() {
  if (collected_.empty()) return;
  std::unique_lock lock(mutex_);
  const auto has_room = [&] {
    return received_.empty() || received_.size() + collected_.size() <= kWaitingBytesMax;
  };
  changed_.wait(lock, [&] { return has_room() || stopping_; });
  holds_large_ = collected_.size() > kWaitingBytesMax;
  if (holds_large_) {
    received_.swap(collected_);
  } else {
    received_ += collected_;
  }
  changed_.notify_all();
  changed_.wait(lock, [&] { return !holds_large_ || stopping_; });
  empty_out(collected_, kIdleCapacityMax);
}

bool ReadAhead::take_received(Duration patience) {
  const bool was_large = taken_.size() > kWaitingBytesMax;
  empty_out(taken_, 2 * kWaitingBytesMax);
  std::unique_lock lock(mutex_);
  if (was_large) {
    holds_large_ = false;
    changed_.notify_all();
  }
  const auto has_news = [&] {
    return !received_.empty() || failure_ || std::exchange(woken_, false);
  };
  if (patience > Duration::zero() && !changed_.wait_for(lock, patience, has_news)) {
    empty_out(taken_, kIdleCapacityMax);
    empty_out(received_, kIdleCapacityMax);
  }
  if (received_.empty() && failure_) std::rethrow_exception(failure_);
  taken_.swap(received_);
  unread_ = taken_;
  changed_.notify_all();
  return !unread_.empty();
}

std::optional<std::string_view> ReadAhead::read(Duration patience) {
  if (unread_.empty() && !take_received(patience)) return std::nullopt;
  std::size_t size = 0;
  std::memcpy(&size, unread_.data(), sizeof size);
  const std::string_view message = unread_.substr(sizeof size, size);
  unread_.remove_prefix(sizeof size + size);
  return message;
}

void ReadAhead::wake() {
  const std::lock_guard lock(mutex_);
  woken_ = true;
  changed_.notify_all();
}

}  // namespace millrace
