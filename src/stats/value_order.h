#pragma once

#include <cstddef>
#include <cstdint>

#include "core/value.h"

// Stored values in SQLite's order: numbers, then text, then bytes. None is NULL.
namespace millrace::stats {

// Gives -1, 0 or 1.
int compare(ValueView a, ValueView b);
inline bool comes_before(ValueView a, ValueView b) { return compare(a, b) < 0; }

// Measures the way from one value to a higher one: numbers by size, dates and timestamps by the
// calendar, and other strings by their first bytes that differ.
class Scale {
 public:
  Scale(ValueView min, ValueView max);

  // Of values that lie evenly on the scale, the share below `value`, or with `or_at` not above it.
  double below(ValueView value, bool or_at) const;

 private:
  enum class Unit : std::uint8_t { kNumber, kTime, kBytes };
  double place(ValueView value) const;

  ValueView min_;
  ValueView max_;
  Unit unit_ = Unit::kNumber;
  std::size_t prefix_ = 0;  // the bytes that both ends share
  double step_ = 0;         // between neighbours, where values are whole numbers or days
};

}  // namespace millrace::stats
