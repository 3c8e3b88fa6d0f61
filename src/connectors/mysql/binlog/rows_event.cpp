#include "connectors/mysql/binlog/rows_event.h"

#include <algorithm>
#include <array>
#include <utility>

#include "connectors/mysql/binlog/compression.h"

namespace millrace::mysql_source {
namespace {

constexpr std::size_t kTableIdBytes = 6;

// Three types in a row: write, update, delete.
struct RowsFamily {
  EventType first;
  bool has_extra_data;
  bool compressed;
};
constexpr auto kRowsFamilies = std::to_array<RowsFamily>({
    {EventType::kWriteRows, true, false},
    {EventType::kWriteRowsV1, false, false},
    {EventType::kCompressedWriteRowsV1, false, true},
    {EventType::kCompressedWriteRows, true, true},
});

unsigned place_in(const RowsFamily& family, EventType type) {
  if (type == EventType::kPartialUpdateRows) type = EventType::kUpdateRows;
  return static_cast<unsigned>(type) - static_cast<unsigned>(family.first);
}

const RowsFamily* family_of(EventType type) {
  const auto* found = std::ranges::find_if(
      kRowsFamilies, [&](const RowsFamily& f) { return place_in(f, type) < 3; });
  return found == kRowsFamilies.end() ? nullptr : found;
}

bool bit(std::string_view bitmap, std::size_t index) {
  return (static_cast<unsigned char>(bitmap[index / 8]) >> (index % 8) & 1U) != 0;
}

std::string_view take_bitmap(ByteReader& in, std::size_t bits) { return in.take((bits + 7) / 8); }

TableName take_name(ByteReader& in) {
  in.take(kTableIdBytes + 2);
  TableName name;
  for (std::string* part : {&name.schema, &name.table}) {
    *part = in.take(in.packed_integer());
    in.byte();
  }
  return name;
}

EventType uncompressed(EventType type, const RowsFamily& family) {
  if (!family.compressed) return type;
  const EventType first = family.has_extra_data ? EventType::kWriteRows : EventType::kWriteRowsV1;
  return static_cast<EventType>(static_cast<unsigned>(first) + place_in(family, type));
}

void append_image(std::string_view heading, const RowImage& image, const Withheld& withheld,
                  std::string& out) {
  const auto is_present = [](const LoggedValue& v) { return v.kind != LoggedValue::Kind::kAbsent; };
  const std::size_t count = std::ranges::count_if(image, is_present);
  out += heading;
  const std::size_t nulls_at = out.size() - (count + 7) / 8;
  std::size_t index = 0;
  for (std::size_t i = 0; i < image.size(); ++i) {
    if (!is_present(image[i])) continue;
    if (withheld[i] == 0) {
      out += image[i].bytes;
    } else {
      char& nulls = out[nulls_at + index / 8];
      nulls = static_cast<char>(static_cast<unsigned char>(nulls) | 1U << (index % 8));
    }
    ++index;
  }
}

}  // namespace

bool is_rows_event(EventType type) { return family_of(type) != nullptr; }

std::uint64_t table_id_of(std::string_view body) {
  return ByteReader(body).little_endian(kTableIdBytes);
}

TableName TableMap::parse_name(std::string_view body) {
  ByteReader in(body);
  return take_name(in);
}

TableMap TableMap::parse(std::string_view body) {
  ByteReader in(body);
  TableMap map{take_name(in)};
  const std::string_view types = in.take(in.packed_integer());
  map.columns = read_logged_types(types, in.take(in.packed_integer()));
  return map;
}

void RowsEvent::open(EventType type, std::string_view body,
                     const std::vector<LoggedType>& columns) {
  constexpr unsigned kNoForeignKeyChecks = 2;
  const RowsFamily& family = *family_of(type);
  columns_ = &columns;
  action_ = static_cast<Action>(place_in(family, type));
  partial_ = type == EventType::kPartialUpdateRows;
  ByteReader in(body);
  in.take(kTableIdBytes);
  checks_foreign_keys_ = (in.little_endian(2) & kNoForeignKeyChecks) == 0;
  if (family.has_extra_data) in.take(in.little_endian(2) - 2);
  if (in.packed_integer() != columns.size()) {
    throw Error(Reason::kBadLog, "a rows event has other columns than its table map.");
  }
  in_before_ = in_after_ = take_bitmap(in, columns.size());
  if (action_ == Action::kUpdate) in_after_ = take_bitmap(in, columns.size());
  plain_type_ = uncompressed(type, family);
  heading_ = body.substr(0, body.size() - in.rest().size());
  if (family.compressed) inflate_event(in.rest(), inflated_);
  rows_ = ByteReader(family.compressed ? inflated_ : in.rest());
  before_.assign(columns.size(), {});
  after_.assign(columns.size(), {});
  // An insert of nothing but defaults, in a minimal image, takes no bytes.
  first_ = action_ == Action::kInsert;
}

bool RowsEvent::next() {
  if (!std::exchange(first_, false) && rows_.empty()) return false;
  const std::size_t left = rows_.rest().size();
  if (action_ != Action::kInsert) before_heading_ = read_image(in_before_, false, before_);
  if (action_ != Action::kDelete) after_heading_ = read_image(in_after_, partial_, after_);
  if (left > 0 && rows_.rest().size() == left) {
    throw Error(Reason::kBadLog, "a rows event has bytes but no columns.");
  }
  return true;
}

EventType RowsEvent::copy_without(const Withheld& withheld, std::string& body) {
  body = heading_;
  while (next()) {
    if (action_ != Action::kInsert) append_image(before_heading_, before_, withheld, body);
    if (action_ != Action::kDelete) append_image(after_heading_, after_, withheld, body);
  }
  return plain_type_;
}

std::string_view RowsEvent::read_image(std::string_view present, bool may_have_diffs,
                                       RowImage& image) {
  std::string_view heading = rows_.rest();
  const std::vector<LoggedType>& columns = *columns_;
  // One bit for every JSON column, also for those that are not in the image.
  std::string_view diffs;
  if (may_have_diffs && (rows_.packed_integer() & 1U) != 0) {
    diffs = take_bitmap(rows_, std::ranges::count_if(columns, is_logged_json));
  }
  std::size_t count = 0;
  for (std::size_t i = 0; i < columns.size(); ++i) count += bit(present, i) ? 1 : 0;
  const std::string_view nulls = take_bitmap(rows_, count);
  heading.remove_suffix(rows_.rest().size());

  std::size_t present_index = 0;
  std::size_t json_index = 0;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const bool is_diff = !diffs.empty() && is_logged_json(columns[i]) && bit(diffs, json_index++);
    if (!bit(present, i)) continue;
    if (bit(nulls, present_index++)) {
      image[i] = {LoggedValue::Kind::kNull};
      continue;
    }
    const std::string_view from = rows_.rest();
    skip_logged_value(columns[i], rows_);
    image[i] = {is_diff ? LoggedValue::Kind::kJsonDiff : LoggedValue::Kind::kValue,
                from.substr(0, from.size() - rows_.rest().size())};
  }
  return heading;
}

}  // namespace millrace::mysql_source
