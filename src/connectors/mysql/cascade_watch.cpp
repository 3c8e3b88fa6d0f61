#include "connectors/mysql/cascade_watch.h"

#include <algorithm>
#include <set>

#include "connectors/mysql/values/encoding.h"
#include "connectors/mysql/values/logged_type.h"

namespace millrace::mysql_source {
namespace {

using KeyAction = ForeignKey::Action;

// A foreign key at work.
struct CascadeStep {
  const ForeignKey* key;
  bool parent_deleted;
  bool hidden;
  auto operator<=>(const CascadeStep&) const = default;
};

bool reaches_unseen(const CascadeWatch::Target& target, const ForeignKey& first, bool deleted,
                    const CascadeWatch::IsFollowed& is_followed) {
  std::set<CascadeStep> seen;
  for (std::vector<CascadeStep> open{{&first, deleted, false}}; !open.empty();) {
    const CascadeStep step = open.back();
    open.pop_back();
    const ForeignKey& key = *step.key;
    const KeyAction action = step.parent_deleted ? key.on_delete : key.on_update;
    if (action == KeyAction::kNone || !seen.insert(step).second) continue;
    if (step.hidden && key.child == target.name) return true;
    const bool deletes = step.parent_deleted && action == KeyAction::kCascade;
    for (const ForeignKey& next : target.ancestry.keys) {
      const bool shares_column =
          std::ranges::find_first_of(next.parent_columns, key.columns) != next.parent_columns.end();
      if (next.parent != key.child || (!deletes && !shares_column)) continue;
      open.push_back({&next, deletes, step.hidden || !is_followed(key.child)});
    }
  }
  return false;
}

// The two ends of a foreign key have one type, except that strings may differ in length.
std::optional<ColumnCodec> parent_codec(Column child, const LoggedType& logged,
                                        Charsets& charsets) {
  Encoding encoding = Encoding::parse(child.encoding);
  const bool is_string = (encoding.form == Form::kText || encoding.form == Form::kBytes) &&
                         (logged.type == field::kString || logged.type == field::kVarchar);
  if (!is_string && encoding.logged != logged) return std::nullopt;
  encoding.logged = logged;
  child.encoding = encoding.to_string();
  return ColumnCodec(child, charsets);
}

}  // namespace

CascadeWatch::CascadeWatch(const Target& target, const ForeignKey& key,
                           const std::vector<LoggedType>& logged, const IsFollowed& is_followed,
                           Charsets& charsets)
    : table_(target.id),
      width_(target.schema.columns.size()),
      direct_(key.child == target.name),
      on_delete_(key.on_delete != KeyAction::kNone),
      on_update_(key.on_update != KeyAction::kNone),
      hidden_on_delete_(reaches_unseen(target, key, true, is_followed)),
      hidden_on_update_(reaches_unseen(target, key, false, is_followed)) {
  const std::vector<std::string>& names = target.ancestry.columns.at(key.parent);
  for (std::size_t i = 0; i < key.columns.size(); ++i) {
    const std::size_t place = std::ranges::find(names, key.parent_columns.at(i)) - names.begin();
    if (place == names.size() || !could_have_columns(logged, names.size())) {
      obstacle_ = "a foreign key cascaded from a table whose columns are not known";
      parts_.clear();
      return;
    }
    Part& part = parts_.emplace_back(Part{place, logged[place]});
    if (!direct_) continue;
    if (const auto column = target.schema.find_column(key.columns[i])) {
      part.column = *column;
      part.codec = parent_codec(target.schema.columns[*column], part.logged, charsets);
      if (!part.codec) obstacle_ = "a foreign key cascaded from a column of another type";
    } else {
      obstacle_ = "a foreign key cascaded to a column that the job leaves out";
    }
  }
}

bool CascadeWatch::is_set_off_by(const RowsEvent& rows) const {
  using Kind = LoggedValue::Kind;
  const bool deleted = rows.action() == RowsEvent::Action::kDelete;
  if (!(deleted ? on_delete_ : on_update_)) return false;
  bool changed = deleted || parts_.empty();
  for (const Part& part : parts_) {
    const LoggedValue& before = rows.before()[part.place];
    const LoggedValue& after = rows.after()[part.place];
    if (before.kind == Kind::kNull) return false;
    changed = changed || (after.kind != Kind::kAbsent &&
                          (after.kind != before.kind || after.bytes != before.bytes));
  }
  return changed;
}

void CascadeWatch::append(const RowImage& image, const RowImage& fallback, RowBatch& values) {
  for (std::size_t column = 0; column < width_; ++column) {
    const auto part = std::ranges::find(parts_, column, &Part::column);
    if (part == parts_.end()) {
      values.append(ValueView::absent());
      continue;
    }
    const bool absent = image[part->place].kind == LoggedValue::Kind::kAbsent;
    const LoggedValue& value = (absent ? fallback : image)[part->place];
    ByteReader bytes(value.bytes);
    values.append(value.kind == LoggedValue::Kind::kNull
                      ? ValueView()
                      : part->codec.value().from_log(part->logged, bytes));
  }
}

std::optional<LogEvent> CascadeWatch::see(const RowsEvent& rows, RowBatch& values) {
  if (!is_set_off_by(rows)) return std::nullopt;
  const bool deleted = rows.action() == RowsEvent::Action::kDelete;
  LogEvent event{.kind = LogEvent::Kind::kCopyAgain, .table = table_, .why = obstacle_};
  if (deleted ? hidden_on_delete_ : hidden_on_update_) {
    event.why = "a foreign key may have cascaded through a table that the job does not follow";
    return event;
  }
  if (!direct_) return std::nullopt;
  for (const Part& part : parts_) {
    if (rows.before()[part.place].kind != LoggedValue::Kind::kAbsent) continue;
    event.why = "a minimal row image lacks the value that a foreign key cascaded from";
  }
  if (!event.why.empty()) return event;
  event.kind = LogEvent::Kind::kCascade;
  values.reset(width_);
  append(rows.before(), rows.before(), values);
  event.before = values[0];
  if (deleted) return event;
  append(rows.after(), rows.before(), values);
  event.after = values[1];
  return event;
}

}  // namespace millrace::mysql_source
