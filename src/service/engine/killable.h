#pragma once

#include <memory>
#include <stop_token>
#include <thread>

#include "platform/clock.h"

namespace millrace {

// A source or a destination, as a statement uses it: KILL ends whatever waits for it.
template <typename End>
class Killable {
 public:
  Killable(std::unique_ptr<End> end, const std::stop_token& stop)
      : end_(std::move(end)), on_stop_(stop, Interrupt{end_.get()}) {}

  End& operator*() const { return *end_; }
  End* operator->() const { return end_.get(); }

  // Interrupts it after `limit` too, unless the result has been destroyed by then.
  [[nodiscard]] std::jthread limit_to(Duration limit) const {
    return std::jthread([this, limit](const std::stop_token& done) {
      if (sleep_unless_stopped(limit, done)) end_->interrupt();
    });
  }

 private:
  struct Interrupt {
    End* end;
    void operator()() const { end->interrupt(); }
  };

  std::unique_ptr<End> end_;
  std::stop_callback<Interrupt> on_stop_;
};

}  // namespace millrace
