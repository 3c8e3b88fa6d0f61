#include "service/engine/catalog_types.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "connectors/mysql/query/catalog.h"
#include "connectors/postgres/query/catalog.h"
#include "core/endpoint.h"
#include "core/endpoint_properties.h"
#include "core/text.h"
#include "metadata/cache_ttl.h"
#include "service/engine/connectors.h"
#include "service/engine/lake_catalog.h"

namespace millrace {
namespace {

struct JdbcServer {
  std::string_view kind;  // of the source connector whose URLs it shares
  std::unique_ptr<Catalog> (*make)(const Endpoint&);
};
constexpr auto kJdbcServers = std::to_array<JdbcServer>({
    {"postgres", postgres::make_catalog},
    {"mysql", mysql_source::make_catalog},
});

std::unique_ptr<Catalog> make_jdbc_catalog(const Properties& properties, CacheLayout& /*caches*/,
                                           Findings& findings) {
  const Endpoint endpoint = parse_endpoint(properties, findings);
  for (const JdbcServer& server : kJdbcServers) {
    const SourceSyntax& syntax = source_connector(server.kind).syntax;
    if (std::ranges::count(syntax.url_schemes, endpoint.scheme) == 0) continue;
    // Where databases hold schemas, a connection sees only one of them.
    if (!syntax.default_schema.empty() && endpoint.database.empty()) {
      findings.problem("no database is given. Put it in the URL, or set \"database\".");
    }
    return server.make(endpoint);
  }
  if (!endpoint.scheme.empty() || findings.problems().empty()) {
    findings.problem("the URL starts with {}://, but a jdbc catalog needs {}.", endpoint.scheme,
                     join_each(kJdbcServers, " or ", [](const JdbcServer& server) {
                       return fmt::format("{}://", server.kind);
                     }));
  }
  return nullptr;
}

constexpr auto kWarehouseKeys =
    std::to_array<std::string_view>({"warehouse", "s3.endpoint", "s3.region", "s3.access_key",
                                     "s3.secret_key", "s3.session_token", "use_path_style"});
constexpr std::string_view kIcebergTtlProperty = "iceberg.table.meta.cache.ttl-second";
constexpr std::string_view kPaimonTtlProperty = "paimon.table.meta.cache.ttl-second";
constexpr auto kIcebergKeys = std::to_array<std::string_view>(
    {"iceberg.catalog.type", "iceberg.rest.uri", "iceberg.rest.prefix", "iceberg.rest.signing-name",
     "iceberg.rest.oauth2.token", "iceberg.rest.oauth2.credential",
     "iceberg.rest.oauth2.server-uri", "iceberg.rest.oauth2.scope", kIcebergTtlProperty,
     "iceberg.manifest.cache.enable", "iceberg.manifest.cache.capacity-mb",
     "iceberg.manifest.cache.ttl-second"});
constexpr auto kPaimonKeys = std::to_array<std::string_view>(
    {kPaimonTtlProperty, "paimon.manifest.cache.enable", "paimon.manifest.cache.capacity-mb",
     "paimon.manifest.cache.ttl-second"});

std::unique_ptr<Catalog> make_iceberg_catalog(const Properties& properties, CacheLayout& caches,
                                              Findings& findings) {
  caches = {"table", kIcebergTtlProperty,
            make_manifest_cache(properties, "iceberg.manifest.cache.", system_clock(), findings)};
  return make_lake_catalog("iceberg", properties, caches.manifests);
}

std::unique_ptr<Catalog> make_paimon_catalog(const Properties& properties, CacheLayout& caches,
                                             Findings& findings) {
  caches = {"table", kPaimonTtlProperty,
            make_manifest_cache(properties, "paimon.manifest.cache.", system_clock(), findings)};
  return make_lake_catalog("paimon", properties, caches.manifests);
}

struct CatalogType {
  std::string_view name;
  std::array<std::span<const std::string_view>, 2> keys;  // besides those that every type has
  // Returns null only if there is a problem.
  std::unique_ptr<Catalog> (*make)(const Properties&, CacheLayout&, Findings&);
};
constexpr auto kCatalogTypes = std::to_array<CatalogType>({
    {"jdbc", {kEndpointProperties}, make_jdbc_catalog},
    {"iceberg", {kWarehouseKeys, kIcebergKeys}, make_iceberg_catalog},
    {"paimon", {kWarehouseKeys, kPaimonKeys}, make_paimon_catalog},
});

const CatalogType& catalog_type(const Properties& properties) {
  const auto given = properties.find("type");
  const std::string known =
      join_each(kCatalogTypes, ", ", [](const CatalogType& type) { return type.name; });
  if (given == properties.end()) {
    throw Error(Reason::kInvalid, "the catalog has no \"type\". Set it to one of: {}.", known);
  }
  for (const CatalogType& type : kCatalogTypes) {
    if (equals_ignoring_case(type.name, trim(given->second))) return type;
  }
  throw Error(Reason::kInvalid, "there is no type of catalog named '{}'. Use one of: {}.",
              given->second, known);
}

void check_keys(const Properties& properties, const CatalogType& type, Findings& findings) {
  std::vector<std::string_view> known = {"type", kSchemaTtlProperty};
  for (const auto keys : type.keys) known.insert(known.end(), keys.begin(), keys.end());
  for (const auto& [key, value] : properties) {
    // Doris needs these, so statements written for it have them.
    if (key == "driver_url" || key == "driver_class") {
      findings.warning("the property \"{}\" has no effect.", key);
    } else if (std::ranges::count(known, key) == 0) {
      const std::string_view nearest = nearest_word(key, known);
      findings.problem("unknown catalog property \"{}\".{}", key,
                       nearest.empty() ? "" : fmt::format(" Did you mean \"{}\"?", nearest));
    }
  }
}

}  // namespace

std::shared_ptr<CachedCatalog> make_catalog(CatalogDefinition definition, Findings& findings) {
  const CatalogType& type = catalog_type(definition.properties);
  check_keys(definition.properties, type, findings);
  CacheLayout caches;
  std::unique_ptr<Catalog> remote = type.make(definition.properties, caches, findings);
  if (!remote) findings.refuse_on_problems();
  return std::make_shared<CachedCatalog>(std::move(definition), std::move(remote), system_clock(),
                                         findings, std::move(caches));
}

}  // namespace millrace
