#include "connectors/iceberg/destination/row_codec.h"

#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "connectors/lake/cell.h"
#include "core/byte_reader.h"
#include "core/byte_writer.h"
#include "core/text.h"

namespace millrace::iceberg::destination {
namespace {

constexpr std::size_t kDigestBytes = 16;

}  // namespace

// NULLs are left out, so that a new column changes no row's identity.
bool RowCodec::set_identity(RowView row, std::string& identity) const {
  identity.clear();
  for (const std::size_t column : by_id_) {
    if (row[column].is_null()) continue;
    append_little_endian(identity, fields()[column].id, 4);
    if (!lake::append_identity(identity, fields()[column], row[column])) return false;
  }
  return true;
}

RowCodec::RowCodec(const Sheet& sheet, const TableName& table)
    : sheet_(sheet), table_(table), by_id_(fields().size()) {
  std::iota(by_id_.begin(), by_id_.end(), 0);
  std::ranges::sort(by_id_, {}, [&](std::size_t column) { return fields()[column].id; });
}

bool RowCodec::find_key(RowView row, RowKey& key) {
  key.prefix.clear();
  key.number = 0;
  if (sheet_.key.empty()) {
    if (!set_identity(row, scratch_)) return false;
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256(reinterpret_cast<const unsigned char*>(scratch_.data()), scratch_.size(), digest.data());
    key.prefix.assign(digest.begin(), digest.begin() + kDigestBytes);
    return true;
  }
  for (const std::size_t& column : sheet_.key) {
    const ValueView value = row[column];
    if (&column == &sheet_.key.back() && value.kind() == ValueKind::kInteger) {
      key.number = value.as_integer();
    } else if (!lake::append_identity(key.prefix, fields()[column], value)) {
      return false;
    }
  }
  return true;
}

const RowKey& RowCodec::key_of(RowView row) {
  if (!find_key(row, key_)) check(row);
  return key_;
}

bool RowCodec::are_equal(RowView a, RowView b) {
  return set_identity(a, scratch_) && set_identity(b, other_scratch_) && scratch_ == other_scratch_;
}

void RowCodec::check(RowView row) {
  for (std::size_t column = 0; column < fields().size(); ++column) {
    const Field& field = fields()[column];
    scratch_.clear();
    if (row[column].is_null() ? !field.required
                              : lake::append_identity(scratch_, field, row[column]))
      continue;
    throw Error(
        Reason::kValueNotStorable,
        "the table {} cannot hold {}: the value of its column {} is no {}. {}, then resume the "
        "job.",
        table_.qualified(),
        sheet_.key.empty() ? "a row" : fmt::format("the row with the key ({})", describe(row)),
        field.name, type_text(field),
        row[column].is_null() ? "Run RESYNC JOB to make the column optional"
                              : "Put the column in text_columns, or leave it out");
  }
}

const std::string& RowCodec::encode(RowView row) {
  scratch_.clear();
  for (std::size_t column = 0; column < fields().size(); ++column) {
    const ValueView value = row[column];
    if (value.is_null()) continue;
    append_little_endian(scratch_, fields()[column].id, 4);
    scratch_ += static_cast<char>(value.kind());
    append_little_endian(scratch_,
                         value.is_string() ? value.as_string().size() : value.as_integer(),
                         value.is_string() ? 4 : 8);
    scratch_ += value.as_string();
  }
  return scratch_;
}

void RowCodec::decode(std::string_view bytes, RowBatch& rows) {
  values_.assign(fields().size(), {});
  for (ByteReader in(bytes); !in.empty();) {
    const auto id = static_cast<int>(in.little_endian(4));
    ValueView value;
    switch (static_cast<ValueKind>(in.byte())) {
      case ValueKind::kText: value = ValueView::text(in.take(in.little_endian(4))); break;
      case ValueKind::kBytes: value = ValueView::bytes(in.take(in.little_endian(4))); break;
      case ValueKind::kReal:
        value = ValueView::real(std::bit_cast<double>(in.little_endian(8)));
        break;
      default: value = ValueView::integer(static_cast<std::int64_t>(in.little_endian(8)));
    }
    const auto place = std::ranges::lower_bound(
        by_id_, id, {}, [&](std::size_t column) { return fields()[column].id; });
    if (place != by_id_.end() && fields()[*place].id == id) values_[*place] = value;
  }
  for (const ValueView value : values_) rows.append(value);
}

std::string RowCodec::describe(RowView row) const {
  constexpr std::size_t kShownBytesMax = 100;
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < (sheet_.key.empty() ? row.width() : sheet_.key.size()); ++i) {
    const std::string text = to_display(row[sheet_.key.empty() ? i : sheet_.key[i]]);
    parts.push_back(text.size() <= kShownBytesMax
                        ? text
                        : to_valid_utf8(text.substr(0, kShownBytesMax)) + "...");
  }
  return join(parts);
}

}  // namespace millrace::iceberg::destination
