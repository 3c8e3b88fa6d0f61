#include <set>

#include "connectors/mysql/values/binary_json.h"
#include "connectors/mysql/values/logged_type.h"
#include "connectors/mysql/values/type_codec.h"

namespace millrace::mysql_source {
namespace {

// The servers compare a SET with a number as doubles.
constexpr std::size_t kMaxComparableSetLabels = 53;

std::unique_ptr<TypeCodec> make_type_codec(const Column& column, Charsets& charsets) {
  const Encoding encoding = Encoding::parse(column.encoding);
  if (auto codec = make_number_codec(encoding)) return codec;
  if (auto codec = make_string_codec(encoding, charsets)) return codec;
  if (auto codec = make_identifier_codec(encoding)) return codec;
  throw Error(Reason::kDamaged, "the stored type of column {} is unknown. {}", column.name,
              kCopyAgainRemedy);
}

std::string labels_key_obstacle(const Encoding& encoding) {
  const std::set<std::string> distinct(encoding.labels.begin(), encoding.labels.end());
  if (distinct.contains("")) return "its empty label reads the same as a value with no label";
  if (distinct.size() < encoding.labels.size()) return "two of its labels read the same";
  if (first_of(encoding.logged.metadata) == field::kSet &&
      distinct.size() > kMaxComparableSetLabels) {
    return fmt::format("the source cannot compare a SET of more than {} labels exactly",
                       kMaxComparableSetLabels);
  }
  return {};
}

}  // namespace

ColumnCodec::ColumnCodec(const Column& column, Charsets& charsets)
    : codec_(make_type_codec(column, charsets)),
      as_text_(column.type.kind == TypeKind::kText &&
               codec_->encoding().value_kind() != ValueKind::kText) {}

ColumnCodec::ColumnCodec(ColumnCodec&&) noexcept = default;
ColumnCodec& ColumnCodec::operator=(ColumnCodec&&) noexcept = default;
ColumnCodec::~ColumnCodec() = default;

bool ColumnCodec::matches(const LoggedType& logged) const {
  return logged == codec_->encoding().logged;
}

ValueView ColumnCodec::from_log(const LoggedType& logged, ByteReader& reader) {
  if (!matches(logged)) malformed_value("column");
  return respell(codec_->from_log(take_logged_value(logged, reader)));
}

ValueView ColumnCodec::from_partial_json(const LoggedType& logged, ByteReader& before,
                                         ByteReader& diffs) {
  if (!matches(logged) || !is_logged_json(logged)) malformed_value("partial JSON");
  const std::string_view document = take_logged_value(logged, before);
  text_.clear();
  append_patched_json(text_, document, take_logged_value(logged, diffs));
  return ValueView::text(text_);
}

std::string ColumnCodec::select_expression(std::string_view quoted_name) const {
  return codec_->select_expression(quoted_name);
}

ValueView ColumnCodec::from_select(std::string_view text) {
  return respell(codec_->from_select(text));
}

ValueView ColumnCodec::respell(ValueView value) {
  if (!as_text_) return value;
  text_ = to_display(value);
  return ValueView::text(text_);
}

std::string ColumnCodec::literal(ValueView value) const {
  if (value.is_null()) return "NULL";
  if (!as_text_) return codec_->literal(value);
  const std::string_view text = value.as_string();
  switch (codec_->encoding().value_kind()) {
    case ValueKind::kInteger:
      return codec_->literal(ValueView::integer(number_in<std::int64_t>(text)));
    case ValueKind::kReal: return codec_->literal(ValueView::real(number_in<double>(text)));
    default: {
      std::string bytes;
      if (!text.starts_with("0x") || !append_from_hex(bytes, text.substr(2))) unfit_value();
      return codec_->literal(ValueView::bytes(bytes));
    }
  }
}

std::string ColumnCodec::key_obstacle(const Column& column) {
  const Encoding encoding = Encoding::parse(column.encoding);
  if (!encoding.labels.empty()) return labels_key_obstacle(encoding);
  if (encoding.form == Form::kShortYear) return "YEAR(2) reads the same in different centuries";
  if (encoding.charset == "cp932" || encoding.charset == "eucjpms") {
    return fmt::format("its character set {} has several codes for one character",
                       encoding.charset);
  }
  const std::uint8_t type = encoding.logged.type;
  if (type == field::kGeometry || type == field::kJson || type == field::kVector) {
    return fmt::format("the source cannot read ranges of {} values", column.source_type);
  }
  return {};
}

}  // namespace millrace::mysql_source
