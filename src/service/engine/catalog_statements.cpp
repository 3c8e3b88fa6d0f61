#include "service/engine/catalog_statements.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "core/endpoint.h"
#include "core/text.h"
#include "service/engine/catalog_types.h"
#include "service/engine/properties.h"
#include "sql/environment.h"

namespace millrace {
namespace {

constexpr std::size_t kCatalogNameBytesMax = 64;

void refuse_embedded_catalog(std::string_view name) {
  if (!equals_ignoring_case(name, sql::kEmbeddedCatalog)) return;
  throw Error(Reason::kInvalid,
              "the catalog name {} is reserved for the embedded store, which cannot be created, "
              "altered or dropped. Use another name.",
              sql::kEmbeddedCatalog);
}

void check_catalog_name(std::string_view name) {
  refuse_embedded_catalog(name);
  const auto is_allowed = [](unsigned char c) {
    return c >= 0x80 || std::isalnum(c) != 0 || c == '_' || c == '-';
  };
  if (name.empty() || name.size() > kCatalogNameBytesMax ||
      !std::ranges::all_of(name, is_allowed) || !is_utf8(name)) {
    throw Error(Reason::kInvalid,
                "a catalog's name must be 1 to {} bytes of letters, digits, _ and -.",
                kCatalogNameBytesMax);
  }
}

std::shared_ptr<CachedCatalog> make_checked(CatalogDefinition definition, Findings& findings) {
  check_text(definition.properties);
  auto catalog = make_catalog(std::move(definition), findings);
  findings.refuse_on_problems();
  return catalog;
}

// Past the caches, which stay unmade until a query needs them.
void try_connecting(const CachedCatalog& catalog, std::string_view verb, const Patience& patience) {
  try {
    catalog.remote().databases(patience);
  } catch (const Error& error) {
    throw Error(error.reason(), "catalog {} was not {}: {}", catalog.name(), verb, error.what());
  }
}

bool connects_alike(Properties a, Properties b) {
  for (Properties* properties : {&a, &b}) {
    std::erase_if(*properties, [](const auto& entry) {
      return entry.first.find(".cache.") != std::string::npos;
    });
  }
  return a == b;
}

std::vector<const JobRecord*> jobs_writing_to(const Scheduler& scheduler,
                                              std::string_view catalog) {
  std::vector<const JobRecord*> writers;
  for (const auto& [id, job] : scheduler.jobs()) {
    if (job.record->status != JobStatus::kFinished &&
        equals_ignoring_case(job.record->definition.target_catalog, catalog)) {
      writers.push_back(job.record);
    }
  }
  return writers;
}

}  // namespace

std::unique_ptr<CatalogRegistry> restore_catalogs(const StoredState& state) {
  auto catalogs = std::make_unique<CatalogRegistry>();
  for (const auto& [name, definition] : state.catalogs) {
    Findings checked_at_create;
    catalogs->put(make_catalog(definition, checked_at_create));
  }
  return catalogs;
}

std::vector<std::string> CatalogStatements::create(const CatalogDefinition& definition,
                                                   bool if_not_exists, const Patience& patience) {
  check_catalog_name(definition.name);
  if (!catalogs_.find(definition.name)) {
    Findings findings;
    const auto catalog = make_checked(definition, findings);
    try_connecting(*catalog, "created", patience);
    if (replace(nullptr, catalog)) return findings.warnings();
  }
  const std::string exists = fmt::format("a catalog named {} already exists.", definition.name);
  if (!if_not_exists) throw Error(Reason::kExists, "{}", exists);
  return {exists};
}

std::vector<std::string> CatalogStatements::alter(const CatalogDefinition& changes,
                                                  const Patience& patience) {
  refuse_embedded_catalog(changes.name);
  for (;;) {
    const auto before = catalogs_.get(changes.name);
    CatalogDefinition merged = before->definition();
    merge_properties(merged.properties, changes.properties);
    Findings findings;
    const auto after = make_checked(std::move(merged), findings);
    warn_of_weaker_tls(before->definition().properties, after->definition().properties, findings);
    // What concerns only the caches can be changed while the server is out of reach.
    if (!connects_alike(before->definition().properties, after->definition().properties)) {
      try_connecting(*after, "altered", patience);
    }
    if (replace(before, after)) return findings.warnings();
  }
}

bool CatalogStatements::replace(const std::shared_ptr<CachedCatalog>& before,
                                const std::shared_ptr<CachedCatalog>& after) {
  return scheduler_.call([&](Scheduler& scheduler) {
    if (catalogs_.find(after->name()) != before) return false;
    const std::vector<const JobRecord*> writers = jobs_writing_to(scheduler, after->name());
    for (const JobRecord* job : writers) {
      if (job->definition.target_kind == after->remote().destination_kind()) continue;
      throw Error(Reason::kInvalid,
                  "job {} writes to the catalog {}, so it must stay a {} one. Drop the job first, "
                  "or create another catalog.",
                  job->definition.name, after->name(), job->definition.target_kind);
    }
    scheduler.define_catalog(after->definition());
    catalogs_.put(after);
    for (const JobRecord* job : writers) scheduler.restart(job->id);
    return true;
  });
}

void CatalogStatements::drop(const std::string& name, bool if_exists) {
  refuse_embedded_catalog(name);
  // Held here, so that it is not the scheduler's thread that closes its connections.
  std::shared_ptr<CachedCatalog> dropped;
  scheduler_.call([&](Scheduler& scheduler) {
    dropped = if_exists ? catalogs_.find(name) : catalogs_.get(name);
    if (!dropped) return;
    if (const auto writers = jobs_writing_to(scheduler, name); !writers.empty()) {
      throw Error(Reason::kInvalid,
                  "job {} writes to the catalog {}. Finish or drop the job first.",
                  writers.front()->definition.name, dropped->name());
    }
    scheduler.drop_catalog(dropped->name());
    catalogs_.remove(name);
  });
}

}  // namespace millrace
