#include "connectors/paimon/snapshot.h"

#include <algorithm>

#include "connectors/paimon/binary_row.h"
#include "connectors/paimon/scan.h"

namespace millrace::paimon {

Snapshot::Snapshot(Branch branch, Schema schema, const std::optional<SnapshotRecord>& record,
                   const Patience& patience)
    : branch_(std::move(branch)), schema_(std::move(schema)) {
  refuse_unreadable();
  if (record) {
    list_ = read_manifest_lists(branch_, *record, patience);
    vectors_ = DeletionVectors(branch_, *record, patience);
  }
  const LiveFiles files(branch_, list_, patience);
  std::int64_t rows = 0;
  for (const auto& [id, bucket] : files.buckets) {
    for (const DataFile* file : bucket) {
      rows += file->rows;
      if (!file_schemas_.contains(file->schema_id))
        file_schemas_.emplace(file->schema_id, branch_.schema(file->schema_id, patience));
    }
  }
  if (record && rows < record->rows.value_or(0))
    lake::throw_damaged(record->path, "its manifest lists have fewer rows than it records");
  tally(files);
}

void Snapshot::refuse_unreadable() const {
  const std::string table = "the table " + branch_.name.qualified();
  if (const std::string type = schema_.option("type");
      !type.empty() && type != "table" && type != "materialized-table") {
    lake::throw_unreadable(table, "the table type " + type);
  }
  if (schema_.option("data-evolution.enabled") == "true")
    lake::throw_unreadable(table, "data evolution");
  if (!schema_.option("scan.fallback-branch").empty())
    lake::throw_unreadable(table, "a fallback branch");
  if (!schema_.option("data-file.path-directory").empty())
    lake::throw_unreadable(table, "data-file.path-directory");
}

std::vector<Split> Snapshot::splits_of(const LiveFiles& files) const {
  const bool has_key = !schema_.primary_key.empty();
  // These tables show a file only once compaction has resolved its keys against the older ones.
  const bool is_resolved = schema_.option("deletion-vectors.enabled") == "true" ||
                           schema_.option("merge-engine") == "first-row";
  std::vector<Split> splits;
  for (const auto& [id, bucket] : files.buckets) {
    // A negative bucket holds rows that are yet to be given their own.
    if (has_key && id.second < 0) continue;
    const std::int64_t level = bucket.front()->level;
    const bool is_one_run = level > 0 && std::ranges::all_of(bucket, [&](const DataFile* file) {
                              return file->level == level;
                            });
    if (has_key && !is_resolved && !is_one_run) {
      splits.push_back({bucket, true});
      continue;
    }
    for (const DataFile* file : bucket) {
      if (!has_key || file->level > 0) splits.push_back({{file}});
    }
  }
  return splits;
}

lake::FileFacts Snapshot::facts_of(const DataFile& file) const {
  const Schema& own = schema_of(file);
  const BinaryRow lowest(file.lowest, file.name);
  const BinaryRow highest(file.highest, file.name);
  lake::FileFacts facts{file.rows, file.bytes};
  for (std::size_t place = 0; place < std::min({lowest.size(), highest.size(), file.nulls.size()});
       ++place) {
    const Field* field = place < own.fields.size() ? &own.fields[place] : nullptr;
    if (file.measured_columns)
      field = place < file.measured_columns->size()
                  ? lake::find_field(own.fields, (*file.measured_columns)[place])
                  : nullptr;
    const Field* now = field == nullptr ? nullptr : lake::find_field(schema_.fields, field->id);
    if (now == nullptr || !lake::can_promote(*field, *now)) continue;
    lake::ColumnFacts& column = facts.column(field->id);
    if (file.nulls[place] >= 0) column.nulls = file.nulls[place];
    if (const auto cell = lowest.get(place, own, field - own.fields.data()))
      column.lower = lake::serialized(*field, *cell);
    if (const auto cell = highest.get(place, own, field - own.fields.data()))
      column.upper = lake::serialized(*field, *cell);
  }
  return facts;
}

// A file that cannot match may still hide an older row that would.
bool Snapshot::may_match(const Split& split, const std::vector<Filter>& filters) const {
  const std::string engine = schema_.option("merge-engine");
  if (filters.empty() || (split.merges && !engine.empty() && engine != "deduplicate")) return true;
  return std::ranges::any_of(split.files, [&](const DataFile* file) {
    return lake::may_match(facts_of(*file), schema_.fields, filters);
  });
}

void Snapshot::tally(const LiveFiles& files) {
  lake::FactsTally sum(schema_.fields);
  Confidence confidence = Confidence::kExact;
  std::int64_t deleted = 0;
  for (const Split& split : splits_of(files)) {
    for (const DataFile* file : split.files) {
      sum.add(facts_of(*file));
      const std::optional<std::int64_t> marked = vectors_.deleted_rows(file->name);
      const bool may_retract = !schema_.primary_key.empty() && file->retractions != 0;
      if (split.files.size() > 1 || !marked || may_retract) confidence = Confidence::kLow;
      deleted += marked.value_or(0);
    }
  }
  statistics_ = std::move(sum).finish(confidence, deleted);
}

std::unique_ptr<RowCursor> Snapshot::scan(const ScanRequest& request) const {
  LiveFiles files(branch_, list_, request.patience);
  std::vector<Split> splits = splits_of(files);
  std::erase_if(splits, [&](const Split& split) { return !may_match(split, request.filters); });
  return scan_splits(shared_from_this(), std::move(files), std::move(splits), request);
}

}  // namespace millrace::paimon
