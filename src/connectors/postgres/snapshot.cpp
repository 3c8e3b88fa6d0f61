#include "connectors/postgres/snapshot.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace millrace::postgres {
namespace {

std::uint32_t low_bits(std::string_view text) {
  const auto xid = parse_number<std::uint64_t>(text);
  if (!xid) throw Error(Reason::kSourceError, "the source gave a snapshot that cannot be read.");
  return static_cast<std::uint32_t>(*xid);
}

}  // namespace

Snapshot::Snapshot(std::string_view text) {
  std::vector<std::string_view> parts = split_unquoted(text, ':');
  parts.resize(3);
  first_unseen_ = low_bits(parts[1]);
  if (parts[2].empty()) return;
  for (const std::string_view xid : split_unquoted(parts[2], ','))
    running_.push_back(low_bits(xid));
}

bool Snapshot::sees(std::uint32_t xid) const {
  return static_cast<std::int32_t>(xid - first_unseen_) < 0 &&
         std::ranges::count(running_, xid) == 0;
}

}  // namespace millrace::postgres
