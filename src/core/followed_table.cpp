#include "core/followed_table.h"

#include <algorithm>

namespace millrace {

std::string_view to_string(TableState state) {
  switch (state) {
    case TableState::kWaiting: return "WAITING";
    case TableState::kCopying: return "COPYING";
    case TableState::kCatchingUp: return "CATCHING_UP";
    case TableState::kLive: return "LIVE";
    case TableState::kNeedsResync: return "NEEDS_RESYNC";
    case TableState::kSkipped: return "SKIPPED";
    case TableState::kDropped: break;
  }
  return "DROPPED";
}

void FollowedTable::fall_behind(const LogPosition& position) {
  if (state == TableState::kLive) state = TableState::kCatchingUp;
  raise_to(watermark, position);
}

ColumnIdentity FollowedTable::identity_of(const std::string& column) const {
  return {known_as.contains(column) ? known_as.at(column) : column,
          arrivals.contains(column) ? arrivals.at(column) : 0};
}

std::vector<ColumnAlias> FollowedTable::names_of(const std::string& column) const {
  std::vector<ColumnAlias> names{{column}};
  if (const auto others = listed_as.find(column); others != listed_as.end())
    names.insert(names.end(), others->second.begin(), others->second.end());
  return names;
}

void FollowedTable::list_as(const std::string& column, const std::vector<ColumnAlias>& aliases) {
  for (const ColumnAlias& alias : aliases) {
    if (alias.name != column && std::ranges::count(names_of(column), alias) == 0)
      listed_as[column].push_back(alias);
  }
}

const Copy* FollowedTable::find_copy(std::int64_t generation) const {
  const auto found = std::ranges::find(copies, generation, &Copy::generation);
  return found == copies.end() ? nullptr : &*found;
}

bool FollowedTable::awaits_admission() const {
  return !std::ranges::all_of(copies, &Copy::admitted);
}

TableSchema FollowedTable::admitted_schema() const {
  TableSchema admitted = schema;
  for (const Copy& copy : copies) {
    if (copy.admitted || copy.already_followed || !copy.partition) continue;
    std::erase_if(admitted.partitions,
                  [&](const Partition& p) { return p.id == copy.partition->id; });
  }
  return admitted;
}

}  // namespace millrace
