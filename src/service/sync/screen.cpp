#include "service/sync/screen.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "core/text.h"

namespace millrace::sync {
namespace {

constexpr Duration kPlainInterval = std::chrono::seconds(5);
constexpr ScreenSize kUsualSize{80, 24};

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

class PlainScreen final : public Screen {
 public:
  std::optional<ScreenSize> size() const override { return std::nullopt; }

  void show(const Frame& frame, Instant now) override {
    for (const std::string& line : frame.events) std::cout << on_one_line(line) << '\n';
    if (frame.current != shown_ && (now >= next_ || !frame.events.empty())) {
      // After events, of which there may be thousands, the last line sums up.
      const std::size_t first =
          now >= next_ || frame.current.empty() ? 0 : frame.current.size() - 1;
      for (std::size_t i = first; i < frame.current.size(); ++i) {
        std::cout << on_one_line(frame.current[i]) << '\n';
      }
      shown_ = frame.current;
      if (now >= next_) next_ = now + kPlainInterval;
    }
    std::cout.flush();
  }

 private:
  std::vector<std::string> shown_;
  Instant next_;
};

class TerminalScreen final : public Screen {
 public:
  std::optional<ScreenSize> size() const override {
    winsize window{};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) != 0 || window.ws_col == 0) return kUsualSize;
    return ScreenSize{window.ws_col, window.ws_row};
  }

  // One write, so that nothing flickers. The cursor rests below the frame.
  void show(const Frame& frame, Instant /*now*/) override {
    constexpr std::string_view kEraseRestOfLine = "\x1b[K";
    constexpr std::string_view kEraseBelow = "\x1b[J";
    // A line that wrapped would throw off the count of lines to go back.
    constexpr std::string_view kClipLines = "\x1b[?7l";
    constexpr std::string_view kWrapLines = "\x1b[?7h";
    std::string out = lines_drawn_ == 0 ? "\r" : fmt::format("\r\x1b[{}A", lines_drawn_);
    const auto add = [&](const std::vector<std::string>& lines) {
      for (const std::string& line : lines) {
        out += fmt::format("{}{}\n", on_one_line(line), kEraseRestOfLine);
      }
    };
    add(frame.events);
    out += kClipLines;
    add(frame.current);
    std::cout << out.append(kWrapLines).append(kEraseBelow) << std::flush;
    lines_drawn_ = frame.current.size();
  }

 private:
  std::size_t lines_drawn_ = 0;
};

}  // namespace

std::unique_ptr<Screen> open_standard_output() {
  if (isatty(STDOUT_FILENO) == 0 || environment("TERM") == "dumb") {
    return std::make_unique<PlainScreen>();
  }
  return std::make_unique<TerminalScreen>();
}

bool terminal_has_utf8() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const std::string locale = to_lower(environment(name));
    if (!locale.empty()) return locale.find("utf") != std::string::npos;
  }
  return false;
}

}  // namespace millrace::sync
