#pragma once

#include <set>
#include <string>
#include <vector>

#include "connectors/iceberg/manifests.h"

namespace millrace::iceberg {

// Every file that we write has a UUID in its name that starts as the table's does. By that, and by
// nothing else, we know what we may remove.
std::string own_uuid(std::string_view table_uuid);
bool is_own_file(const Table& table, std::string_view name);

struct NextSnapshot {
  std::int64_t id = 0;
  const Schema& schema;
  int schema_id = 0;
  std::vector<ContentFile> added;
  std::set<const ContentFile*> removed;
  bool keeps_rows = false;  // it only compacts
  Properties summary;
};

// Writes the manifests and their list, and gives the snapshot for a commit to add. `list` and
// `files` are the current snapshot's. All that stays must be unpartitioned.
Json write_snapshot(const Table& base, const std::vector<ManifestRecord>& list,
                    const LiveFiles& files, const NextSnapshot& next, const Patience& patience);

}  // namespace millrace::iceberg
