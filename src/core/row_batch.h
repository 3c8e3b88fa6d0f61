#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "core/growing_buffer.h"
#include "core/value.h"

namespace millrace {

class RowBatch;

// One row of a batch. It stays usable while the batch grows; the values that it returns do not.
class RowView {
 public:
  RowView() = default;
  RowView(const RowBatch& batch, std::size_t row) : batch_(&batch), row_(row) {}

  explicit operator bool() const { return batch_ != nullptr; }
  std::size_t width() const;
  ValueView operator[](std::size_t column) const;
  bool has_absent() const;
  // What it would add to another batch.
  std::size_t memory_bytes() const;
  Key pick(std::span<const std::size_t> columns) const;
  std::uint64_t hash(std::span<const std::size_t> columns) const;

 private:
  const RowBatch* batch_ = nullptr;
  std::size_t row_ = 0;
};

// Rows of one width over two buffers that `reset` keeps, so a reused batch allocates nothing.
// Values are appended left to right, row after row.
class RowBatch {
 public:
  static constexpr std::size_t kBytesPerValue = 16;

  RowBatch() = default;
  explicit RowBatch(std::size_t width) : width_(width) {}

  void reset(std::size_t width) {
    width_ = width;
    clear();
  }
  void clear() {
    cells_.clear();
    bytes_.clear();
  }

  // `value` must not point into this batch.
  void append(ValueView value) {
    if (value.is_string()) {
      const std::string_view string = value.as_string();
      value.word_ = static_cast<std::int64_t>(bytes_.size());
      bytes_.append(string);
    }
    // Word by word: a copy of the whole would stall on reading what was just written.
    ValueView& cell = *cells_.extend(1);
    cell.word_ = value.word_;
    cell.size_and_kind_ = value.size_and_kind_;
  }
  void append_row(RowView row) {
    for (std::size_t column = 0; column < width_; ++column) append(row[column]);
  }
  // Appends `after`, with the values of `before` for those that it lacks.
  void append_patched(RowView before, RowView after) {
    for (std::size_t column = 0; column < width_; ++column)
      append(after[column].is_absent() ? before[column] : after[column]);
  }

  std::size_t width() const { return width_; }
  std::size_t size() const { return cells_.size() / width_; }
  bool empty() const { return cells_.size() == 0; }
  std::size_t memory_bytes() const { return cells_.size() * kBytesPerValue + bytes_.size(); }
  // What the values themselves weigh: eight bytes each, plus the text.
  std::size_t data_bytes() const { return cells_.size() * sizeof(std::int64_t) + bytes_.size(); }

  std::vector<std::uint32_t> indexes() const {
    std::vector<std::uint32_t> all(size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }

  RowView operator[](std::size_t row) const { return {*this, row}; }
  ValueView at(std::size_t row, std::size_t column) const {
    ValueView value = cells_.data()[row * width_ + column];
    if (value.is_string()) value.word_ = std::bit_cast<std::int64_t>(bytes_.data() + value.word_);
    return value;
  }

 private:
  static_assert(sizeof(ValueView) == kBytesPerValue);

  std::size_t width_ = 1;
  GrowingBuffer<ValueView> cells_;  // a string has its place in `bytes_` for an address
  GrowingBuffer<char> bytes_;
};

inline std::size_t RowView::width() const { return batch_->width(); }
inline ValueView RowView::operator[](std::size_t column) const { return batch_->at(row_, column); }

inline bool RowView::has_absent() const {
  for (std::size_t column = 0; column < width(); ++column) {
    if ((*this)[column].is_absent()) return true;
  }
  return false;
}

inline std::size_t RowView::memory_bytes() const {
  std::size_t bytes = width() * RowBatch::kBytesPerValue;
  for (std::size_t column = 0; column < width(); ++column) {
    bytes += (*this)[column].as_string().size();
  }
  return bytes;
}

inline Key RowView::pick(std::span<const std::size_t> columns) const {
  Key key;
  for (const std::size_t column : columns) key.emplace_back((*this)[column]);
  return key;
}

inline std::uint64_t RowView::hash(std::span<const std::size_t> columns) const {
  std::uint64_t hash = 0;
  for (const std::size_t column : columns) hash = hash * 31 + (*this)[column].hash();
  return hash;
}

// A batch of one row, made as by `append_patched`.
inline RowBatch patched(RowView before, RowView after) {
  RowBatch row(after.width());
  row.append_patched(before, after);
  return row;
}

}  // namespace millrace
