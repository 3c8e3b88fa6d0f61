#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Small string helpers. Letter case means ASCII letter case throughout.
namespace millrace {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
std::string to_lower(std::string_view text);
bool equals_ignoring_case(std::string_view a, std::string_view b);
std::string_view trim(std::string_view text);
std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");

// Takes it off the front of `text`, if it is there.
inline bool skip_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Splits at each separator outside double quotes, and trims the parts. Quotes are kept.
std::vector<std::string_view> split_unquoted(std::string_view text, char separator);

// Encloses `text` in `mark`, doubling the marks inside: SQL's rule for names and strings.
std::string quote(std::string_view text, char mark = '"');
// A name as it must be typed in a statement: in backticks unless it is a plain word.
std::string as_typed(std::string_view name);

// Appends `text` as a JSON string, quotes included.
void append_json_string(std::string& out, std::string_view text);

bool is_ascii(std::string_view bytes);
bool is_utf8(std::string_view bytes);
// The same, with U+FFFD for each byte that is no part of a character.
std::string to_valid_utf8(std::string_view bytes);
std::size_t count_characters(std::string_view text);

// Spells out control characters, so that the text can neither break a line nor drive a terminal.
std::string on_one_line(std::string_view text, bool escape_backslash = false);

// Undoes a URL's %XX. A % that starts no such code stays.
std::string percent_decoded(std::string_view text);

std::string_view without_byte_order_mark(std::string_view text);
// Without its ending, and without a byte-order mark.
std::string_view first_line(std::string_view text);

std::string to_hex(std::string_view bytes);
// Appends the bytes that `hex` spells. False if it is not an even run of hex digits.
bool append_from_hex(std::string& out, std::string_view hex);

// Appends the usual spelling of a UUID's 16 bytes.
void append_uuid_text(std::string& out, std::string_view bytes);

// The candidate that `word` most likely misspells; empty if none is near.
std::string_view nearest_word(std::string_view word, std::span<const std::string_view> candidates);

// The number that the whole of `text` spells, if it fits.
template <typename Number>
[[gnu::always_inline]] inline std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end) return std::nullopt;
  return number;
}

// `format(item)` of each item, with the separator between.
template <typename Items, typename Format>
std::string join_each(const Items& items, std::string_view separator, Format format) {
  std::string joined;
  std::string_view before;
  for (const auto& item : items) {
    joined += before;
    joined += format(item);
    before = separator;
  }
  return joined;
}

}  // namespace millrace
