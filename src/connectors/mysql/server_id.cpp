#include "connectors/mysql/server_id.h"

#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace millrace::mysql_source {
namespace {

using IdSet = std::set<std::uint32_t>;

// A job does not register as a replica, so the server cannot tell which ids jobs have.
struct TakenIds {
  struct Entry {
    std::string server;
    std::filesystem::path job;  // its spool
    std::weak_ptr<const std::uint32_t> id;
  };

  // The job's own reader from before a restart is there to be displaced.
  void add_those_of_others(const Link& link, IdSet& ids) const {
    const std::string server = link.server.facts().identity;
    for (const Entry& entry : entries) {
      const auto id = entry.id.lock();
      if (id && entry.server == server && entry.job != link.spool) ids.insert(*id);
    }
  }

  std::mutex mutex;
  std::vector<Entry> entries;
};

TakenIds& taken_ids() {
  static TakenIds taken;
  return taken;
}

IdSet ids_of_servers(Link& link) {
  const ServerFacts facts = link.facts();
  const bool renamed = !facts.mariadb && facts.version >= 80022;
  IdSet ids = {facts.server_id};
  for (const TextRow& row : link.query_if_allowed(renamed ? "SHOW REPLICAS" : "SHOW SLAVE HOSTS"))
    ids.insert(static_cast<std::uint32_t>(row.integer(0)));
  return ids;
}

std::optional<std::uint32_t> first_free(const ServerIds& range, const IdSet& used) {
  std::uint32_t id = range.preferred;
  while (used.contains(id)) {
    id = id == range.last ? range.first : id + 1;
    if (id == range.preferred) return std::nullopt;
  }
  return id;
}

std::string range_is_full(const ServerIds& range) {
  return fmt::format(
      "every server_id from {} to {} is in use by the source, its replicas or other jobs. Give a "
      "wider range, or leave the property out.",
      range.first, range.last);
}

}  // namespace

void check_server_ids(Link& link, Findings& findings) {
  const ServerIds& range = link.log.server_ids;
  IdSet used = ids_of_servers(link);
  if (range.first != range.last) {
    const std::lock_guard lock(taken_ids().mutex);
    taken_ids().add_those_of_others(link, used);
    if (!first_free(range, used)) findings.problem("{}", range_is_full(range));
  } else if (used.contains(range.first)) {
    findings.problem(
        "server_id {} is in use by the source or one of its replicas. Choose another, or "
        "leave the property out.",
        range.first);
  }
}

std::shared_ptr<const std::uint32_t> take_server_id(Link& link) {
  const ServerIds& range = link.log.server_ids;
  const bool has_choice = range.first != range.last;
  const std::string server = link.facts().identity;
  IdSet used = has_choice ? ids_of_servers(link) : IdSet();
  TakenIds& taken = taken_ids();
  const std::lock_guard lock(taken.mutex);
  if (has_choice) taken.add_those_of_others(link, used);
  const std::optional<std::uint32_t> free_id = first_free(range, used);
  if (!free_id) throw Error(Reason::kServerIdClash, "{}", range_is_full(range));
  auto id = std::make_shared<const std::uint32_t>(*free_id);
  std::erase_if(taken.entries, [](const TakenIds::Entry& entry) { return entry.id.expired(); });
  taken.entries.push_back({server, link.spool, id});
  return id;
}

}  // namespace millrace::mysql_source
