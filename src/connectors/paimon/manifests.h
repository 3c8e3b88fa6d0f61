#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "connectors/paimon/branch.h"

// Which files a snapshot has.
namespace millrace::paimon {

struct DataFile {
  bool is_removal = false;
  std::string partition;  // a binary row
  std::int64_t bucket = 0;
  std::int64_t level = 0;
  std::string name;
  std::string external_path;  // empty unless it lies elsewhere
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
  std::int64_t schema_id = 0;
  std::int64_t retractions = 0;  // -1 if it is not known
  std::string lowest;            // binary rows, of the columns below or else of all
  std::string highest;
  std::vector<std::int64_t> nulls;  // -1 where it is not known
  std::optional<std::vector<std::string>> measured_columns;
};

struct Manifest : ParsedManifest {
  std::vector<DataFile> entries;
};

struct ManifestRecord {
  std::string name;
  std::int64_t entries = 0;
};

std::vector<ManifestRecord> read_manifest_lists(const Branch& branch,
                                                const SnapshotRecord& snapshot,
                                                const Patience& patience);

// A bucket holds all the versions of its keys.
using BucketId = std::pair<std::string, std::int64_t>;

struct LiveFiles {
  LiveFiles(const Branch& branch, const std::vector<ManifestRecord>& list,
            const Patience& patience);

  std::vector<std::shared_ptr<const Manifest>> manifests;  // they own the files
  std::map<BucketId, std::vector<const DataFile*>> buckets;
};

}  // namespace millrace::paimon
