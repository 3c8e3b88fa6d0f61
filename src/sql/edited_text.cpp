#include "sql/edited_text.h"

#include <algorithm>

namespace millrace::sql {

void EditedText::replace(std::size_t begin, std::size_t end, std::string_view replacement) {
  const std::size_t copied = edits_.empty() ? 0 : edits_.back().original_end;
  text_ += original_.substr(copied, begin - copied);
  edits_.push_back({begin, end, text_.size(), text_.size() + replacement.size()});
  text_ += replacement;
}

std::size_t EditedText::original_offset(std::size_t offset) const {
  const auto after = std::ranges::upper_bound(edits_, offset, {}, &Edit::begin);
  if (after == edits_.begin()) return offset;
  const Edit& edit = *std::prev(after);
  return offset < edit.end ? edit.original_begin : edit.original_end + (offset - edit.end);
}

bool EditedText::splits_an_edit(std::size_t offset) const {
  const auto after = std::ranges::lower_bound(edits_, offset, {}, &Edit::begin);
  return after != edits_.begin() && offset < std::prev(after)->end;
}

std::string_view EditedText::original_of(std::string_view part) const {
  const std::size_t begin = text_.find(part);
  if (begin == std::string::npos || splits_an_edit(begin) || splits_an_edit(begin + part.size())) {
    return part;
  }
  const std::size_t from = original_offset(begin);
  return original_.substr(from, original_offset(begin + part.size()) - from);
}

}  // namespace millrace::sql
