#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace millrace {

enum class ValueKind : std::uint8_t {
  kNull,
  kInteger,
  kReal,
  kText,    // UTF-8
  kBytes,   // binary
  kAbsent,  // a column that the log left out of a change
};

// A value whose bytes belong to someone else. Cheap to copy.
class ValueView {
 public:
  ValueView() = default;  // NULL
  static ValueView absent() { return {ValueKind::kAbsent, 0, {}}; }
  static ValueView integer(std::int64_t number) { return {ValueKind::kInteger, number, {}}; }
  static ValueView real(double number);
  static ValueView text(std::string_view text) { return {ValueKind::kText, 0, text}; }
  static ValueView bytes(std::string_view bytes) { return {ValueKind::kBytes, 0, bytes}; }

  ValueKind kind() const { return kind_; }
  bool is_null() const { return kind_ == ValueKind::kNull; }
  bool is_absent() const { return kind_ == ValueKind::kAbsent; }
  bool is_string() const { return kind_ == ValueKind::kText || kind_ == ValueKind::kBytes; }
  std::int64_t as_integer() const { return bits_; }
  double as_real() const;
  std::string_view as_string() const { return string_; }

  // Identity, bit for bit. Values have no order here: only the source orders keys.
  bool operator==(const ValueView&) const = default;
  std::uint64_t hash() const;

 private:
  friend class Value;
  friend class RowBatch;
  ValueView(ValueKind kind, std::int64_t bits, std::string_view string)
      : kind_(kind), bits_(bits), string_(string) {}

  ValueKind kind_ = ValueKind::kNull;
  std::int64_t bits_ = 0;
  std::string_view string_;
};

inline ValueView ValueView::real(double number) {
  return {ValueKind::kReal, std::bit_cast<std::int64_t>(number), {}};
}
inline double ValueView::as_real() const { return std::bit_cast<double>(bits_); }

// A value that owns its bytes, for use off the hot path.
class Value {
 public:
  Value() = default;  // NULL
  explicit Value(ValueView view) : kind_(view.kind_), bits_(view.bits_), string_(view.string_) {}
  static Value integer(std::int64_t number) { return Value(ValueView::integer(number)); }
  static Value real(double number) { return Value(ValueView::real(number)); }
  static Value text(std::string_view text) { return Value(ValueView::text(text)); }
  static Value bytes(std::string_view bytes) { return Value(ValueView::bytes(bytes)); }

  ValueView view() const { return {kind_, bits_, string_}; }
  bool operator==(const Value&) const = default;

 private:
  ValueKind kind_ = ValueKind::kNull;
  std::int64_t bits_ = 0;
  std::string string_;
};

// The values of a table's key columns, in the key's order.
using Key = std::vector<Value>;

// For people: the shortest text that identifies a number, text as it is, bytes in hex.
std::string to_display(ValueView value);

}  // namespace millrace
