#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "connectors/mysql/values/decimal.h"
#include "connectors/mysql/values/logged_type.h"
#include "connectors/mysql/values/temporal.h"
#include "connectors/mysql/values/type_codec.h"

namespace millrace::mysql_source {
namespace {

constexpr std::uint64_t kYearBase = 1900;

std::string_view without_zerofill(std::string_view text) {
  while (text.size() > 1 && text[0] == '0' && text[1] != '.') text.remove_prefix(1);
  return text;
}

class IntegerCodec final : public TypeCodec {
 public:
  explicit IntegerCodec(const Encoding& encoding)
      : TypeCodec(encoding), wide_(encoding.is_wide_integer()) {}

  ValueView from_log(std::string_view bytes) override {
    const std::uint64_t bits = read_bits(bytes);
    if (!wide_) return ValueView::integer(static_cast<std::int64_t>(bits));
    char* const end = std::to_chars(digits_.begin(), digits_.end(), bits).ptr;
    return ValueView::text({digits_.data(), end});
  }

  std::string select_expression(std::string_view name) const override {
    if (encoding().form != Form::kBits) return std::string(name);
    return fmt::format("CAST({} AS UNSIGNED)", name);
  }

  ValueView from_select(std::string_view text) override {
    if (wide_) return ValueView::text(without_zerofill(text));
    return ValueView::integer(number_in<std::int64_t>(text));
  }

  std::string literal(ValueView value) const override {
    if (wide_) return spelled_with(value, "0123456789");
    if (value.kind() != ValueKind::kInteger) unfit_value();
    return std::to_string(value.as_integer());
  }

 private:
  std::uint64_t read_bits(std::string_view bytes) const {
    ByteReader reader(bytes);
    if (encoding().form == Form::kBits) return reader.big_endian(bytes.size());
    const std::uint64_t bits = reader.little_endian(bytes.size());
    switch (encoding().form) {
      case Form::kSigned: {
        const std::uint64_t sign = std::uint64_t{1} << (8 * bytes.size() - 1);
        return (bits ^ sign) - sign;
      }
      case Form::kYear: return bits == 0 ? 0 : kYearBase + bits;
      case Form::kShortYear: return bits % 100;
      default: return bits;
    }
  }

  bool wide_;
  std::array<char, 20> digits_{};
};

class DecimalCodec final : public TypeCodec {
 public:
  using TypeCodec::TypeCodec;

  ValueView from_log(std::string_view bytes) override {
    const std::uint16_t shape = encoding().logged.metadata;
    return ValueView::text(print_decimal(bytes, first_of(shape), second_of(shape), buffer_));
  }

  ValueView from_select(std::string_view text) override {
    if (text.starts_with("-0") && text.find_first_not_of("-0.") == std::string_view::npos) {
      text.remove_prefix(1);
    }
    return ValueView::text(without_zerofill(text));
  }

  std::string literal(ValueView value) const override {
    return spelled_with(value, "-.0123456789");
  }

 private:
  DecimalBuffer buffer_{};
};

class RealCodec final : public TypeCodec {
 public:
  using TypeCodec::TypeCodec;

  ValueView from_log(std::string_view bytes) override {
    const std::uint64_t bits = ByteReader(bytes).little_endian(bytes.size());
    if (bytes.size() == sizeof(double)) return real(std::bit_cast<double>(bits));
    return real(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  }

  // The column itself is printed with six digits, or its declared scale; a product, exactly.
  std::string select_expression(std::string_view name) const override {
    return fmt::format("{} * 1e0", name);
  }

  ValueView from_select(std::string_view text) override { return real(number_in<double>(text)); }

  // The exponent makes it a DOUBLE rather than a DECIMAL.
  std::string literal(ValueView value) const override {
    if (value.kind() != ValueKind::kReal || !std::isfinite(value.as_real())) unfit_value();
    return fmt::format("{:.16e}", value.as_real());
  }

 private:
  ValueView real(double number) const {
    const bool plain_zero = number == 0 && encoding().form == Form::kRealWithoutNegativeZero;
    return ValueView::real(plain_zero ? 0.0 : number);
  }
};

class TemporalCodec final : public TypeCodec {
 public:
  using TypeCodec::TypeCodec;

  ValueView from_log(std::string_view bytes) override {
    return ValueView::text(trim_fraction(print_logged_temporal(encoding().logged, bytes, buffer_)));
  }

  ValueView from_select(std::string_view text) override {
    return ValueView::text(trim_fraction(text));
  }

  std::string literal(ValueView value) const override {
    const std::string text = quote(spelled_with(value, "-.: 0123456789"), '\'');
    const std::uint8_t type = encoding().logged.type;
    // A bare string may be compared with a TIME as text.
    return type == field::kTime || type == field::kOldTime ? "TIME" + text : text;
  }

 private:
  TemporalBuffer buffer_{};
};

}  // namespace

std::unique_ptr<TypeCodec> make_number_codec(const Encoding& encoding) {
  switch (encoding.form) {
    case Form::kSigned:
    case Form::kUnsigned:
    case Form::kBits:
    case Form::kYear:
    case Form::kShortYear: return std::make_unique<IntegerCodec>(encoding);
    case Form::kDecimal: return std::make_unique<DecimalCodec>(encoding);
    case Form::kReal:
    case Form::kRealWithoutNegativeZero: return std::make_unique<RealCodec>(encoding);
    case Form::kTemporal: return std::make_unique<TemporalCodec>(encoding);
    default: return nullptr;
  }
}

}  // namespace millrace::mysql_source
