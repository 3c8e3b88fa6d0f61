#include "core/position.h"

#include <string_view>
#include <tuple>

namespace millrace {
namespace {

// A file's name ends in its number, which may outgrow its padding.
auto place_in_log(const LogPosition& position) {
  const std::string_view number =
      std::string_view(position.file).substr(position.file.rfind('.') + 1);
  return std::tuple(number.size(), number, position.offset);
}

std::string_view series_of(const LogPosition& position) {
  return std::string_view(position.file).substr(0, position.file.rfind('.'));
}

}  // namespace

bool LogPosition::covers(const LogPosition& other) const {
  const bool has_gtids = gtids && other.gtids;
  if (server == other.server && series_of(*this) == series_of(other) &&
      !(server.empty() && has_gtids)) {
    return place_in_log(*this) >= place_in_log(other);
  }
  return has_gtids && gtids->contains(*other.gtids);
}

}  // namespace millrace
