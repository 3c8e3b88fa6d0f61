#include "connectors/iceberg/manifests.h"

#include <bit>

#include "connectors/lake/avro.h"
#include "connectors/lake/cell.h"
#include "connectors/lake/documents.h"
#include "connectors/lake/impatience.h"
#include "connectors/lake/lake_table.h"
#include "core/text.h"

namespace millrace::iceberg {
namespace {

using lake::member;
using lake::number_member;

ManifestRecord parse_manifest_record(const Json& json) {
  ManifestRecord record{.path = json.at("manifest_path"),
                        .bytes = json.at("manifest_length"),
                        .spec_id = json.at("partition_spec_id"),
                        .of_deletes = number_member(json, "content") != 0,
                        .sequence = number_member(json, "sequence_number"),
                        .min_sequence = number_member(json, "min_sequence_number"),
                        .snapshot_id = number_member(json, "added_snapshot_id")};
  std::array<std::int64_t, 3> files{};
  for (std::size_t status = 0; status < files.size(); ++status) {
    const std::string word(kStatusWords[status]);
    files[status] = number_member(json, word + "_files_count",
                                  number_member(json, word + "_data_files_count", -1));
    record.rows[status] = number_member(json, word + "_rows_count", -1);
  }
  if (std::ranges::min(files) >= 0) record.files = files;
  return record;
}

std::optional<std::int64_t> live_count(const ManifestRecord& record) {
  if (!record.files) return std::nullopt;
  return (*record.files)[static_cast<int>(Status::kExisting)] +
         (*record.files)[static_cast<int>(Status::kAdded)];
}

const Json& field_type(const Json& record, std::string_view name) {
  for (const Json& field : record.at("fields")) {
    if (field.at("name") == name) return field.at("type");
  }
  return member(record, "");
}

// Eight bytes serve for every type of number.
std::string serialized_partition_value(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_number_float())
    return lake::serialized({.kind = Field::Kind::kDouble}, {.real = value});
  const std::int64_t number =
      value.is_boolean() ? static_cast<std::int64_t>(value.get<bool>()) : value.get<std::int64_t>();
  return lake::serialized({.kind = Field::Kind::kLong}, {number});
}

void read_partition(const Json& values, const Json& type, const PartitionSpec& spec,
                    ContentFile& file) {
  for (std::size_t i = 0; i < spec.size(); ++i) {
    if (spec[i].transform == "void") continue;
    // Avro may have had to spell the name otherwise, so go by the place.
    const Json& value = values.at(type.at("fields").at(i).at("name").get<std::string>());
    const std::string bytes = value.is_null() ? "" : serialized_partition_value(value);
    file.partition += fmt::format("{}:{}", value.is_null() ? -1 : std::ssize(bytes), bytes);
    if (spec[i].transform != "identity") continue;
    lake::ColumnFacts& facts = file.facts.column(spec[i].source_id);
    facts.nulls = value.is_null() ? file.facts.rows : 0;
    if (!value.is_null()) facts.lower = facts.upper = file.constants[spec[i].source_id] = bytes;
  }
}

lake::FileFacts parse_facts(const Json& json) {
  lake::FileFacts facts{json.at("record_count"), json.at("file_size_in_bytes")};
  std::map<int, lake::ColumnFacts> columns;
  const auto take = [&](std::string_view name, auto lake::ColumnFacts::*place) {
    for (const Json& pair : member(json, name))
      pair.at("value").get_to((columns[pair.at("key")].*place).emplace());
  };
  take("value_counts", &lake::ColumnFacts::values);
  take("null_value_counts", &lake::ColumnFacts::nulls);
  take("nan_value_counts", &lake::ColumnFacts::nans);
  take("lower_bounds", &lake::ColumnFacts::lower);
  take("upper_bounds", &lake::ColumnFacts::upper);
  facts.columns.reserve(columns.size());
  for (auto& [id, column] : columns) facts.columns.emplace_back(std::move(column)).id = id;
  return facts;
}

ContentFile parse_entry(const Json& entry, const ManifestRecord& record) {
  const Json& json = entry.at("data_file");
  const std::int64_t content = number_member(json, "content");
  ContentFile file{.content = static_cast<Content>(content),
                   .path = json.at("file_path"),
                   .facts = parse_facts(json),
                   .snapshot_id = number_member(entry, "snapshot_id", record.snapshot_id),
                   .sequence = number_member(entry, "sequence_number", record.sequence),
                   .file_sequence = number_member(entry, "file_sequence_number", record.sequence)};
  if (content < 0 || content > static_cast<int>(Content::kEqualityDeletes) || file.facts.rows < 0) {
    lake::throw_damaged(record.path, "an entry has an unknown content, or fewer than no rows");
  }
  for (const Json& id : member(json, "equality_ids")) file.equality_ids.push_back(id);
  if (const std::string format = json.at("file_format"); !equals_ignoring_case(format, "parquet"))
    file.unreadable = fmt::format("the {} format", format);
  if (!member(json, "key_metadata").is_null()) file.unreadable = "encryption";
  return file;
}

// With what the allocator adds to each block.
std::size_t heap_bytes(std::size_t size) { return size == 0 ? 0 : (size + 23) / 16 * 16; }
std::size_t heap_bytes(const std::string& text) {
  return text.capacity() > std::string().capacity() ? heap_bytes(text.capacity() + 1) : 0;
}

std::size_t weigh(const Manifest& manifest) {
  constexpr std::size_t kMapNodeBytes = 80;
  std::size_t bytes =
      heap_bytes(sizeof(Manifest)) + heap_bytes(manifest.files.capacity() * sizeof(ContentFile));
  for (const ContentFile& file : manifest.files) {
    bytes += heap_bytes(file.path) + heap_bytes(file.partition) +
             heap_bytes(file.equality_ids.capacity() * sizeof(int)) +
             heap_bytes(file.facts.columns.capacity() * sizeof(lake::ColumnFacts));
    for (const auto& [id, value] : file.constants) bytes += kMapNodeBytes + heap_bytes(value);
    for (const lake::ColumnFacts& column : file.facts.columns) {
      bytes += (column.lower ? heap_bytes(*column.lower) : 0) +
               (column.upper ? heap_bytes(*column.upper) : 0);
    }
  }
  return bytes;
}

std::shared_ptr<const Manifest> parse_manifest(const Table& table, const ManifestRecord& record,
                                               const std::string& path, const Patience& patience) {
  const auto spec = table.specs.find(record.spec_id);
  if (spec == table.specs.end())
    lake::throw_damaged(table.home.metadata_file, "it lacks the partition spec of " + path);
  auto manifest = std::make_shared<Manifest>();
  Json schema;
  const auto take = [&](const Json& entry) {
    if (entry.at("status") == static_cast<int>(Status::kDeleted)) return;
    ContentFile& file = manifest->files.emplace_back(parse_entry(entry, record));
    read_partition(entry.at("data_file").at("partition"),
                   field_type(field_type(schema, "data_file"), "partition"), spec->second, file);
    if (!file.partition.empty()) file.partition += fmt::format("/{}", record.spec_id);
  };
  lake::read_avro(table.home.storage->read_needed(path, patience), path, take, &schema);
  // Cut between two blocks, it would still be Avro.
  if (std::ssize(manifest->files) < live_count(record).value_or(0))
    lake::throw_damaged(path, "it has fewer files than its list records");
  manifest->files.shrink_to_fit();
  manifest->memory_bytes = static_cast<std::int64_t>(weigh(*manifest) + path.size());
  return manifest;
}

}  // namespace

std::vector<ManifestRecord> read_manifest_list(const Table& table, const SnapshotRecord* snapshot,
                                               const Patience& patience) {
  std::vector<ManifestRecord> list;
  if (snapshot == nullptr) return list;
  for (const std::string& path : snapshot->manifests)
    list.push_back({.path = path, .snapshot_id = snapshot->id});
  if (snapshot->manifest_list.empty()) return list;
  const std::string path = table.resolve(snapshot->manifest_list);
  std::optional<std::int64_t> files = 0;
  lake::read_avro(table.home.storage->read_needed(path, patience), path, [&](const Json& json) {
    const ManifestRecord& record = list.emplace_back(parse_manifest_record(json));
    const std::optional<std::int64_t> live = record.of_deletes ? 0 : live_count(record);
    files = files && live ? std::optional(*files + *live) : std::nullopt;
  });
  if (files && *files < snapshot->data_files.value_or(0))
    lake::throw_damaged(path, "it has fewer files than its snapshot records");
  return list;
}

std::shared_ptr<const Manifest> read_manifest(const Table& table, const ManifestRecord& record,
                                              const Patience& patience) {
  const std::string path = table.resolve(record.path);
  return lake::through_cache<Manifest>(*table.home.manifests, path, patience, [&] {
    lake::require_patience(patience, path);
    return parse_manifest(table, record, path, patience);
  });
}

LiveFiles::LiveFiles(const Table& table, const std::vector<ManifestRecord>& list,
                     const Patience& patience) {
  for (const ManifestRecord& record : list) {
    for (const ContentFile& file :
         manifests.emplace_back(read_manifest(table, record, patience))->files) {
      (file.content == Content::kData ? data : deletes).push_back(&file);
    }
  }
}

}  // namespace millrace::iceberg
