#include "connectors/iceberg/query/catalog.h"

#include "connectors/iceberg/destination/destination.h"
#include "connectors/iceberg/query/provider.h"
#include "connectors/lake/settings.h"
#include "core/text.h"

namespace millrace::iceberg {
namespace {

class IcebergCatalog final : public Catalog {
 public:
  explicit IcebergCatalog(std::shared_ptr<Directory> directory)
      : directory_(std::move(directory)) {}

  std::vector<std::string> databases(const Patience& patience) override {
    return sorted(directory_->namespaces(patience));
  }

  std::vector<std::string> tables(const std::string& database, const Patience& patience) override {
    auto names = directory_->tables(database, patience);
    if (!names) throw Error(Reason::kNotFound, "there is no namespace {}.", database);
    return sorted(*std::move(names));
  }

  std::shared_ptr<const TableProvider> load_table(const TableName& name,
                                                  const Patience& patience) override {
    return load_provider(directory_, name, patience);
  }

  std::string_view destination_kind() const override { return "iceberg"; }
  std::unique_ptr<Destination> make_destination(const JobSpec& job,
                                                const JobSurroundings& surroundings) override {
    return destination::make_destination(directory_, job, surroundings);
  }

 private:
  static std::vector<std::string> sorted(std::vector<std::string> names) {
    std::ranges::sort(names);
    return names;
  }

  std::shared_ptr<Directory> directory_;
};

}  // namespace

std::unique_ptr<Catalog> make_catalog(const Properties& properties,
                                      std::shared_ptr<ManifestCache> manifests) {
  const std::string type = to_lower(lake::setting(properties, "iceberg.catalog.type"));
  if (type != "hadoop" && type != "rest")
    throw Error(Reason::kInvalid, "iceberg.catalog.type is '{}'. Use hadoop or rest.", type);
  return std::make_unique<IcebergCatalog>(
      (type == "rest" ? open_rest_directory : open_hadoop_directory)(properties,
                                                                     std::move(manifests)));
}

}  // namespace millrace::iceberg
