#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "connectors/lake/storage.h"
#include "connectors/paimon/schema.h"
#include "metadata/manifest_cache.h"

namespace millrace::paimon {

struct SnapshotRecord {
  std::string path;
  std::int64_t schema_id = 0;
  UnixMillis time = 0;
  std::vector<std::string> manifest_lists;
  std::string index_manifest;  // may be empty
  std::optional<std::int64_t> rows;
};

// The schemas, snapshots and tags of one branch of a table. All branches share the manifests and
// the data. It reads them anew at each call.
struct Branch {
  TableName name;
  std::shared_ptr<lake::Storage> storage;
  std::shared_ptr<ManifestCache> manifests;
  std::string table_folder;
  std::string folder;  // the same, for the main branch

  Schema schema(std::int64_t id, const Patience& patience) const;
  // Each gives nothing if there is none.
  std::optional<Schema> latest_schema(const Patience& patience) const;
  std::optional<SnapshotRecord> snapshot(std::int64_t id, const Patience& patience) const;
  std::optional<SnapshotRecord> latest_snapshot(const Patience& patience) const;
  std::optional<SnapshotRecord> snapshot_as_of(UnixMillis time, const Patience& patience) const;
  std::optional<SnapshotRecord> tagged(const std::string& tag, const Patience& patience) const;
};

}  // namespace millrace::paimon
