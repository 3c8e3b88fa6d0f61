#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "connectors/iceberg/table.h"
#include "connectors/lake/file_facts.h"

// Which files a snapshot has.
namespace millrace::iceberg {

// The numbers are the format's.
enum class Content : std::uint8_t { kData, kPositionDeletes, kEqualityDeletes };
enum class Status : std::uint8_t { kExisting, kAdded, kDeleted };

struct ContentFile {
  Content content = Content::kData;
  std::string path;  // as recorded
  lake::FileFacts facts;
  std::string unreadable;  // the feature that stands in the way, if any
  std::int64_t snapshot_id = 0;
  std::int64_t sequence = 0;       // of its rows
  std::int64_t file_sequence = 0;  // of the commit that added it
  std::string partition;           // the same for files of one spec and value; empty if it has none
  std::map<int, std::string> constants;  // serialized, for the fields that it is partitioned by
  std::vector<int> equality_ids;
};

// An entry of a manifest list.
struct ManifestRecord {
  std::string path;
  std::int64_t bytes = 0;
  int spec_id = 0;
  bool of_deletes = false;
  std::int64_t sequence = 0;
  std::int64_t min_sequence = 0;
  std::int64_t snapshot_id = 0;
  std::optional<std::array<std::int64_t, 3>> files;  // by Status
  std::array<std::int64_t, 3> rows{};
};

inline constexpr auto kStatusWords =
    std::to_array<std::string_view>({"existing", "added", "deleted"});

struct Manifest : ParsedManifest {
  std::vector<ContentFile> files;  // the live ones
};

// Empty for no snapshot.
std::vector<ManifestRecord> read_manifest_list(const Table& table, const SnapshotRecord* snapshot,
                                               const Patience& patience);

// Through the catalog's cache.
std::shared_ptr<const Manifest> read_manifest(const Table& table, const ManifestRecord& record,
                                              const Patience& patience);

struct LiveFiles {
  LiveFiles(const Table& table, const std::vector<ManifestRecord>& list, const Patience& patience);

  std::vector<std::shared_ptr<const Manifest>> manifests;  // as in the list; they own the files
  std::vector<const ContentFile*> data;
  std::vector<const ContentFile*> deletes;
};

}  // namespace millrace::iceberg
