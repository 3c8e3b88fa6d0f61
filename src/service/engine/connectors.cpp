#include "service/engine/connectors.h"

#include <array>
#include <utility>

#include "connectors/mysql/source.h"
#include "connectors/postgres/source.h"
#include "connectors/sqlite/destination.h"
#include "core/text.h"
#include "service/stream/destination.h"
#include "service/stream/options.h"

namespace millrace {

const SourceConnector& source_connector(std::string_view kind) {
  static const std::array all = {&postgres::source_connector(), &mysql_source::source_connector()};
  for (const SourceConnector* connector : all) {
    if (connector->kind == kind) return *connector;
  }
  throw Error(Reason::kInvalid, "there is no kind of source named {}. Use one of: {}.", kind,
              join_each(all, ", ", [](const SourceConnector* known) { return known->kind; }));
}

std::shared_ptr<const JobSpec> make_spec(std::string uid, JobDefinition definition,
                                         Findings& findings) {
  if (definition.stream && definition.source_kind.empty()) {
    throw Error(Reason::kInvalid, R"(cdc_stream needs "type" = "postgres" or "mysql".)");
  }
  const SourceConnector& connector = source_connector(definition.source_kind);
  JobOptions options = parse_job_options(
      definition.stream ? stream::mirror_job(uid, definition, findings) : definition,
      connector.syntax, findings);
  auto spec = std::make_shared<const JobSpec>(
      JobSpec{std::move(uid), std::move(definition), std::move(options)});
  connector.check_properties(*spec, findings);
  return spec;
}

std::string shown_target(const JobSpec& job, const std::string& target) {
  return job.definition.stream ? job.definition.stream->table : target;
}

std::unique_ptr<Source> ConnectorRegistry::make_source(const JobSpec& job) {
  return source_connector(job.definition.source_kind).make_source(job, spool_ / job.uid);
}

std::unique_ptr<Destination> ConnectorRegistry::make_destination(const JobSpec& job) {
  if (const std::string& catalog = job.definition.target_catalog; !catalog.empty()) {
    const std::shared_ptr<CachedCatalog> found = catalogs_.get(catalog);
    return found->remote().make_destination(
        job, {staging_ / job.uid, [found](const TableName& name) { found->refresh_table(name); }});
  }
  if (job.definition.stream) return stream::make_destination(store_, job);
  return embedded::make_destination(store_, job);
}

void ConnectorRegistry::remove_files(const JobSpec& job) const {
  std::error_code ignored;
  std::filesystem::remove_all(spool_ / job.uid, ignored);
  std::filesystem::remove_all(staging_ / job.uid, ignored);
}

}  // namespace millrace
