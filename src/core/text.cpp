#include "core/text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace millrace {
namespace {

constexpr std::string_view kHexDigits = "0123456789abcdef";

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

int hex_value(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  c = lower(c);
  return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (lower(letter) == lower(b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string to_lower(std::string_view text) {
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(), lower);
  return lowered;
}

bool equals_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower, lower);
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return join_each(parts, separator, [](std::string_view part) { return part; });
}

std::vector<std::string_view> split_unquoted(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  bool quoted = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') quoted = !quoted;
    if (text[i] != separator || quoted) continue;
    parts.push_back(trim(text.substr(start, i - start)));
    start = i + 1;
  }
  parts.push_back(trim(text.substr(start)));
  return parts;
}

std::string quote(std::string_view text, char mark) {
  std::string quoted(1, mark);
  for (const char c : text) quoted.append(c == mark ? 2 : 1, c);
  return quoted += mark;
}

std::string as_typed(std::string_view name) {
  const bool is_plain = !name.empty() && !is_digit(name.front()) &&
                        to_lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") ==
                            std::string::npos;
  return is_plain ? std::string(name) : quote(name, '`');
}

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  for (const char c : text) {
    switch (c) {
      case '"': out += "\\\""; break;
      case '\\': out += "\\\\"; break;
      case '\b': out += "\\b"; break;
      case '\f': out += "\\f"; break;
      case '\n': out += "\\n"; break;
      case '\r': out += "\\r"; break;
      case '\t': out += "\\t"; break;
      default:
        if (static_cast<unsigned char>(c) < 0x20) {
          out += "\\u00" + to_hex({&c, 1});
        } else {
          out += c;
        }
    }
  }
  out += '"';
}

bool is_ascii(std::string_view bytes) {
  return std::ranges::all_of(bytes, [](unsigned char c) { return c < 0x80; });
}

bool is_utf8(std::string_view bytes) {
  for (std::size_t i = 0; i < bytes.size();) {
    const auto lead = static_cast<unsigned char>(bytes[i++]);
    if (lead < 0x80) continue;
    const int length = std::countl_one(lead);
    if (length < 2 || length > 4 || i + length - 1 > bytes.size()) return false;
    char32_t code = lead & (0x7fU >> length);
    for (int rest = 1; rest < length; ++rest) {
      const auto next = static_cast<unsigned char>(bytes[i++]);
      if (std::countl_one(next) != 1) return false;
      code = code << 6U | (next & 0x3fU);
    }
    constexpr std::array<char32_t, 5> kLeastByLength = {0, 0, 0x80, 0x800, 0x10000};
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    if (code < kLeastByLength[length] || code > 0x10ffff || surrogate) return false;
  }
  return true;
}

std::string to_valid_utf8(std::string_view bytes) {
  if (is_utf8(bytes)) return std::string(bytes);
  std::string text;
  while (!bytes.empty()) {
    const int length = std::max(std::countl_one(static_cast<unsigned char>(bytes.front())), 1);
    const std::string_view character = bytes.substr(0, length);
    const bool valid = is_utf8(character);
    text += valid ? character : "\xEF\xBF\xBD";
    bytes.remove_prefix(valid ? character.size() : 1);
  }
  return text;
}

std::size_t count_characters(std::string_view text) {
  return std::ranges::count_if(
      text, [](char c) { return std::countl_one(static_cast<unsigned char>(c)) != 1; });
}

std::string on_one_line(std::string_view text, bool escape_backslash) {
  std::string line;
  for (const char c : text) {
    if (c == '\t') {
      line += "\\t";
    } else if (c == '\n') {
      line += "\\n";
    } else if (c == '\r') {
      line += "\\r";
    } else if (static_cast<unsigned char>(c) < ' ') {
      line += "\\x" + to_hex({&c, 1});
    } else {
      line.append(c == '\\' && escape_backslash ? 2 : 1, c);
    }
  }
  return line;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    std::string byte;
    if (text[i] == '%' && i + 2 < text.size() && append_from_hex(byte, text.substr(i + 1, 2))) {
      decoded += byte;
      i += 2;
    } else {
      decoded += text[i];
    }
  }
  return decoded;
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(kMark) ? kMark.size() : 0);
}

std::string_view first_line(std::string_view text) {
  text = without_byte_order_mark(text);
  return text.substr(0, text.find_first_of("\r\n"));
}

std::string to_hex(std::string_view bytes) {
  std::string hex;
  hex.reserve(bytes.size() * 2);
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    hex += kHexDigits[byte / 16];
    hex += kHexDigits[byte % 16];
  }
  return hex;
}

void append_uuid_text(std::string& out, std::string_view bytes) {
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) out += '-';
    out += kHexDigits[static_cast<unsigned char>(bytes[i]) >> 4U];
    out += kHexDigits[static_cast<unsigned char>(bytes[i]) & 15U];
  }
}

bool append_from_hex(std::string& out, std::string_view hex) {
  if (hex.size() % 2 != 0) return false;
  const std::size_t start = out.size();
  out.resize(start + hex.size() / 2);
  for (std::size_t i = 0; i < hex.size(); i += 2) {
    const int high = hex_value(hex[i]);
    const int low = hex_value(hex[i + 1]);
    if (high < 0 || low < 0) return false;
    out[start + i / 2] = static_cast<char>(high * 16 + low);
  }
  return true;
}

std::string_view nearest_word(std::string_view word, std::span<const std::string_view> candidates) {
  constexpr std::size_t kWordLengthMax = 128;
  if (word.size() > kWordLengthMax) return {};
  std::string_view nearest;
  std::size_t least = word.size() / 2 + 2;
  for (const std::string_view candidate : candidates) {
    if (const std::size_t distance = edit_distance(word, candidate); distance < least) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

}  // namespace millrace
