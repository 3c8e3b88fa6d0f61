#include "connectors/mysql/snapshot.h"

#include "core/error.h"
#include "core/text.h"

namespace millrace::mysql_source {

std::string snapshot_at(const LogPosition& position) {
  return fmt::format("{}/{}/{}/{}", position.server, to_hex(position.file), position.offset,
                     position.gtids ? position.gtids->to_string() : "");
}

bool snapshot_saw(std::string_view snapshot, const TransactionStart& start,
                  const LogPosition& end) {
  const std::vector<std::string_view> parts = split_unquoted(snapshot, '/');
  LogPosition place;
  if (parts.size() < 3 || !append_from_hex(place.file, parts[1])) {
    throw Error(Reason::kDamaged, "the stored snapshot '{}' is unreadable. {}", snapshot,
                kCopyAgainRemedy);
  }
  place.server = parts[0];
  place.offset = parse_number<std::uint64_t>(parts[2]).value_or(0);
  if (place.server == end.server) return place.covers(end);
  const GtidSet gtids = GtidSet::parse(parts.size() > 3 ? parts[3] : "").value_or(GtidSet());
  if (!start.mariadb) return gtids.contains(start.origin, start.number, start.number);
  const auto last = gtids.domains().find(start.domain);
  return last != gtids.domains().end() && last->second.number >= start.number;
}

}  // namespace millrace::mysql_source
