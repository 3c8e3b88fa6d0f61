#include "connectors/mysql/values/charset.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "connectors/mysql/values/logged_type.h"
#include "core/text.h"

namespace millrace::mysql_source {
namespace {

// How bytes group into characters.
enum class Layout : std::uint8_t {
  kUtf8,
  kUcs2,
  kUtf16,
  kUtf16Le,
  kUtf32,
  kSingleByte,
  kSevenBit,  // single bytes that are not ASCII's
  kDoubleByte,
  kShiftJis,
  kEucJp,
  kGb18030,
};

struct CharsetFamily {
  std::string_view names;
  Layout layout;
  unsigned max_bytes;
};

constexpr std::array<CharsetFamily, 12> kCharsetFamilies{{
    {"utf8mb4", Layout::kUtf8, 4},
    {"utf8mb3 utf8", Layout::kUtf8, 3},
    {"ucs2", Layout::kUcs2, 2},
    {"utf16", Layout::kUtf16, 4},
    {"utf16le", Layout::kUtf16Le, 4},
    {"utf32", Layout::kUtf32, 4},
    {"armscii8 ascii cp1250 cp1251 cp1256 cp1257 cp850 cp852 cp866 dec8 geostd8 greek hebrew hp8 "
     "keybcs2 koi8r koi8u latin1 latin2 latin5 latin7 macce macroman tis620",
     Layout::kSingleByte, 1},
    {"swe7", Layout::kSevenBit, 1},
    {"big5 euckr gb2312 gbk", Layout::kDoubleByte, 2},
    {"cp932 sjis", Layout::kShiftJis, 2},
    {"eucjpms ujis", Layout::kEucJp, 3},
    {"gb18030", Layout::kGb18030, 4},
}};

const CharsetFamily* find_family(std::string_view charset) {
  for (const CharsetFamily& family : kCharsetFamilies) {
    const std::vector<std::string_view> names = split_unquoted(family.names, ' ');
    if (std::ranges::find(names, charset) != names.end()) return &family;
  }
  return nullptr;
}

void append_utf8(std::string& out, std::uint64_t code) {
  if (code > 0x10ffff) malformed_value("text");
  if (code < 0x80) {
    out += static_cast<char>(code);
    return;
  }
  constexpr std::array<unsigned, 4> kLeads{0, 0xc0, 0xe0, 0xf0};
  unsigned more = code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3);
  out += static_cast<char>(kLeads[more] | code >> 6 * more);
  while (more-- > 0) out += static_cast<char>(0x80U | (code >> 6 * more & 0x3fU));
}

class UnicodeCharset final : public Charset {
 public:
  explicit UnicodeCharset(Layout layout) : layout_(layout) {}

  std::string_view to_utf8(std::string_view bytes, std::string& buffer) const override {
    if (layout_ == Layout::kUtf8) return bytes;
    buffer.clear();
    for (ByteReader reader(bytes); !reader.empty();) append_utf8(buffer, read_code(reader));
    return buffer;
  }

 private:
  std::uint64_t read_unit(ByteReader& reader) const {
    if (layout_ == Layout::kUtf16Le) return reader.little_endian(2);
    return reader.big_endian(layout_ == Layout::kUtf32 ? 4 : 2);
  }

  std::uint64_t read_code(ByteReader& reader) const {
    const std::uint64_t high = read_unit(reader);
    const bool has_pairs = layout_ == Layout::kUtf16 || layout_ == Layout::kUtf16Le;
    if (!has_pairs || (high & 0xfc00U) != 0xd800) return high;
    const std::uint64_t low = read_unit(reader);
    if ((low & 0xfc00U) != 0xdc00) malformed_value("UTF-16");
    return 0x10000 + ((high & 0x3ffU) << 10U | (low & 0x3ffU));
  }

  Layout layout_;
};

// A set that only the server's tables define. They are fetched a page at a time, as values need
// them: a page is all the codes of one length that share their leading bytes.
class TabledCharset final : public Charset {
 public:
  TabledCharset(std::string name, Layout layout, Charsets::Query query)
      : name_(std::move(name)), layout_(layout), query_(std::move(query)) {}

  std::string_view to_utf8(std::string_view bytes, std::string& buffer) const override {
    const auto same_in_utf8 = [this](char c) { return is_ascii(c); };
    if (std::ranges::all_of(bytes, same_in_utf8)) return bytes;
    buffer.clear();
    const std::scoped_lock lock(mutex_);
    for (ByteReader reader(bytes); !reader.empty();) {
      if (is_ascii(reader.rest().front())) {
        buffer += reader.take(1);
      } else {
        const Character& character = look_up(reader.take(code_size(reader.rest())));
        buffer.append(character.bytes.data(), character.size);
      }
    }
    return buffer;
  }

 private:
  struct Character {
    std::array<char, 4> bytes{'?'};  // what the server prints for a code that it cannot convert
    std::uint8_t size = 1;
  };
  using Page = std::vector<Character>;

  // A four-byte code of GB 18030 ends with a byte from 0x81 to 0xfe and an ASCII digit.
  static constexpr unsigned kFirstLead = 0x81;
  static constexpr unsigned kLongPageCodes = 126 * 10;
  static constexpr unsigned kShortPageCodes = 256;

  bool is_ascii(char c) const {
    return static_cast<std::uint8_t>(c) < 0x80 && layout_ != Layout::kSevenBit;
  }

  std::size_t code_size(std::string_view rest) const {
    const auto lead = static_cast<std::uint8_t>(rest.front());
    switch (layout_) {
      case Layout::kDoubleByte: return 2;
      case Layout::kShiftJis: return lead >= 0xa0 && lead <= 0xdf ? 1 : 2;
      case Layout::kEucJp: return lead == 0x8f ? 3 : 2;
      case Layout::kGb18030: return rest.size() > 1 && is_digit(rest[1]) ? 4 : 2;
      default: return 1;
    }
  }

  static std::size_t place_in_page(std::string_view code) {
    if (code.size() < 4) return static_cast<std::uint8_t>(code.back());
    const unsigned place = (static_cast<std::uint8_t>(code[2]) - kFirstLead) * 10 + (code[3] - '0');
    if (!is_digit(code[3]) || place >= kLongPageCodes) malformed_value("GB 18030");
    return place;
  }

  static std::string code_ending(unsigned place, bool long_codes) {
    if (!long_codes) return {static_cast<char>(place)};
    return {static_cast<char>(kFirstLead + place / 10), static_cast<char>('0' + place % 10)};
  }

  const Character& look_up(std::string_view code) const {
    const bool long_codes = code.size() == 4;
    const std::size_t place = place_in_page(code);
    const std::string_view prefix = code.substr(0, code.size() - (long_codes ? 2 : 1));
    Page& page = pages_[ByteReader(prefix).big_endian(prefix.size())];
    if (page.empty()) page = fetch_page(prefix, long_codes);
    return page[place];
  }

  Page fetch_page(std::string_view prefix, bool long_codes) const {
    Page page(long_codes ? kLongPageCodes : kShortPageCodes);
    std::string sql = "SELECT ";
    for (unsigned place = 0; place < page.size(); ++place) {
      sql += fmt::format("{}IFNULL(HEX(CONVERT(CONVERT(X'{}{}' USING {}) USING utf8mb4)), '') c",
                         place == 0 ? "" : ", ", to_hex(prefix),
                         to_hex(code_ending(place, long_codes)), name_);
    }
    const QueryRows rows = query_(sql);
    if (rows.size() != 1 || rows.front().size() != page.size()) {
      throw Error(Reason::kSourceError, "the source did not list its character set {}.", name_);
    }
    for (std::size_t place = 0; place < page.size(); ++place) {
      Character& character = page[place];
      std::string utf8;
      if (!append_from_hex(utf8, rows.front()[place])) continue;
      if (utf8.empty() || utf8.size() > character.bytes.size()) continue;
      character.size = utf8.copy(character.bytes.data(), utf8.size());
    }
    return page;
  }

  std::string name_;
  Layout layout_;
  Charsets::Query query_;
  mutable std::mutex mutex_;
  mutable std::unordered_map<std::uint64_t, Page> pages_;  // by their leading bytes
};

std::shared_ptr<const Charset> make_charset(const std::string& name, Charsets::Query query) {
  const CharsetFamily* family = find_family(name);
  if (family == nullptr) throw Error(Reason::kInternal, "the character set {} is unknown.", name);
  switch (family->layout) {
    case Layout::kUtf8:
    case Layout::kUcs2:
    case Layout::kUtf16:
    case Layout::kUtf16Le:
    case Layout::kUtf32: return std::make_shared<UnicodeCharset>(family->layout);
    default: return std::make_shared<TabledCharset>(name, family->layout, std::move(query));
  }
}

}  // namespace

unsigned max_character_bytes(std::string_view charset) {
  const CharsetFamily* family = find_family(charset);
  return family == nullptr ? 0 : family->max_bytes;
}

const Charset& Charsets::named(const std::string& name) {
  const std::scoped_lock lock(sets_mutex_);
  std::shared_ptr<const Charset>& set = sets_[name];
  if (!set) set = make_charset(name, [this](const std::string& sql) { return ask(sql); });
  return *set;
}

QueryRows Charsets::ask(const std::string& sql) {
  const std::scoped_lock lock(query_mutex_);
  return query_(sql);
}

}  // namespace millrace::mysql_source
