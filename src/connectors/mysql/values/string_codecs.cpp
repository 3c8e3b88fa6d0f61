#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>

#include "connectors/mysql/values/binary_json.h"
#include "connectors/mysql/values/charset.h"
#include "connectors/mysql/values/logged_type.h"
#include "connectors/mysql/values/type_codec.h"

namespace millrace::mysql_source {
namespace {

// The first byte of a value in one of MariaDB's COMPRESSED columns.
constexpr unsigned kCompressionMethodMask = 0xf0;
constexpr unsigned kZlibMethod = 0x80;
constexpr unsigned kNoZlibWrapperBit = 0x08;
constexpr unsigned kLengthBytesMask = 0x07;
constexpr std::uint64_t kMaxDeflateRatio = 1032;

std::string_view uncompress_column(std::string_view bytes, std::string& buffer) {
  if (bytes.empty()) return bytes;
  ByteReader reader(bytes);
  const unsigned header = reader.byte();
  if (header == 0) return reader.rest();
  const std::uint64_t size = reader.big_endian(header & kLengthBytesMask);
  if ((header & kCompressionMethodMask) != kZlibMethod || size > UINT32_MAX ||
      size > kMaxDeflateRatio * bytes.size()) {
    malformed_value("compressed");
  }
  buffer.resize(size);
  z_stream stream{};
  stream.next_in = reinterpret_cast<const Bytef*>(reader.rest().data());
  stream.avail_in = reader.rest().size();
  stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
  stream.avail_out = size;
  const int window = (header & kNoZlibWrapperBit) != 0 ? -MAX_WBITS : MAX_WBITS;
  if (inflateInit2(&stream, window) != Z_OK) throw std::bad_alloc();
  const bool whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
  inflateEnd(&stream);
  if (!whole) malformed_value("compressed");
  return buffer;
}

bool is_compressed(const LoggedType& logged) {
  return logged.type == field::kCompressedBlob || logged.type == field::kCompressedVarchar;
}

class BytesCodec final : public TypeCodec {
 public:
  using TypeCodec::TypeCodec;

  ValueView from_log(std::string_view bytes) override {
    const LoggedType& logged = encoding().logged;
    if (is_compressed(logged)) return ValueView::bytes(uncompress_column(bytes, buffer_));
    if (logged.type != field::kString) return ValueView::bytes(bytes);
    return ValueView::bytes(restore_padding(logged, bytes, buffer_));
  }

  ValueView from_select(std::string_view text) override { return ValueView::bytes(text); }

  std::string literal(ValueView value) const override {
    return fmt::format("_binary X'{}'", to_hex(value.as_string()));
  }

 private:
  std::string buffer_;
};

class TextCodec final : public TypeCodec {
 public:
  TextCodec(const Encoding& encoding, const Charset& charset)
      : TypeCodec(encoding), charset_(charset) {}

  ValueView from_log(std::string_view bytes) override {
    if (is_compressed(encoding().logged)) bytes = uncompress_column(bytes, uncompressed_);
    return from_select(charset_.to_utf8(bytes, converted_));
  }

  ValueView from_select(std::string_view text) override {
    if (encoding().logged.type == field::kString) {
      text = text.substr(0, text.find_last_not_of(' ') + 1);
    }
    return ValueView::text(text);
  }

  std::string literal(ValueView value) const override {
    const std::string& collation = encoding().collation;
    return fmt::format("CONVERT(_utf8mb4 X'{}' USING {}){}", to_hex(value.as_string()),
                       encoding().charset,
                       collation.empty() ? "" : " COLLATE " + quote(collation, '`'));
  }

 private:
  const Charset& charset_;
  std::string uncompressed_;
  std::string converted_;
};

// ENUM and SET, which are stored and sorted as numbers.
class LabelsCodec final : public TypeCodec {
 public:
  using TypeCodec::TypeCodec;

  ValueView from_log(std::string_view bytes) override {
    const std::uint64_t number = ByteReader(bytes).little_endian(bytes.size());
    // An ENUM's 0 is the empty string that stands for a rejected value.
    if (!is_set()) return from_select(number == 0 ? std::string_view("") : label(number - 1));
    members_.clear();
    for (std::uint64_t rest = number; rest != 0; rest &= rest - 1) {
      if (!members_.empty()) members_ += ',';
      members_ += label(std::countr_zero(rest));
    }
    return from_select(members_);
  }

  ValueView from_select(std::string_view text) override {
    return encoding().form == Form::kBinaryLabels ? ValueView::bytes(text) : ValueView::text(text);
  }

  std::string literal(ValueView value) const override {
    std::string_view rest = value.as_string();
    if (rest.empty()) return "0";
    if (!is_set()) return std::to_string(index_of(rest) + 1);
    std::uint64_t number = 0;
    while (!rest.empty()) {
      const std::string_view member = rest.substr(0, rest.find(','));
      number |= std::uint64_t{1} << index_of(member);
      rest.remove_prefix(std::min(member.size() + 1, rest.size()));
    }
    return std::to_string(number);
  }

 private:
  bool is_set() const { return first_of(encoding().logged.metadata) == field::kSet; }

  std::string_view label(std::uint64_t index) const {
    if (index >= encoding().labels.size()) malformed_value("ENUM or SET");
    return encoding().labels[index];
  }

  std::size_t index_of(std::string_view text) const {
    const auto found = std::ranges::find(encoding().labels, text);
    if (found == encoding().labels.end()) unfit_value();
    return found - encoding().labels.begin();
  }

  std::string members_;
};

class JsonCodec final : public TypeCodec {
 public:
  using TypeCodec::TypeCodec;

  ValueView from_log(std::string_view bytes) override {
    text_.clear();
    append_json(text_, JsonValue::of_document(bytes));
    return ValueView::text(text_);
  }

  // Some versions leave the line breaks in base64 text unescaped, which is not valid JSON.
  ValueView from_select(std::string_view text) override {
    if (text.find('\n') == std::string_view::npos) return ValueView::text(text);
    text_.clear();
    for (const char c : text) text_ += c == '\n' ? "\\n" : std::string_view(&c, 1);
    return ValueView::text(text_);
  }

  std::string literal(ValueView value) const override {
    return fmt::format("CAST(_utf8mb4 X'{}' AS JSON)", to_hex(value.as_string()));
  }

 private:
  std::string text_;
};

}  // namespace

std::unique_ptr<TypeCodec> make_string_codec(const Encoding& encoding, Charsets& charsets) {
  switch (encoding.form) {
    case Form::kBytes: return std::make_unique<BytesCodec>(encoding);
    case Form::kText:
      return std::make_unique<TextCodec>(encoding, charsets.named(encoding.charset));
    case Form::kTextLabels:
    case Form::kBinaryLabels: return std::make_unique<LabelsCodec>(encoding);
    case Form::kJson: return std::make_unique<JsonCodec>(encoding);
    default: return nullptr;
  }
}

}  // namespace millrace::mysql_source
