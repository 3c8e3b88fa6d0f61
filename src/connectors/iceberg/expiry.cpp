#include "connectors/iceberg/expiry.h"

#include <algorithm>

#include "connectors/iceberg/snapshot_writer.h"
#include "connectors/lake/paths.h"
#include "core/text.h"

namespace millrace::iceberg {
namespace {

bool may_collect(const Table& table) {
  return !equals_ignoring_case(table.property("gc.enabled"), "false");
}

// The snapshots that may ever expire, each with the moment at which it was superseded.
std::map<std::int64_t, UnixMillis> superseded_snapshots(const Table& table) {
  if (!may_collect(table)) return {};
  std::set<std::int64_t> needed;
  for (const auto& [name, reference] : table.references) {
    needed.insert(reference.snapshot);
    if (!reference.is_branch || name == "main") continue;
    std::set<std::int64_t> line;
    for (const SnapshotRecord* at = table.find_snapshot(reference.snapshot);
         at != nullptr && line.insert(at->id).second;) {
      at = table.find_snapshot(at->parent);
    }
    needed.merge(line);
  }
  // A reader may have begun on a snapshot until the moment that the next one came.
  std::map<std::int64_t, UnixMillis> superseded;
  for (const auto& [id, snapshot] : table.snapshots) {
    for (const std::int64_t each : {id, snapshot.parent.value_or(id)}) {
      if (!needed.contains(each) && table.snapshots.contains(each))
        superseded[each] = std::max(superseded[each], snapshot.time);
    }
  }
  return superseded;
}

}  // namespace

std::vector<std::int64_t> expired_snapshots(const Table& table, UnixMillis cutoff) {
  std::vector<std::int64_t> expired;
  for (const auto& [id, time] : superseded_snapshots(table)) {
    if (time < cutoff) expired.push_back(id);
  }
  return expired;
}

std::optional<UnixMillis> next_cutoff(const Table& table, UnixMillis cutoff) {
  std::optional<UnixMillis> next;
  for (const auto& [id, time] : superseded_snapshots(table)) {
    if (time >= cutoff) next = std::min(next.value_or(INT64_MAX), time + 1);
  }
  return next;
}

Json removal_of(const std::vector<std::int64_t>& snapshots) {
  return {{"action", "remove-snapshots"}, {"snapshot-ids", snapshots}};
}

void remove_orphans(const Table& table, std::set<std::string, std::less<>> kept,
                    const Patience& patience, const std::function<void()>& working) {
  if (!may_collect(table)) return;
  for (const auto& [id, snapshot] : table.snapshots) {
    working();
    kept.emplace(lake::file_name(snapshot.manifest_list));
    for (const ManifestRecord& record : read_manifest_list(table, &snapshot, patience)) {
      if (!kept.emplace(lake::file_name(record.path)).second) continue;
      const auto manifest = read_manifest(table, record, patience);
      for (const ContentFile& file : manifest->files) kept.emplace(lake::file_name(file.path));
    }
  }
  for (const char* part : {"/data", "/metadata"}) {
    const std::string folder = table.home.folder + part;
    for (const std::string& name : table.home.storage->list(folder, patience).files) {
      if (!is_own_file(table, name) || kept.contains(name)) continue;
      const std::string path = fmt::format("{}/{}", folder, name);
      working();
      table.home.storage->remove(path, patience);
      table.home.manifests->invalidate(path);
    }
  }
}

}  // namespace millrace::iceberg
