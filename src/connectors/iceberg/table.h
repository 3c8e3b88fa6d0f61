#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "connectors/iceberg/schema.h"
#include "connectors/lake/storage.h"
#include "metadata/manifest_cache.h"

namespace millrace::iceberg {

struct SnapshotRecord {
  std::int64_t id = 0;
  std::optional<std::int64_t> parent;
  std::int64_t sequence = 0;
  UnixMillis time = 0;
  std::string manifest_list;
  std::vector<std::string> manifests;  // in format 1, in place of the list
  std::optional<int> schema_id;
  std::optional<std::int64_t> data_files;  // by its summary
};

struct PartitionField {
  int source_id = 0;
  std::string transform;
};
using PartitionSpec = std::vector<PartitionField>;

struct Reference {
  std::int64_t snapshot = 0;
  bool is_branch = false;
};

// Where a table was found, and the means to read its files.
struct Home {
  TableName name;
  std::shared_ptr<lake::Storage> storage;
  std::shared_ptr<ManifestCache> manifests;
  std::string folder;  // normalized; not the recorded location, if the table was moved
  std::string metadata_file;
  std::int64_t version = 0;  // in a hadoop catalog
};

// One version of a table's metadata.
struct Table {
  // Throws, naming the file, if it is damaged or of a format that we cannot read.
  Table(Home found_at, Json parsed);

  const Schema& schema() const { return schemas.at(schema_id); }
  // Null if there is none.
  const SnapshotRecord* find_snapshot(std::optional<std::int64_t> id) const;
  const SnapshotRecord* current() const { return find_snapshot(current_snapshot); }
  // As the latest schema that has it says.
  const Field* find_any_field(int id) const;
  std::optional<int> unpartitioned_spec() const;
  std::string property(std::string_view key) const;

  // Where a file that the table names is now.
  std::string resolve(std::string_view path) const;

  Home home;
  Json document;
  int format = 0;
  std::string uuid;
  std::string location;  // normalized
  std::map<int, Schema> schemas;
  int schema_id = 0;
  int last_column_id = 0;
  Fields name_mapping;
  std::map<int, PartitionSpec> specs;
  std::map<std::int64_t, SnapshotRecord> snapshots;
  std::optional<std::int64_t> current_snapshot;
  std::int64_t last_sequence = 0;
  std::map<std::string, Reference> references;
  std::map<UnixMillis, std::int64_t> history;  // when each snapshot became the current one
  Properties properties;
};

using LoadedTable = std::shared_ptr<const Table>;

}  // namespace millrace::iceberg
