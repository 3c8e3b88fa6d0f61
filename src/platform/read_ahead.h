#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "core/time.h"

namespace millrace {

// Takes a server's messages on a thread of its own, so that the server need not stand still while
// the reader writes. Only so many bytes wait.
class ReadAhead {
 public:
  ReadAhead() = default;
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead() { stop(); }

  // Calls `receive` again and again. What it throws is thrown by `read`, after the last message.
  // `end_wait` must make the present call return, or else the next.
  void start(std::function<void()> receive, std::function<void()> end_wait);
  // Forgets what has not been read. It may then be started again.
  void stop();

  // For `receive`. Messages are collected, and `hand_over` lets them be read once there is room.
  void collect(std::string_view message, std::string_view rest_of_it = {});
  std::size_t collected_bytes() const { return collected_.size(); }
  void hand_over();

  // It lasts until the next call. Nothing if the time runs out or the wait is woken.
  std::optional<std::string_view> read(Duration patience);
  // Ends the present or the next wait. Any thread may call it.
  void wake();

 private:
  bool take_received(Duration patience);

  std::string collected_;  // in all three, each message follows its length
  std::string taken_;
  std::string_view unread_;
  std::function<void()> end_wait_;
  std::jthread thread_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::string received_;
  std::exception_ptr failure_;
  bool holds_large_ = false;  // a message beyond the limit, which no other may join
  bool stopping_ = false;
  bool woken_ = false;
};

}  // namespace millrace
