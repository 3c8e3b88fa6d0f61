#include "service/engine/lake_catalog.h"

#include <dlfcn.h>

#include <filesystem>
#include <mutex>

#include "metadata/lake_entry.h"

namespace millrace {
namespace {

constexpr const char* kModuleFile = "millrace-lake.so";

// Beside the program in a build folder, and under lib once installed. It is never unloaded.
const LakeEntry& load_lake_module() {
  const std::filesystem::path programs =
      std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const std::filesystem::path& file :
       {programs / kModuleFile, programs.parent_path() / "lib/millrace" / kModuleFile}) {
    if (!exists(file)) continue;
    void* module = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (module == nullptr)
      throw Error(Reason::kDestinationError, "the lake module cannot be loaded: {}", dlerror());
    const auto* entry = static_cast<const LakeEntry*>(dlsym(module, kLakeEntryName));
    if (entry != nullptr && std::string_view(entry->version) == MILLRACE_VERSION) return *entry;
    throw Error(
        Reason::kDestinationError,
        "{} is of another version than this program. Restart the service, or install both again.",
        file.string());
  }
  throw Error(Reason::kDestinationError,
              "Iceberg and Paimon need the module {}, which this installation lacks. scripts/build "
              "makes it.",
              kModuleFile);
}

class LakeCatalog final : public Catalog {
 public:
  LakeCatalog(std::string type, Properties properties, std::shared_ptr<ManifestCache> manifests)
      : type_(std::move(type)),
        properties_(std::move(properties)),
        manifests_(std::move(manifests)) {}

  std::vector<std::string> databases(const Patience& patience) override {
    return real().databases(patience);
  }
  std::vector<std::string> tables(const std::string& database, const Patience& patience) override {
    return real().tables(database, patience);
  }
  std::shared_ptr<const TableProvider> load_table(const TableName& name,
                                                  const Patience& patience) override {
    return real().load_table(name, patience);
  }

  std::string_view destination_kind() const override { return type_ == "iceberg" ? "iceberg" : ""; }
  std::unique_ptr<Destination> make_destination(const JobSpec& job,
                                                const JobSurroundings& surroundings) override {
    return real().make_destination(job, surroundings);
  }

 private:
  Catalog& real() {
    static const LakeEntry& module = load_lake_module();
    const std::lock_guard lock(mutex_);
    if (!real_) real_ = module.make_catalog(type_, properties_, manifests_);
    return *real_;
  }

  std::string type_;
  Properties properties_;
  std::shared_ptr<ManifestCache> manifests_;
  std::mutex mutex_;
  std::unique_ptr<Catalog> real_;
};

}  // namespace

std::unique_ptr<Catalog> make_lake_catalog(std::string type, Properties properties,
                                           std::shared_ptr<ManifestCache> manifests) {
  return std::make_unique<LakeCatalog>(std::move(type), std::move(properties),
                                       std::move(manifests));
}

}  // namespace millrace
