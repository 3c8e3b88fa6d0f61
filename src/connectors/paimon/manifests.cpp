#include "connectors/paimon/manifests.h"

#include <tuple>

#include "connectors/lake/avro.h"
#include "connectors/lake/documents.h"
#include "connectors/lake/impatience.h"
#include "connectors/lake/lake_table.h"
#include "connectors/lake/paths.h"

namespace millrace::paimon {
namespace {

DataFile parse_entry(const Json& entry) {
  const Json& file = entry.at("_FILE");
  const Json& bounds = file.at("_VALUE_STATS");
  DataFile parsed{.is_removal = entry.at("_KIND") != 0,
                  .partition = entry.at("_PARTITION"),
                  .bucket = entry.at("_BUCKET"),
                  .level = file.at("_LEVEL"),
                  .name = file.at("_FILE_NAME"),
                  .external_path = lake::text_member(file, "_EXTERNAL_PATH"),
                  .rows = file.at("_ROW_COUNT"),
                  .bytes = file.at("_FILE_SIZE"),
                  .schema_id = file.at("_SCHEMA_ID"),
                  .retractions = lake::number_member(file, "_DELETE_ROW_COUNT", -1),
                  .lowest = bounds.at("_MIN_VALUES"),
                  .highest = bounds.at("_MAX_VALUES"),
                  .measured_columns =
                      lake::optional_member<std::vector<std::string>>(file, "_VALUE_STATS_COLS")};
  for (const Json& count : lake::member(bounds, "_NULL_COUNTS"))
    parsed.nulls.push_back(count.is_null() ? -1 : count.get<std::int64_t>());
  return parsed;
}

std::size_t memory_of(const DataFile& file) {
  std::size_t bytes = sizeof(file) + file.nulls.capacity() * sizeof(std::int64_t);
  for (const std::string* text :
       {&file.partition, &file.name, &file.external_path, &file.lowest, &file.highest})
    bytes += text->capacity();
  if (!file.measured_columns) return bytes;
  for (const std::string& name : *file.measured_columns)
    bytes += sizeof(std::string) + name.capacity();
  return bytes;
}

std::string manifest_path(const Branch& branch, const std::string& name) {
  return lake::normalized(branch.table_folder + "/manifest/" + name);
}

std::shared_ptr<const Manifest> read_manifest(const Branch& branch, const ManifestRecord& record,
                                              const Patience& patience) {
  const std::string path = manifest_path(branch, record.name);
  return lake::through_cache<Manifest>(*branch.manifests, path, patience, [&] {
    lake::require_patience(patience, path);
    auto manifest = std::make_shared<Manifest>();
    lake::read_avro(branch.storage->read_needed(path, patience), path, [&](const Json& entry) {
      manifest->memory_bytes +=
          static_cast<std::int64_t>(memory_of(manifest->entries.emplace_back(parse_entry(entry))));
    });
    if (std::ssize(manifest->entries) != record.entries)
      lake::throw_damaged(path, "it has other files than its list records");
    manifest->entries.shrink_to_fit();
    return manifest;
  });
}

}  // namespace

std::vector<ManifestRecord> read_manifest_lists(const Branch& branch,
                                                const SnapshotRecord& snapshot,
                                                const Patience& patience) {
  std::vector<ManifestRecord> list;
  for (const std::string& name : snapshot.manifest_lists) {
    const std::string path = manifest_path(branch, name);
    lake::read_avro(branch.storage->read_needed(path, patience), path, [&](const Json& record) {
      list.push_back(
          {record.at("_FILE_NAME"), lake::number_member(record, "_NUM_ADDED_FILES") +
                                        lake::number_member(record, "_NUM_DELETED_FILES")});
    });
  }
  return list;
}

LiveFiles::LiveFiles(const Branch& branch, const std::vector<ManifestRecord>& list,
                     const Patience& patience) {
  // Compaction may move a file up a level under the same name. Each has its place in the order.
  std::map<std::tuple<std::string_view, std::int64_t, std::int64_t, std::string_view>, std::size_t>
      places;
  std::vector<const DataFile*> in_order;
  for (const ManifestRecord& record : list) {
    for (const DataFile& entry :
         manifests.emplace_back(read_manifest(branch, record, patience))->entries) {
      const auto [place, is_new] = places.try_emplace(
          {entry.partition, entry.bucket, entry.level, entry.name}, in_order.size());
      if (is_new) in_order.emplace_back();
      in_order[place->second] = entry.is_removal ? nullptr : &entry;
    }
  }
  for (const DataFile* file : in_order) {
    if (file != nullptr) buckets[{file->partition, file->bucket}].push_back(file);
  }
}

}  // namespace millrace::paimon
