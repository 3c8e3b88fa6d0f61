#include "connectors/mysql/values/encoding.h"

#include "connectors/mysql/values/logged_type.h"
#include "core/text.h"

namespace millrace::mysql_source {
namespace {

constexpr std::size_t kFieldsBeforeLabels = 5;

[[noreturn]] void damaged_encoding(std::string_view text) {
  throw Error(Reason::kDamaged, "the stored column type '{}' is unreadable. {}", text,
              kCopyAgainRemedy);
}

}  // namespace

std::string Encoding::to_string() const {
  std::string text = fmt::format("{}:{}:{}:{}:{}", static_cast<char>(form), logged.type,
                                 logged.metadata, charset, collation);
  for (const std::string& label : labels) text += ":x" + to_hex(label);
  return text;
}

Encoding Encoding::parse(std::string_view text) {
  const std::vector<std::string_view> fields = split_unquoted(text, ':');
  if (fields.size() < kFieldsBeforeLabels || fields[0].size() != 1) damaged_encoding(text);
  const auto type = parse_number<std::uint8_t>(fields[1]);
  const auto metadata = parse_number<std::uint16_t>(fields[2]);
  if (!type || !metadata) damaged_encoding(text);
  Encoding encoding{static_cast<Form>(fields[0].front()),
                    {*type, *metadata},
                    std::string(fields[3]),
                    std::string(fields[4])};
  for (const std::string_view label : std::span(fields).subspan(kFieldsBeforeLabels)) {
    if (label.empty() || !append_from_hex(encoding.labels.emplace_back(), label.substr(1))) {
      damaged_encoding(text);
    }
  }
  return encoding;
}

bool Encoding::is_wide_integer() const {
  return (form == Form::kUnsigned && logged.type == field::kLongLong) ||
         (form == Form::kBits && second_of(logged.metadata) == sizeof(std::uint64_t));
}

ValueKind Encoding::value_kind() const {
  switch (form) {
    case Form::kSigned:
    case Form::kUnsigned:
    case Form::kBits:
    case Form::kYear:
    case Form::kShortYear: return is_wide_integer() ? ValueKind::kText : ValueKind::kInteger;
    case Form::kReal:
    case Form::kRealWithoutNegativeZero: return ValueKind::kReal;
    case Form::kBytes:
    case Form::kBinaryLabels: return ValueKind::kBytes;
    default: return ValueKind::kText;
  }
}

}  // namespace millrace::mysql_source
