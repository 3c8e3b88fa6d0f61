#pragma once

#include <memory>
#include <string_view>

#include "connectors/sqlite/store.h"
#include "core/connector.h"
#include "metadata/catalog_registry.h"

namespace millrace {

// Throws kInvalid for a kind that there is no connector for.
const SourceConnector& source_connector(std::string_view kind);

// Reports every property that is wrong. Does no I/O.
std::shared_ptr<const JobSpec> make_spec(std::string uid, JobDefinition definition,
                                         Findings& findings);

// The name that users know for a followed table's `target`: a cdc_stream job's is hidden.
std::string shown_target(const JobSpec& job, const std::string& target);

// Makes a job's two ends. A destination outside the embedded store comes from its catalog.
class ConnectorRegistry final : public Connectors {
 public:
  ConnectorRegistry(std::shared_ptr<embedded::Store> store, const CatalogRegistry& catalogs,
                    std::filesystem::path spool, std::filesystem::path staging)
      : store_(std::move(store)),
        catalogs_(catalogs),
        spool_(std::move(spool)),
        staging_(std::move(staging)) {}

  std::unique_ptr<Source> make_source(const JobSpec& job) override;
  std::unique_ptr<Destination> make_destination(const JobSpec& job) override;
  // Removes the job's spool and staging file, and touches neither of its ends.
  void remove_files(const JobSpec& job) const;
  const std::filesystem::path& spool() const { return spool_; }

 private:
  std::shared_ptr<embedded::Store> store_;
  const CatalogRegistry& catalogs_;
  std::filesystem::path spool_;
  std::filesystem::path staging_;
};

}  // namespace millrace
