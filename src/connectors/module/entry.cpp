#include "connectors/iceberg/query/catalog.h"
#include "connectors/paimon/catalog.h"
#include "metadata/lake_entry.h"

namespace millrace {
namespace {

std::unique_ptr<Catalog> make_lake_catalog(std::string_view type, const Properties& properties,
                                           std::shared_ptr<ManifestCache> manifests) {
  return (type == "iceberg" ? iceberg::make_catalog : paimon::make_catalog)(properties,
                                                                            std::move(manifests));
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): a C symbol
extern "C" [[gnu::visibility("default")]] const LakeEntry millrace_lake_entry{MILLRACE_VERSION,
                                                                              make_lake_catalog};

}  // namespace millrace
