#include "connectors/mysql/values/decimal.h"

#include <algorithm>

#include "connectors/mysql/values/digits.h"
#include "connectors/mysql/values/logged_type.h"

namespace millrace::mysql_source {
namespace {

constexpr unsigned kGroupDigits = 9;
constexpr std::array<unsigned, kGroupDigits + 1> kGroupBytes{0, 1, 1, 2, 2, 3, 3, 4, 4, 4};
constexpr std::array<std::uint32_t, kGroupDigits + 1> kGroupLimits{
    1, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000, 1'000'000'000};
constexpr unsigned kPositiveBit = 0x80;

std::size_t size_of_digits(unsigned digits) {
  return digits / kGroupDigits * kGroupBytes.back() + kGroupBytes[digits % kGroupDigits];
}

class DigitGroups {
 public:
  explicit DigitGroups(std::string_view bytes)
      : reader_(bytes), negative_((ByteReader(bytes).byte() & kPositiveBit) == 0) {}

  bool below_zero() const { return negative_ && nonzero_; }

  char* put(char* out, unsigned digits) {
    std::uint32_t group = 0;
    for (const char c : reader_.take(kGroupBytes[digits])) {
      group = group << 8U | (static_cast<std::uint8_t>(c) ^ sign_bit_ ^ (negative_ ? 0xffU : 0U));
      sign_bit_ = 0;
    }
    if (group >= kGroupLimits[digits]) malformed_value("DECIMAL");
    nonzero_ = nonzero_ || group != 0;
    return put_digits(out, group, digits);
  }

  char* put_full_groups(char* out, unsigned digits) {
    for (; digits >= kGroupDigits; digits -= kGroupDigits) out = put(out, kGroupDigits);
    return out;
  }

 private:
  ByteReader reader_;
  bool negative_;
  bool nonzero_ = false;
  unsigned sign_bit_ = kPositiveBit;  // in the first byte only
};

}  // namespace

std::size_t decimal_size(unsigned precision, unsigned scale) {
  if (precision > kMaxDecimalDigits || scale > precision) malformed_value("DECIMAL");
  return size_of_digits(precision - scale) + size_of_digits(scale);
}

std::string_view print_decimal(std::string_view bytes, unsigned precision, unsigned scale,
                               DecimalBuffer& buffer) {
  if (bytes.size() != decimal_size(precision, scale)) malformed_value("DECIMAL");
  DigitGroups groups(bytes);
  const unsigned whole = precision - scale;
  char* start = buffer.data() + 1;
  *start = '0';
  char* end = groups.put_full_groups(groups.put(start + 1, whole % kGroupDigits), whole);
  start = std::find_if(start, end - 1, [](char digit) { return digit != '0'; });
  if (scale > 0) {
    *end++ = '.';
    end = groups.put(groups.put_full_groups(end, scale), scale % kGroupDigits);
  }
  if (groups.below_zero()) *--start = '-';
  return {start, end};
}

}  // namespace millrace::mysql_source
