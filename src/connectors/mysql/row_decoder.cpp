#include "connectors/mysql/row_decoder.h"

#include <algorithm>
#include <utility>

namespace millrace::mysql_source {

RowDecoder::RowDecoder(TableId id, TableSchema schema, Charsets& charsets)
    : id_(id),
      schema_(std::move(schema)),
      identifies_(schema_.columns.size(), schema_.key.empty()),
      before_(schema_.columns.size()),
      after_(schema_.columns.size()) {
  for (const Column& column : schema_.columns) codecs_.emplace_back(column, charsets);
  for (const std::size_t column : schema_.key) identifies_[column] = true;
}

bool RowDecoder::fits(const std::vector<LoggedType>& logged) const {
  if (!could_have_columns(logged, schema_.columns.size() + schema_.left_out.size())) return false;
  for (std::size_t column = 0; column < codecs_.size(); ++column) {
    if (!codecs_[column].matches(logged[place_of(column)])) return false;
  }
  return true;
}

ValueView RowDecoder::decode(std::size_t column, const LoggedType& logged,
                             const LoggedValue& value) {
  if (value.kind == LoggedValue::Kind::kNull) return {};
  if (value.kind != LoggedValue::Kind::kValue) return ValueView::absent();
  ByteReader bytes(value.bytes);
  return codecs_[column].from_log(logged, bytes);
}

LogEvent RowDecoder::decode(const RowsEvent& rows, const std::vector<LoggedType>& logged) {
  using Action = RowsEvent::Action;
  LogEvent event{.kind = LogEvent::Kind::kUpdate, .table = id_};
  if (rows.action() == Action::kInsert) event.kind = LogEvent::Kind::kInsert;
  if (rows.action() == Action::kDelete) event.kind = LogEvent::Kind::kDelete;
  before_.clear();
  after_.clear();
  if (rows.action() != Action::kInsert) event.before = before_[0];
  if (rows.action() != Action::kDelete) event.after = after_[0];

  for (std::size_t column = 0; column < codecs_.size(); ++column) {
    const std::size_t place = place_of(column);
    const LoggedValue& before = rows.before()[place];
    const LoggedValue& after = rows.after()[place];
    before_.append(identifies_[column] ? decode(column, logged[place], before)
                                       : ValueView::absent());
    if (!event.after) continue;
    if (after.kind == LoggedValue::Kind::kJsonDiff && before.kind == LoggedValue::Kind::kValue) {
      ByteReader old_value(before.bytes);
      ByteReader diffs(after.bytes);
      after_.append(codecs_[column].from_partial_json(logged[place], old_value, diffs));
    } else {
      after_.append(
          decode(column, logged[place], after.kind == LoggedValue::Kind::kAbsent ? before : after));
      event.must_reread = event.must_reread || after.kind == LoggedValue::Kind::kJsonDiff;
    }
  }
  const std::string_view lack = lack_of(event);
  if (lack.empty()) return event;
  return {.kind = LogEvent::Kind::kCopyAgain, .table = id_, .why = lack};
}

std::string_view RowDecoder::lack_of(const LogEvent& event) const {
  const auto lacks = [&](RowView row) {
    if (!row) return false;
    if (schema_.key.empty()) return row.has_absent();
    return std::ranges::any_of(schema_.key,
                               [&](std::size_t column) { return row[column].is_absent(); });
  };
  if (!lacks(event.before) && !lacks(event.after)) return {};
  return schema_.key.empty() ? "it has no key, and a row image lacks columns"
                             : "a minimal row image lacks its key";
}

}  // namespace millrace::mysql_source
