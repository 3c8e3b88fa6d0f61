#include "connectors/iceberg/query/provider.h"

#include "connectors/iceberg/scan.h"
#include "connectors/lake/lake_table.h"
#include "core/text.h"

namespace millrace::iceberg {
namespace {

// It holds the list of manifests. The manifests themselves are the cache's to keep or let go.
class IcebergSnapshot final : public lake::Snapshot {
 public:
  IcebergSnapshot(LoadedTable table, const SnapshotRecord* record, Fields fields,
                  const Patience& patience)
      : table_(std::move(table)),
        fields_(std::move(fields)),
        list_(read_manifest_list(*table_, record, patience)) {
    const LiveFiles files(*table_, list_, patience);
    lake::FactsTally tally(fields_);
    for (const ContentFile* file : files.data) tally.add(file->facts);
    // A position delete may name a row twice, or one of a file that has gone.
    Confidence confidence = Confidence::kExact;
    std::int64_t deleted = 0;
    for (const ContentFile* file : files.deletes) {
      const bool by_position = file->content == Content::kPositionDeletes;
      confidence = std::min(confidence, by_position ? Confidence::kEstimated : Confidence::kLow);
      deleted += by_position ? file->facts.rows : 0;
    }
    statistics_ = std::move(tally).finish(confidence, deleted);
  }

  StatisticsPtr statistics() const override { return statistics_; }

  std::unique_ptr<RowCursor> scan(const ScanRequest& request) const override {
    LiveFiles files(*table_, list_, request.patience);
    std::erase_if(files.data, [&](const ContentFile* file) {
      return !lake::may_match(file->facts, fields_, request.filters);
    });
    return std::make_unique<Scan>(table_, std::move(files), lake::fields_for(request, fields_),
                                  request.patience);
  }

 private:
  LoadedTable table_;
  Fields fields_;
  std::vector<ManifestRecord> list_;
  StatisticsPtr statistics_;
};

const SnapshotRecord* snapshot_named(const Table& table, const TableVersion& version) {
  using enum TableVersion::Kind;
  if (version.kind == kSnapshot)
    return table.find_snapshot(parse_number<std::int64_t>(version.name));
  if (version.kind == kTime) {
    const auto later = table.history.upper_bound(lake::moment_named(version));
    return later == table.history.begin() ? nullptr : table.find_snapshot(std::prev(later)->second);
  }
  const auto found = table.references.find(version.name);
  if (found == table.references.end() || (version.kind == kBranch && !found->second.is_branch))
    return nullptr;
  return table.find_snapshot(found->second.snapshot);
}

bool names_branch(const Table& table, const TableVersion& version) {
  const auto found = table.references.find(version.name);
  return version.kind == TableVersion::Kind::kBranch ||
         (version.kind == TableVersion::Kind::kTag && found != table.references.end() &&
          found->second.is_branch);
}

LoadedTable load_existing(Directory& directory, const TableName& name, const Patience& patience) {
  LoadedTable table = directory.load(name, patience);
  if (!table) throw Error(Reason::kNotFound, "there is no table {}.", name.qualified());
  return table;
}

class IcebergTable final : public lake::LakeTable {
 public:
  // Iceberg does not enforce its identifier fields, so they are no key to plan by.
  IcebergTable(std::shared_ptr<Directory> directory, LoadedTable table,
               const SnapshotRecord* record, const Schema& schema)
      : LakeTable(schema.fields, {}),
        directory_(std::move(directory)),
        table_(std::move(table)),
        record_(record) {}

  // A branch moves, and a version that is not known may be newer than this entry.
  std::shared_ptr<const TableProvider> at(const TableVersion& version,
                                          const Patience& patience) const override {
    const bool may_be_stale =
        names_branch(*table_, version) || snapshot_named(*table_, version) == nullptr;
    const LoadedTable table =
        may_be_stale ? load_existing(*directory_, table_->home.name, patience) : table_;
    const SnapshotRecord* record = snapshot_named(*table, version);
    if (record == nullptr) lake::throw_no_version(table->home.name, version);
    // A branch has the table's present columns, and any other version those of its time.
    const auto own = record->schema_id && !names_branch(*table, version)
                         ? table->schemas.find(*record->schema_id)
                         : table->schemas.end();
    auto older = std::make_shared<IcebergTable>(
        directory_, table, record, own == table->schemas.end() ? table->schema() : own->second);
    older->snapshot(patience);
    return older;
  }

 private:
  std::shared_ptr<const lake::Snapshot> load_snapshot(const Patience& patience) const override {
    return std::make_shared<IcebergSnapshot>(table_, record_, fields(), patience);
  }

  std::shared_ptr<Directory> directory_;
  LoadedTable table_;
  const SnapshotRecord* record_;  // null if there is none yet
};

}  // namespace

std::shared_ptr<const TableProvider> load_provider(const std::shared_ptr<Directory>& directory,
                                                   const TableName& name,
                                                   const Patience& patience) {
  const LoadedTable table = load_existing(*directory, name, patience);
  return std::make_shared<IcebergTable>(directory, table, table->current(), table->schema());
}

}  // namespace millrace::iceberg
