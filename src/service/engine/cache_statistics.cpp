#include "service/engine/cache_statistics.h"

#include <utility>

#include "metadata/source_columns.h"
#include "sql/environment.h"
#include "sql/memory_table.h"

namespace millrace {
namespace {

std::vector<Column> cache_statistics_columns() {
  std::vector<Column> columns = sql::text_columns({"CATALOG_NAME", "ENGINE_NAME", "ENTRY_NAME"});
  for (const char* name : {"TTL_SECOND", "CAPACITY", "ESTIMATED_SIZE", "HIT_COUNT", "MISS_COUNT",
                           "LOAD_SUCCESS_COUNT", "LOAD_FAILURE_COUNT", "EVICTION_COUNT"}) {
    columns.push_back({name, {TypeKind::kInteger}});
  }
  return columns;
}

void append_report(const CacheReport& report, RowBatch& rows) {
  for (const std::string* name : {&report.catalog, &report.engine, &report.entry}) {
    rows.append(ValueView::text(*name));
  }
  const CacheStatistics& counts = report.statistics;
  const std::int64_t ttl = counts.policy.ttl ? counts.policy.ttl->count() : -1;
  for (const std::int64_t number :
       {ttl, counts.policy.capacity, counts.weight, counts.hits, counts.misses, counts.loads,
        counts.load_failures, counts.evictions}) {
    rows.append(ValueView::integer(number));
  }
}

class ReportCursor final : public RowCursor {
 public:
  ReportCursor(std::vector<CacheReport> reports, std::size_t width)
      : reports_(std::move(reports)), width_(width) {}

  bool next(RowBatch& rows) override {
    rows.reset(width_);
    for (const CacheReport& report : std::exchange(reports_, {})) append_report(report, rows);
    return !rows.empty();
  }

 private:
  std::vector<CacheReport> reports_;
  std::size_t width_;
};

class CacheStatisticsTable final : public WholeTable {
 public:
  explicit CacheStatisticsTable(const CatalogRegistry& catalogs) : catalogs_(catalogs) {}

  const std::vector<Column>& columns() const override { return columns_; }
  std::unique_ptr<RowCursor> scan_all() const override {
    std::vector<CacheReport> reports = {
        {std::string(sql::kEmbeddedCatalog), "jobs", "schema", source_columns().statistics()}};
    for (const auto& catalog : catalogs_.list()) {
      for (CacheReport& report : catalog->reports()) reports.push_back(std::move(report));
    }
    return std::make_unique<ReportCursor>(std::move(reports), columns_.size());
  }

 private:
  const CatalogRegistry& catalogs_;
  std::vector<Column> columns_ = cache_statistics_columns();
};

}  // namespace

std::shared_ptr<const TableProvider> make_cache_statistics(const CatalogRegistry& catalogs) {
  return std::make_shared<CacheStatisticsTable>(catalogs);
}

}  // namespace millrace
