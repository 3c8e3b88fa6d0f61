#include "connectors/iceberg/snapshot_writer.h"

#include <algorithm>
#include <span>

#include "connectors/iceberg/manifest_schemas.h"
#include "connectors/lake/avro.h"
#include "platform/files.h"
#include "platform/random.h"

namespace millrace::iceberg {
namespace {

constexpr std::size_t kMarkLength = 13;  // 48 bits
// Each commit joins the manifests of fewer files than this, so that there is at most one such.
constexpr std::size_t kFullManifestFiles = 250;
constexpr std::size_t kManifestFilesMax = 1000;

using Entry = std::pair<Status, const ContentFile*>;

Json file_json(const ContentFile& file, Status status) {
  Json json = {{"content", static_cast<int>(file.content)},
               {"file_path", file.path},
               {"file_format", "PARQUET"},
               {"record_count", file.facts.rows},
               {"file_size_in_bytes", file.facts.bytes}};
  if (!file.equality_ids.empty()) json["equality_ids"] = file.equality_ids;
  // Bounds are values, and those of a left-out column must expire with the file.
  if (status == Status::kDeleted) return json;
  for (const lake::ColumnFacts& column : file.facts.columns) {
    const auto add = [&](const char* name, const auto& value) {
      if (value) json[name].push_back({{"key", column.id}, {"value", *value}});
    };
    add("value_counts", column.values);
    add("null_value_counts", column.nulls);
    add("nan_value_counts", column.nans);
    add("lower_bounds", column.lower);
    add("upper_bounds", column.upper);
  }
  return json;
}

Json record_json(const ManifestRecord& record) {
  Json json = {{"manifest_path", record.path},
               {"manifest_length", record.bytes},
               {"partition_spec_id", record.spec_id},
               {"content", record.of_deletes ? 1 : 0},
               {"sequence_number", record.sequence},
               {"min_sequence_number", record.min_sequence},
               {"added_snapshot_id", record.snapshot_id},
               {"partitions", Json::array()}};
  for (std::size_t status = 0; status < kStatusWords.size(); ++status) {
    json[fmt::format("{}_files_count", kStatusWords[status])] = record.files.value()[status];
    json[fmt::format("{}_rows_count", kStatusWords[status])] = record.rows[status];
  }
  return json;
}

class SnapshotWriter {
 public:
  SnapshotWriter(const Table& base, const NextSnapshot& next, const Patience& patience)
      : base_(base),
        next_(next),
        patience_(patience),
        spec_id_(base.unpartitioned_spec().value()) {}

  void carry_over(const ManifestRecord& record, const Manifest& manifest) {
    bool is_touched = false;
    for (const ContentFile& file : manifest.files) {
      const bool is_removed = next_.removed.contains(&file);
      is_touched = is_touched || is_removed;
      count(is_removed ? "removed" : "total", file);
    }
    if (!is_touched && manifest.files.size() >= kFullManifestFiles && record.files &&
        std::ranges::min(record.rows) >= 0) {
      return records_.push_back(record_json(record));
    }
    for (const ContentFile& file : manifest.files) {
      // Such a file is here only to be removed, and our manifests could not describe it.
      if (file.partition.empty() && file.unreadable.empty())
        add(next_.removed.contains(&file) ? Status::kDeleted : Status::kExisting, file);
    }
  }

  Json finish() {
    for (const ContentFile& file : next_.added) {
      add(Status::kAdded, file);
      count("added", file);
      count("total", file);
    }
    for (const bool of_deletes : {false, true}) {
      for (std::span rest = of_deletes ? deletes_ : data_; !rest.empty();
           rest = rest.subspan(std::min(rest.size(), kManifestFilesMax))) {
        write_manifest(rest.first(std::min(rest.size(), kManifestFilesMax)), of_deletes);
      }
    }
    const std::string list =
        fmt::format("{}/metadata/snap-{}-1-{}.avro", base_.home.folder, next_.id, uuid_);
    write(list, lake::write_avro(
                    manifest_list_schema(),
                    {{"snapshot-id", std::to_string(next_.id)},
                     {"parent-snapshot-id",
                      base_.current_snapshot ? std::to_string(*base_.current_snapshot) : "null"},
                     {"sequence-number", std::to_string(sequence_)},
                     {"format-version", "2"}},
                    records_));
    const UnixMillis earliest = base_.current() != nullptr ? base_.current()->time + 1 : 0;
    Json snapshot = {{"snapshot-id", next_.id},
                     {"sequence-number", sequence_},
                     {"timestamp-ms", std::max(system_clock().calendar_time(), earliest)},
                     {"manifest-list", list},
                     {"schema-id", next_.schema_id},
                     {"summary", summary()}};
    if (base_.current_snapshot) snapshot["parent-snapshot-id"] = *base_.current_snapshot;
    return snapshot;
  }

 private:
  void add(Status status, const ContentFile& file) {
    (file.content == Content::kData ? data_ : deletes_).emplace_back(status, &file);
  }

  void count(const std::string& what, const ContentFile& file) {
    counts_[what + "-files-size"] += file.facts.bytes;
    if (file.content == Content::kData) {
      const std::string word = what == "removed" ? "deleted" : what;
      ++counts_[word + "-data-files"];
      counts_[word + "-records"] += file.facts.rows;
    } else {
      ++counts_[what + "-delete-files"];
      counts_[what + (file.content == Content::kPositionDeletes ? "-position-deletes"
                                                                : "-equality-deletes")] +=
          file.facts.rows;
    }
  }

  Properties summary() const {
    Properties all = next_.summary;
    for (const auto& [key, number] : counts_) all[key] = std::to_string(number);
    const bool takes_away = !next_.removed.empty() || counts_.contains("added-delete-files");
    all["operation"] = takes_away ? "overwrite" : "append";
    if (takes_away && !counts_.contains("added-data-files")) all["operation"] = "delete";
    if (next_.keeps_rows) all["operation"] = "replace";
    return all;
  }

  void write(const std::string& path, const std::string& bytes) {
    base_.home.storage->write(
        path, [&](const Descriptor& file) { write_all(file, bytes, base_.home.folder); },
        patience_);
  }

  void write_manifest(std::span<const Entry> entries, bool of_deletes) {
    ManifestRecord record{
        .path = fmt::format("{}/metadata/{}-m{}.avro", base_.home.folder, uuid_, records_.size()),
        .spec_id = spec_id_,
        .of_deletes = of_deletes,
        .sequence = sequence_,
        .min_sequence = sequence_,
        .snapshot_id = next_.id};
    std::array<std::int64_t, 3>& files = record.files.emplace();
    std::vector<Json> rows;
    for (const auto& [status, file] : entries) {
      ++files[static_cast<int>(status)];
      record.rows[static_cast<int>(status)] += file->facts.rows;
      const bool is_new = status == Status::kAdded;
      if (status == Status::kExisting)
        record.min_sequence = std::min(record.min_sequence, file->sequence);
      rows.push_back({{"status", static_cast<int>(status)},
                      {"snapshot_id", status == Status::kExisting ? file->snapshot_id : next_.id},
                      {"sequence_number", is_new ? sequence_ : file->sequence},
                      {"file_sequence_number", is_new ? sequence_ : file->file_sequence},
                      {"data_file", file_json(*file, status)}});
    }
    const std::string bytes =
        lake::write_avro(manifest_entry_schema(),
                         {{"schema", schema_json(next_.schema, next_.schema_id).dump()},
                          {"schema-id", std::to_string(next_.schema_id)},
                          {"partition-spec", "[]"},
                          {"partition-spec-id", std::to_string(spec_id_)},
                          {"format-version", "2"},
                          {"content", of_deletes ? "deletes" : "data"}},
                         rows);
    write(record.path, bytes);
    record.bytes = std::ssize(bytes);
    records_.push_back(record_json(record));
  }

  const Table& base_;
  const NextSnapshot& next_;
  const Patience& patience_;
  const int spec_id_;
  const std::int64_t sequence_ = base_.last_sequence + 1;
  const std::string uuid_ = own_uuid(base_.uuid);
  std::vector<Entry> data_;
  std::vector<Entry> deletes_;
  std::vector<Json> records_;
  std::map<std::string, std::int64_t> counts_ = {
      {"total-records", 0},      {"total-files-size", 0},       {"total-data-files", 0},
      {"total-delete-files", 0}, {"total-position-deletes", 0}, {"total-equality-deletes", 0}};
};

}  // namespace

std::string own_uuid(std::string_view table_uuid) {
  std::string uuid = random_uuid();
  const bool is_usable =
      table_uuid.size() == uuid.size() &&
      table_uuid.find_first_not_of("0123456789abcdef-") == std::string_view::npos;
  return is_usable ? uuid.replace(0, kMarkLength, table_uuid.substr(0, kMarkLength)) : uuid;
}

bool is_own_file(const Table& table, std::string_view name) {
  const bool is_of_our_kind = name.ends_with(".parquet") || name.ends_with(".avro");
  return name.ends_with(lake::kUnfinishedSuffix) ||
         (is_of_our_kind && table.uuid.size() > kMarkLength &&
          name.find(table.uuid.substr(0, kMarkLength)) != std::string_view::npos);
}

Json write_snapshot(const Table& base, const std::vector<ManifestRecord>& list,
                    const LiveFiles& files, const NextSnapshot& next, const Patience& patience) {
  SnapshotWriter writer(base, next, patience);
  for (std::size_t i = 0; i < list.size(); ++i) writer.carry_over(list[i], *files.manifests.at(i));
  return writer.finish();
}

}  // namespace millrace::iceberg
