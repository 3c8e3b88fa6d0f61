#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace millrace::cli {

// Reads lines from the terminal, with editing and a history that lasts between runs.
class LineEditor {
 public:
  struct Line {
    std::string text;
    bool interrupted = false;  // by Ctrl-C
  };

  // With an empty path the history is not saved.
  explicit LineEditor(std::filesystem::path history_file);
  ~LineEditor();

  // Nothing at the end of input.
  std::optional<Line> read(std::string prompt);
  // Keeps the entry, unless it may hold a password.
  void remember(const std::string& entry);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// Errs on the side of yes.
bool may_hold_password(std::string_view statement);

}  // namespace millrace::cli
