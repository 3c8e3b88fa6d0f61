#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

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
    if (!value.is_string()) {
      cells_.push_back({value.bits_, 0, value.kind_});
      return;
    }
    cells_.push_back({static_cast<std::int64_t>(bytes_.size()),
                      static_cast<std::uint32_t>(value.string_.size()), value.kind_});
    bytes_.append(value.string_);
  }
  void append_row(RowView row) {
    for (std::size_t column = 0; column < width_; ++column) append(row[column]);
  }

  std::size_t width() const { return width_; }
  std::size_t size() const { return cells_.size() / width_; }
  bool empty() const { return cells_.empty(); }
  std::size_t memory_bytes() const { return cells_.size() * sizeof(Cell) + bytes_.size(); }
  // What the values themselves weigh: eight bytes each, plus the text.
  std::size_t data_bytes() const { return cells_.size() * sizeof(std::int64_t) + bytes_.size(); }

  RowView operator[](std::size_t row) const { return {*this, row}; }
  ValueView at(std::size_t row, std::size_t column) const {
    const Cell& cell = cells_[row * width_ + column];
    if (cell.kind != ValueKind::kText && cell.kind != ValueKind::kBytes) {
      return {cell.kind, cell.bits, {}};
    }
    return {cell.kind, 0, {bytes_.data() + cell.bits, cell.size}};
  }

 private:
  struct Cell {
    std::int64_t bits;  // the number, or where the string starts in bytes_
    std::uint32_t size;
    ValueKind kind;
  };
  static_assert(sizeof(Cell) == kBytesPerValue);

  std::size_t width_ = 1;
  std::vector<Cell> cells_;
  std::string bytes_;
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

}  // namespace millrace
