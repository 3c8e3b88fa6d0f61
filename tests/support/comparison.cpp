#include "support/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <string_view>

#include "core/text.h"

namespace millrace::harness {
namespace {

constexpr std::string_view kNumberCharacters = "0123456789+-.eE";

// Significant digits and a power of ten. NaN and the infinities stay as they are.
std::string canonical_decimal(std::string_view text) {
  if (text.empty() || text.find_first_not_of(kNumberCharacters) != std::string_view::npos) {
    return std::string(text);
  }
  const std::size_t mark = std::min(text.find_first_of("eE"), text.size());
  auto exponent = mark < text.size() ? std::stol(std::string(text.substr(mark + 1))) : 0;
  std::string digits;
  bool in_fraction = false;
  for (const char c : text.substr(0, mark)) {
    if (c == '.') in_fraction = true;
    if (c < '0' || c > '9') continue;
    if (c != '0' || !digits.empty()) digits += c;
    if (in_fraction) --exponent;
  }
  for (; digits.ends_with('0'); ++exponent) digits.pop_back();
  if (digits.empty()) return "0";
  return fmt::format("{}{}e{}", text.starts_with('-') ? "-" : "", digits, exponent);
}

template <typename Real>
std::string canonical_real(const std::string& text, Real (*parse)(const char*, char**)) {
  char* end = nullptr;
  const Real number = parse(text.c_str(), &end);
  // SQLite keeps no sign on a zero, and adding zero drops it here too.
  return text.empty() || *end != '\0' ? text : fmt::format("{}", number + Real{0});
}

// Takes one escape off the front of `rest`, and returns it as \uXXXX.
std::string take_json_escape(std::string_view& rest) {
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  const std::size_t letter = rest.size() > 1 ? kLetters.find(rest[1]) : std::string_view::npos;
  const std::string_view escape = rest.substr(0, letter == std::string_view::npos ? 6 : 2);
  rest.remove_prefix(escape.size());
  if (letter == std::string_view::npos) return to_lower(escape);
  return fmt::format("\\u{:04x}", static_cast<int>(kMeanings[letter]));
}

// JSON libraries read numbers as doubles, which would hide a lost digit.
std::string canonical_json(std::string_view rest) {
  std::string result;
  bool in_string = false;
  while (!rest.empty()) {
    const char c = rest.front();
    if (in_string && c == '\\') {
      result += take_json_escape(rest);
    } else if (!in_string && (c == '-' || (c >= '0' && c <= '9'))) {
      const std::string_view number = rest.substr(0, rest.find_first_not_of(kNumberCharacters));
      result += canonical_decimal(number);
      rest.remove_prefix(number.size());
    } else {
      if (c == '"') in_string = !in_string;
      if (in_string || (c != ' ' && c != '\t' && c != '\n' && c != '\r')) result += c;
      rest.remove_prefix(1);
    }
  }
  return result;
}

std::string without_utc_mark(std::string text) {
  const std::size_t mark = text.find("+00");
  return mark == std::string::npos ? text : text.erase(mark, 3);
}

std::string without_idle_fraction(std::string text) {
  if (text.find('.') == std::string::npos) return text;
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::vector<std::string> sorted_lines(const std::vector<SourceColumn>& columns, const Rows& rows) {
  std::vector<std::string> lines;
  for (const Row& row : rows) {
    std::string& line = lines.emplace_back();
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const Cell& cell = row.at(i);
      line += i > 0 ? ", " : "";
      line += cell ? quote(canonical(columns[i].kind, *cell), '\'') : "NULL";
    }
  }
  std::ranges::sort(lines);
  return lines;
}

std::string surplus(const std::vector<std::string>& of, const std::vector<std::string>& over,
                    std::string_view label) {
  std::vector<std::string> lines;
  std::ranges::set_difference(of, over, std::back_inserter(lines));
  if (lines.empty()) return "";
  return fmt::format("\n  {} {}, such as ({:.1500})", lines.size(), label, lines.front());
}

}  // namespace

std::string canonical(Kind kind, const std::string& value) {
  switch (kind) {
    case Kind::kDecimal: return canonical_decimal(value);
    case Kind::kFloat: return canonical_real<float>(value, std::strtof);
    case Kind::kDouble: return canonical_real<double>(value, std::strtod);
    case Kind::kUtc: return without_utc_mark(value);
    case Kind::kClock: return without_idle_fraction(value);
    case Kind::kJson: return canonical_json(value);
    case Kind::kExact: break;
  }
  return value;
}

std::string difference(const std::vector<SourceColumn>& columns, const Rows& source,
                       const Rows& copy) {
  const std::vector<std::string> wanted = sorted_lines(columns, source);
  const std::vector<std::string> found = sorted_lines(columns, copy);
  return surplus(wanted, found, "missing") + surplus(found, wanted, "unexpected");
}

}  // namespace millrace::harness
