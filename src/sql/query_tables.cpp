#include "sql/query_tables.h"

#include <algorithm>
#include <set>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "metadata/cached_catalog.h"

namespace millrace::sql {
namespace {

std::string count_of_tables(std::size_t count) {
  return fmt::format("{} table{}", count, count == 1 ? "" : "s");
}

}  // namespace

void throw_no_versions(const std::string& table) {
  throw Error(Reason::kInvalid,
              "the table {} has only its present rows. Name it without a version, time, tag or "
              "branch.",
              table);
}

QueryTables::QueryTables(std::string_view query, const Environment& environment, Patience patience,
                         Profile& profile)
    : environment_(environment), patience_(std::move(patience)), profile_(profile) {
  using Stage = Profile::Stage;
  profile.enter(Stage::kAnalysis);
  tokens_ = tokenize(query);
  references_ = find_table_references(tokens_);
  const std::vector<TableName> embedded = embedded_tables();

  profile.enter(Stage::kPreload);
  profile.set_detail(Stage::kPreload, preload(!embedded.empty()));

  profile.enter(Stage::kLock);
  if (!embedded.empty()) locks_.emplace(environment.names.directory->locks(), embedded);
  locked_count_ = embedded.size();
  locked_at_ = std::chrono::steady_clock::now();
  profile.enter(Stage::kAnalysis);
}

QueryTables::~QueryTables() {
  const Duration held = std::chrono::steady_clock::now() - locked_at_;
  profile_.set_detail(Profile::Stage::kLock,
                      locks_ ? fmt::format("{}, held for {:.3f} ms", count_of_tables(locked_count_),
                                           to_seconds(held) * 1000)
                             : "no embedded table");
}

std::shared_ptr<CachedCatalog> QueryTables::catalog_of(const TableReference& reference) const {
  return reference.is_function() ? nullptr : environment_.catalog_of(reference.name);
}

std::vector<TableName> QueryTables::embedded_tables() const {
  std::set<TableName> tables;
  for (const TableReference& reference : references_) {
    if (reference.is_function() || catalog_of(reference)) continue;
    if (reference.version) throw_no_versions(reference.name.table);
    const Database database = environment_.resolve(reference.name);
    if (!database.file.empty()) tables.insert({database.name, to_lower(reference.name.table)});
  }
  return {tables.begin(), tables.end()};
}

const CatalogTable& QueryTables::outside(const TableReference& reference) {
  const std::shared_ptr<CachedCatalog> catalog = catalog_of(reference);
  const TableName name{environment_.database_of(reference.name), reference.name.table};
  CatalogTable& latest = loaded_[{catalog->name(), name, std::nullopt}];
  if (!latest.provider) latest = find_catalog_table(*catalog, name, patience_);
  if (!reference.version) return latest;
  CatalogTable& older = loaded_[{catalog->name(), name, reference.version}];
  if (!older.provider) older = {latest.name, latest.provider->at(*reference.version, patience_)};
  if (!older.provider) throw_no_versions(catalog->name() + '.' + latest.name.qualified());
  return older;
}

std::vector<ListedColumn> QueryTables::columns() {
  std::vector<ListedColumn> columns;
  for (const TableReference& reference : references_) {
    if (catalog_of(reference)) {
      for (const Column& column : outside(reference).provider->columns())
        columns.push_back({column.name, column.type});
      continue;
    }
    const ObjectName& name = reference.name;
    const Database database = reference.is_function() ? Database() : environment_.resolve(name);
    const auto is_it = [&](const std::string& it) { return equals_ignoring_case(it, name.table); };
    for (const ListedTable& table :
         list_tables(environment_.names, database, Detail::kColumns, is_it)) {
      columns.insert(columns.end(), table.columns.begin(), table.columns.end());
    }
  }
  return columns;
}

std::string QueryTables::preload(bool locks_any) {
  constexpr std::string_view kNothingToLoad = "skipped: no outside metadata to load";
  if (environment_.variables.get("enable_preload_external_metadata").as_integer() == 0)
    return "skipped: enable_preload_external_metadata is off";
  const auto is_outside = [&](const TableReference& table) { return catalog_of(table) != nullptr; };
  if (std::ranges::none_of(references_, is_outside)) return std::string(kNothingToLoad);
  if (!locks_any) return "skipped: no embedded table is locked";

  std::set<const TableProvider*> done;
  for (const TableReference& reference : references_) {
    if (!is_outside(reference)) continue;
    const TableProvider& table = *outside(reference).provider;
    const Preloading traits = table.preloading();
    if (!traits.metadata || !done.insert(&table).second) continue;
    if (traits.latest_snapshot && !reference.version) table.load_latest_snapshot(patience_);
  }
  return done.empty() ? std::string(kNothingToLoad) : "loaded " + count_of_tables(done.size());
}

}  // namespace millrace::sql
