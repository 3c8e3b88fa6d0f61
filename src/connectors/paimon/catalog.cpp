#include "connectors/paimon/catalog.h"

#include <algorithm>

#include "connectors/lake/paths.h"
#include "connectors/lake/settings.h"
#include "connectors/paimon/snapshot.h"
#include "core/text.h"

namespace millrace::paimon {
namespace {

constexpr std::string_view kDatabaseEnding = ".db";

class PaimonTable final : public lake::LakeTable {
 public:
  // With no record, it is of the branch's latest snapshot.
  PaimonTable(Branch branch, Schema schema, std::optional<SnapshotRecord> record)
      : LakeTable(schema.fields, schema.primary_key),
        branch_(std::move(branch)),
        schema_(std::move(schema)),
        record_(std::move(record)) {}

  std::shared_ptr<const TableProvider> at(const TableVersion& version,
                                          const Patience& patience) const override {
    Branch branch = branch_;
    const std::optional<SnapshotRecord> record = snapshot_named(version, patience);
    std::optional<Schema> schema;
    if (record) {
      schema = branch.schema(record->schema_id, patience);
    } else if (version.kind == TableVersion::Kind::kBranch && lake::is_plain_name(version.name)) {
      if (version.name != "main") branch.folder += "/branch/branch-" + version.name;
      schema = branch.latest_schema(patience);
    }
    if (!schema) lake::throw_no_version(branch_.name, version);
    auto older = std::make_shared<PaimonTable>(std::move(branch), *std::move(schema), record);
    older->snapshot(patience);
    return older;
  }

 private:
  std::optional<SnapshotRecord> snapshot_named(const TableVersion& version,
                                               const Patience& patience) const {
    switch (version.kind) {
      case TableVersion::Kind::kSnapshot:
        return branch_.snapshot(parse_number<std::int64_t>(version.name).value_or(0), patience);
      case TableVersion::Kind::kTime:
        return branch_.snapshot_as_of(lake::moment_named(version), patience);
      case TableVersion::Kind::kTag: return branch_.tagged(version.name, patience);
      case TableVersion::Kind::kBranch: break;
    }
    return std::nullopt;
  }

  std::shared_ptr<const lake::Snapshot> load_snapshot(const Patience& patience) const override {
    return std::make_shared<Snapshot>(
        branch_, schema_, record_ ? record_ : branch_.latest_snapshot(patience), patience);
  }

  Branch branch_;
  Schema schema_;
  std::optional<SnapshotRecord> record_;
};

class PaimonCatalog final : public Catalog {
 public:
  PaimonCatalog(std::shared_ptr<lake::Storage> storage, std::shared_ptr<ManifestCache> manifests)
      : storage_(std::move(storage)), manifests_(std::move(manifests)) {}

  std::vector<std::string> databases(const Patience& patience) override {
    std::vector<std::string> names;
    for (const std::string& name : storage_->list(storage_->root(), patience).folders) {
      if (lake::is_plain_name(name) && name.ends_with(kDatabaseEnding))
        names.push_back(name.substr(0, name.size() - kDatabaseEnding.size()));
    }
    std::ranges::sort(names);
    return names;
  }

  std::vector<std::string> tables(const std::string& database, const Patience& patience) override {
    if (std::ranges::count(databases(patience), database) == 0)
      throw Error(Reason::kNotFound, "there is no database {}.", database);
    std::vector<std::string> names = storage_->list(folder_of(database), patience).folders;
    std::erase_if(names, [&](const std::string& name) {
      return !lake::is_plain_name(name) ||
             storage_->list(fmt::format("{}/{}/schema", folder_of(database), name), patience)
                 .files.empty();
    });
    std::ranges::sort(names);
    return names;
  }

  std::shared_ptr<const TableProvider> load_table(const TableName& name,
                                                  const Patience& patience) override {
    const std::string folder = folder_of(name.schema) + '/' + name.table;
    const Branch main{name, storage_, manifests_, folder, folder};
    std::optional<Schema> schema =
        lake::is_plain_name(name.schema) && lake::is_plain_name(name.table)
            ? main.latest_schema(patience)
            : std::nullopt;
    if (!schema) throw Error(Reason::kNotFound, "there is no table {}.", name.qualified());
    return std::make_shared<PaimonTable>(main, *std::move(schema), std::nullopt);
  }

  std::string_view destination_kind() const override { return {}; }
  std::unique_ptr<Destination> make_destination(const JobSpec& /*job*/,
                                                const JobSurroundings& /*surroundings*/) override {
    throw Error(Reason::kInvalid, "a Paimon catalog can only be read.");
  }

 private:
  std::string folder_of(const std::string& database) const {
    return fmt::format("{}/{}{}", storage_->root(), database, kDatabaseEnding);
  }

  std::shared_ptr<lake::Storage> storage_;
  std::shared_ptr<ManifestCache> manifests_;
};

}  // namespace

std::unique_ptr<Catalog> make_catalog(const Properties& properties,
                                      std::shared_ptr<ManifestCache> manifests) {
  return std::make_unique<PaimonCatalog>(
      lake::open_storage(lake::setting(properties, "warehouse"), properties), std::move(manifests));
}

}  // namespace millrace::paimon
