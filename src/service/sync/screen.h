#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/time.h"

namespace millrace::sync {

struct ScreenSize {
  std::size_t columns = 0;
  std::size_t rows = 0;
};

struct Frame {
  std::vector<std::string> events;   // said once, to stay
  std::vector<std::string> current;  // in place of the last frame's
};

// Where progress is shown.
class Screen {
 public:
  virtual ~Screen() = default;
  // Nothing unless it is a terminal.
  virtual std::optional<ScreenSize> size() const = 0;
  virtual void show(const Frame& frame, Instant now) = 0;
};

// A terminal is drawn over. Anything else gets plain lines, the current ones only now and then.
std::unique_ptr<Screen> open_standard_output();

bool terminal_has_utf8();

}  // namespace millrace::sync
