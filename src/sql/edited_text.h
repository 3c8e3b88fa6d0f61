#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace millrace::sql {

// A text with some stretches replaced, which can still answer in terms of the original.
class EditedText {
 public:
  explicit EditedText(std::string_view original) : original_(original) {}

  // Replaces [begin, end) of the original. Calls go from left to right.
  void replace(std::size_t begin, std::size_t end, std::string_view replacement);
  // Ends the editing.
  void finish() { replace(original_.size(), original_.size(), ""); }

  std::string_view original() const { return original_; }
  const std::string& text() const { return text_; }
  // An offset inside a replacement maps to the start of what was replaced.
  std::size_t original_offset(std::size_t offset) const;
  // How a part of the text was first written; the part itself if it is not found whole.
  std::string_view original_of(std::string_view part) const;

 private:
  struct Edit {
    std::size_t original_begin;
    std::size_t original_end;
    std::size_t begin;
    std::size_t end;
  };

  bool splits_an_edit(std::size_t offset) const;

  std::string_view original_;
  std::string text_;
  std::vector<Edit> edits_;
};

}  // namespace millrace::sql
