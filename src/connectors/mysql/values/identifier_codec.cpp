#include <array>
#include <iterator>

#include "connectors/mysql/values/logged_type.h"
#include "connectors/mysql/values/type_codec.h"
#include "core/text.h"

namespace millrace::mysql_source {
namespace {

constexpr std::size_t kInet6Groups = 8;

void append_inet4(std::string& out, std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    if (at > 0) out += '.';
    out += std::to_string(static_cast<std::uint8_t>(bytes[at]));
  }
}

// Unlike inet_ntop, MariaDB shortens even a single group of zeros to "::".
void append_inet6(std::string& out, std::string_view bytes) {
  std::array<std::uint64_t, kInet6Groups> groups{};
  ByteReader reader(bytes);
  std::size_t gap_start = kInet6Groups;
  std::size_t gap_size = 0;
  for (std::size_t at = 0, zeros = 0; at < kInet6Groups; ++at) {
    groups[at] = reader.big_endian(2);
    zeros = groups[at] == 0 ? zeros + 1 : 0;
    if (zeros > gap_size) {
      gap_size = zeros;
      gap_start = at + 1 - zeros;
    }
  }
  if (gap_start == 0 && (gap_size == 6 || (gap_size == 5 && groups[5] == 0xffff))) {
    out += gap_size == 6 ? "::" : "::ffff:";
    return append_inet4(out, bytes.substr(12));
  }
  for (std::size_t at = 0; at < kInet6Groups; ++at) {
    if (at == gap_start) out += "::";
    if (at >= gap_start && at < gap_start + gap_size) continue;
    if (at > 0 && at != gap_start + gap_size) out += ':';
    fmt::format_to(std::back_inserter(out), "{:x}", groups[at]);
  }
}

// MariaDB's UUID, INET4 and INET6, which are logged as BINARY.
class IdentifierCodec final : public TypeCodec {
 public:
  using Print = void (*)(std::string&, std::string_view);

  IdentifierCodec(const Encoding& encoding, Print print) : TypeCodec(encoding), print_(print) {}

  ValueView from_log(std::string_view bytes) override {
    text_.clear();
    print_(text_, restore_padding(encoding().logged, bytes, padded_));
    return ValueView::text(text_);
  }

  ValueView from_select(std::string_view text) override { return ValueView::text(text); }

  std::string literal(ValueView value) const override {
    return quote(spelled_with(value, "-.:0123456789abcdef"), '\'');
  }

 private:
  Print print_;
  std::string padded_;
  std::string text_;
};

}  // namespace

std::unique_ptr<TypeCodec> make_identifier_codec(const Encoding& encoding) {
  switch (encoding.form) {
    case Form::kUuid: return std::make_unique<IdentifierCodec>(encoding, append_uuid_text);
    case Form::kInet4: return std::make_unique<IdentifierCodec>(encoding, append_inet4);
    case Form::kInet6: return std::make_unique<IdentifierCodec>(encoding, append_inet6);
    default: return nullptr;
  }
}

}  // namespace millrace::mysql_source
