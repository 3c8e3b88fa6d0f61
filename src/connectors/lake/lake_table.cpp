#include "connectors/lake/lake_table.h"

#include "connectors/lake/file_facts.h"
#include "core/calendar.h"

namespace millrace::lake {

LakeTable::LakeTable(Fields fields, std::vector<std::size_t> key)
    : fields_(std::move(fields)), key_(std::move(key)), snapshot_(system_clock(), {.capacity = 1}) {
  for (const Field& field : fields_) columns_.push_back(column_of(field));
}

std::string LakeTable::pushed_down(const Filter& filter) const {
  const Field& field = fields_.at(filter.column);
  return can_prune_by(field) && filter.test != Filter::Test::kNotEqual
             ? "the files' bounds of " + field.name
             : "";
}

std::shared_ptr<const Snapshot> LakeTable::snapshot(const Patience& patience) const {
  return snapshot_.get("", patience, [&] { return load_snapshot(patience); });
}

Fields fields_for(const ScanRequest& request, const Fields& all) {
  Fields wanted;
  for (const std::size_t column : request.columns) wanted.push_back(all.at(column));
  return wanted;
}

UnixMillis moment_named(const TableVersion& version) {
  std::string text = version.name;
  std::ranges::replace(text, 'T', ' ');
  if (text.ends_with('Z')) text.pop_back();
  if (text.find(' ') == std::string::npos) text += " 00:00:00";
  const auto moment = calendar::parse_moment(text);
  if (!moment)
    throw Error(Reason::kInvalid, "'{}' is no time. Write it in UTC, as '2024-03-09 21:00:00'.",
                version.name);
  return moment->days * (calendar::kMicrosPerDay / 1000) + moment->micros / 1000;
}

void throw_no_version(const TableName& table, const TableVersion& version) {
  using enum TableVersion::Kind;
  std::string_view what = version.kind == kTag ? "tag" : "branch";
  if (version.kind == kSnapshot) what = "snapshot";
  if (version.kind == kTime) what = "snapshot as old as";
  throw Error(Reason::kInvalid, "the table {} has no {} {}.", table.qualified(), what,
              version.name);
}

}  // namespace millrace::lake
