#include "core/gtid_set.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "core/text.h"

namespace millrace {
namespace {

constexpr std::uint64_t kNumberMax = INT64_MAX;
constexpr std::size_t kTagLengthMax = 32;

bool is_uuid(std::string_view text) {
  constexpr std::string_view kForm = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  return std::ranges::equal(text, kForm, [](char c, char form) {
    return form == '-' ? c == '-' : (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f');
  });
}

bool is_tag(std::string_view text) {
  return !text.empty() && text.size() <= kTagLengthMax && text.front() > '9' &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
}

}  // namespace

std::optional<GtidSet> GtidSet::parse(std::string_view text) {
  GtidSet set;
  const std::string lowered = to_lower(text);
  for (const std::string_view item : split_unquoted(lowered, ',')) {
    if (item.empty()) continue;
    const bool mysql = item.find(':') != std::string_view::npos;
    if (!(mysql ? set.parse_mysql(item) : set.parse_mariadb(item))) return std::nullopt;
  }
  return set;
}

bool GtidSet::parse_mysql(std::string_view text) {
  const std::vector<std::string_view> parts = split_unquoted(text, ':');
  if (!is_uuid(parts.front())) return false;
  std::string origin(parts.front());
  for (std::size_t i = 1; i < parts.size(); ++i) {
    if (is_tag(parts[i])) {
      origin = fmt::format("{}:{}", parts.front(), parts[i]);
      continue;
    }
    const std::vector<std::string_view> ends = split_unquoted(parts[i], '-');
    const std::uint64_t first = parse_number<std::uint64_t>(ends.front()).value_or(0);
    const std::uint64_t last = parse_number<std::uint64_t>(ends.back()).value_or(0);
    if (ends.size() > 2 || first == 0 || last < first || last > kNumberMax) return false;
    add(origin, first, last);
  }
  return true;
}

bool GtidSet::parse_mariadb(std::string_view text) {
  const std::vector<std::string_view> parts = split_unquoted(text, '-');
  if (parts.size() != 3) return false;
  const auto domain = parse_number<std::uint32_t>(parts[0]);
  const auto server = parse_number<std::uint32_t>(parts[1]);
  const auto number = parse_number<std::uint64_t>(parts[2]);
  return domain && server && number && domains_.emplace(*domain, Last{*server, *number}).second;
}

std::string GtidSet::to_string() const {
  std::vector<std::string> items;
  for (const auto& [origin, intervals] : origins_) {
    // As the server prints them, a UUID's tags follow it in one item.
    const std::string uuid = origin.substr(0, origin.find(':'));
    if (items.empty() || !items.back().starts_with(uuid + ':')) items.push_back(uuid);
    std::string& item = items.back();
    item += origin.substr(uuid.size());
    for (const auto& [first, last] : intervals) {
      item += first == last ? fmt::format(":{}", first) : fmt::format(":{}-{}", first, last);
    }
  }
  for (const auto& [domain, last] : domains_) {
    items.push_back(fmt::format("{}-{}-{}", domain, last.server, last.number));
  }
  return join(items, ",");
}

void GtidSet::add(const std::string& origin, std::uint64_t first, std::uint64_t last) {
  Intervals& intervals = origins_[origin];
  auto joined = intervals.upper_bound(first);
  if (joined != intervals.begin() && std::prev(joined)->second + 1 >= first) {
    --joined;
    joined->second = std::max(joined->second, last);
  } else {
    joined = intervals.emplace(first, last).first;
  }
  for (auto next = std::next(joined);
       next != intervals.end() && next->first <= joined->second + 1;) {
    joined->second = std::max(joined->second, next->second);
    next = intervals.erase(next);
  }
}

bool GtidSet::contains(const std::string& origin, std::uint64_t first, std::uint64_t last) const {
  const auto found = origins_.find(origin);
  if (found == origins_.end()) return false;
  const auto after = found->second.upper_bound(first);
  return after != found->second.begin() && std::prev(after)->second >= last;
}

bool GtidSet::contains(const GtidSet& other) const {
  for (const auto& [origin, intervals] : other.origins_) {
    for (const auto& [first, last] : intervals) {
      if (!contains(origin, first, last)) return false;
    }
  }
  return std::ranges::all_of(other.domains_, [&](const auto& theirs) {
    const auto ours = domains_.find(theirs.first);
    return ours != domains_.end() &&
           (ours->second.number > theirs.second.number || ours->second == theirs.second);
  });
}

}  // namespace millrace
