#include "support/random_values.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "core/text.h"

namespace millrace::harness {
namespace {

constexpr auto kCodePointRanges = std::to_array<std::pair<int, int>>({
    {0x01, 0x7f},
    {0x20, 0x7e},
    {0x80, 0x17f},
    {0x370, 0x6ff},
    {0xe01, 0xe5b},
    {0x2010, 0x266f},
    {0x3000, 0x30ff},
    {0x4e00, 0x9fa5},
    {0xac00, 0xd7a3},
    {0xe000, 0xffff},
    {0x10000, 0x10ffff},
});

std::string utf8_of(int code) {
  if (code < 0x80) return std::string(1, static_cast<char>(code));
  const int tail = 1 + static_cast<int>(code >= 0x800) + static_cast<int>(code >= 0x10000);
  std::string bytes(1, static_cast<char>((0xff80 >> tail) | (code >> (6 * tail))));
  for (int i = tail - 1; i >= 0; --i) bytes += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3f));
  return bytes;
}

template <typename Real, typename Bits>
std::string real_of(RandomValues& random, Bits bits) {
  using Limits = std::numeric_limits<Real>;
  const std::array<Real, 7> extremes = {0,
                                        1,
                                        Limits::max(),
                                        Limits::lowest(),
                                        Limits::min(),
                                        Limits::denorm_min(),
                                        Limits::epsilon()};
  Real number = std::bit_cast<Real>(bits);
  if (random.one_in(3)) number = static_cast<Real>(random.between(-99999, 99999)) / 100;
  if (random.one_in(4) || !std::isfinite(number)) number = extremes.at(bits % extremes.size());
  return fmt::format("{:.17e}", static_cast<double>(number));
}

}  // namespace

int RandomValues::between(int lowest, int highest) {
  if (one_in(8)) return one_in(2) ? lowest : highest;
  return lowest + static_cast<int>(engine_() % (highest - lowest + 1));
}

std::string RandomValues::pick(std::initializer_list<std::string> choices) {
  return *(choices.begin() + engine_() % choices.size());
}

std::string RandomValues::several(int fewest, int most, std::string_view separator,
                                  const std::function<std::string()>& make) {
  std::vector<std::string> parts(between(fewest, most));
  for (std::string& part : parts) part = make();
  return join(parts, separator);
}

std::string RandomValues::unsigned_integer(int bits) {
  const std::uint64_t highest = ~std::uint64_t{0} >> (64 - bits);
  const std::array<std::uint64_t, 4> extremes = {0, highest / 2, highest / 2 + 1, highest};
  if (one_in(3)) return std::to_string(extremes.at(engine_() % extremes.size()));
  const std::uint64_t mask = highest >> between(0, bits - 1);
  return std::to_string(engine_() & mask);
}

std::string RandomValues::signed_integer(int bits) {
  const std::int64_t magnitude = std::stoll(unsigned_integer(bits - 1));
  return std::to_string(one_in(2) ? magnitude : -magnitude - 1);
}

std::string RandomValues::digits(int most) {
  if (one_in(6)) return std::string(most, '9');
  return several(0, most, "", [this] { return std::to_string(between(0, 9)); });
}

std::string RandomValues::decimal(int precision, int scale) {
  std::string number = pick({"0", "-0"});
  number += digits(precision - scale);
  const std::string fraction = digits(scale);
  return fraction.empty() ? number : number + "." + fraction;
}

std::string RandomValues::real32() {
  return real_of<float>(*this, static_cast<std::uint32_t>(engine_()));
}

std::string RandomValues::real64() { return real_of<double>(*this, engine_()); }

std::string RandomValues::date(int first_year, int last_year) {
  const int year = between(first_year, last_year);
  const int month = between(1, 12);
  return fmt::format("{:04}-{:02}-{:02}", year, month, between(1, month % 11 == 1 ? 31 : 28));
}

std::string RandomValues::clock(int most_hours) {
  const std::array parts = {between(0, most_hours), between(0, 59), between(0, 59)};
  return fmt::format("{:02}:{:02}:{:02}.{:0<6}", parts[0], parts[1], parts[2], digits(6));
}

std::string RandomValues::bytes(int fewest, int most) {
  return several(fewest, most, "",
                 [this] { return std::string(1, static_cast<char>(between(0, 255))); });
}

std::string RandomValues::text(int most_characters) {
  // Text that looks like something else, and blanks that CHAR treats specially.
  if (one_in(6)) return pick({"007", "1e3", "NULL", "\\N", "a  ", " ", "'\"\\", "{,}"});
  return several(0, most_characters, "", [this] {
    const auto [lowest, highest] = kCodePointRanges.at(engine_() % kCodePointRanges.size());
    return utf8_of(between(lowest, highest));
  });
}

std::string RandomValues::json_string() {
  std::string quoted;
  append_json_string(quoted, text(12));
  return quoted;
}

std::string RandomValues::json(int depth) {
  const auto member = [&] {
    const std::string key = json_string();
    return key + ": " + json(depth - 1);
  };
  switch (engine_() % (depth > 0 ? 12 : 6)) {
    case 0: return pick({"null", "true", "false", "1.0", "1e2", "0.1", "1e15", "1e-7"});
    case 1: return signed_integer(between(2, 64));
    case 2: return unsigned_integer(between(1, 64));
    case 3: return real64();
    case 4:
    case 5: return json_string();
    case 6:
    case 7:
    case 8: return "[" + several(0, 5, ",", [&] { return json(depth - 1); }) + "]";
    default: return "{" + several(0, 5, ", ", member) + "}";
  }
}

std::string RandomValues::uuid() {
  std::string hex = to_hex(bytes(16, 16));
  // MariaDB orders the bytes by version and variant, and refuses some pairs of them.
  hex[12] = static_cast<char>('0' + between(1, 7));
  hex.replace(16, 1, pick({"8", "9", "a", "b"}));
  for (const int place : {20, 16, 12, 8}) hex.insert(place, "-");
  return hex;
}

std::string RandomValues::ipv4() {
  return several(4, 4, ".", [this] { return std::to_string(between(0, 255)); });
}

std::string RandomValues::ipv6() {
  if (one_in(4)) return pick({"::", "::1", "::" + ipv4(), "::ffff:" + ipv4()});
  return several(8, 8, ":", [this] { return one_in(2) ? "0" : to_hex(bytes(1, 2)); });
}

}  // namespace millrace::harness
