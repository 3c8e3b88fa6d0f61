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

// A value whose bytes belong to someone else. It is two whole words, so that calls pass it in
// registers: through memory, each of the hot path's calls would stall on reading it back.
class ValueView {
 public:
  ValueView() = default;  // NULL
  static ValueView absent() { return {ValueKind::kAbsent, 0}; }
  static ValueView integer(std::int64_t number) { return {ValueKind::kInteger, number}; }
  static ValueView real(double number) {
    return {ValueKind::kReal, std::bit_cast<std::int64_t>(number)};
  }
  static ValueView text(std::string_view text) { return {ValueKind::kText, text}; }
  static ValueView bytes(std::string_view bytes) { return {ValueKind::kBytes, bytes}; }

  ValueKind kind() const { return static_cast<ValueKind>(size_and_kind_ & 0xffU); }
  bool is_null() const { return kind() == ValueKind::kNull; }
  bool is_absent() const { return kind() == ValueKind::kAbsent; }
  bool is_string() const { return kind() == ValueKind::kText || kind() == ValueKind::kBytes; }
  // A string gives 0, and any other value the empty string.
  std::int64_t as_integer() const { return is_string() ? 0 : word_; }
  double as_real() const { return std::bit_cast<double>(as_integer()); }
  std::string_view as_string() const {
    return {is_string() ? std::bit_cast<const char*>(word_) : nullptr, size_and_kind_ >> 8U};
  }

  // Identity, bit for bit. Values have no order here: only the source orders keys.
  bool operator==(const ValueView& other) const {
    return size_and_kind_ == other.size_and_kind_ &&
           (is_string() ? as_string() == other.as_string() : word_ == other.word_);
  }
  std::uint64_t hash() const;

 private:
  friend class Value;
  friend class RowBatch;
  ValueView(ValueKind kind, std::int64_t bits)
      : word_(bits), size_and_kind_(static_cast<std::uint64_t>(kind)) {}
  ValueView(ValueKind kind, std::string_view string)
      : word_(std::bit_cast<std::int64_t>(string.data())),
        size_and_kind_(string.size() << 8U | static_cast<std::uint64_t>(kind)) {}

  std::int64_t word_ = 0;  // the number's bits, or the string's address
  std::uint64_t size_and_kind_ = 0;
};

// A value that owns its bytes, for use off the hot path.
class Value {
 public:
  Value() = default;  // NULL
  explicit Value(ValueView view)
      : kind_(view.kind()), bits_(view.as_integer()), string_(view.as_string()) {}
  static Value integer(std::int64_t number) { return Value(ValueView::integer(number)); }
  static Value real(double number) { return Value(ValueView::real(number)); }
  static Value text(std::string_view text) { return Value(ValueView::text(text)); }
  static Value bytes(std::string_view bytes) { return Value(ValueView::bytes(bytes)); }

  ValueView view() const {
    const ValueView number(kind_, bits_);
    return number.is_string() ? ValueView(kind_, string_) : number;
  }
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
