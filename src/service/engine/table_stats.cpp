#include "service/engine/table_stats.h"

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "metadata/catalog_registry.h"
#include "platform/log.h"
#include "sql/memory_table.h"
#include "stats/layout.h"

namespace millrace {
namespace {

// The first three columns.
enum NameColumn : std::uint8_t { kCatalogName, kDatabaseName, kTableName };

std::vector<Column> table_stats_columns() {
  std::vector<Column> columns =
      sql::text_columns({"CatalogName", "DatabaseName", "TableName", "RowCount", "Bytes",
                         "Confidence", "TimeColumn", "MinTime", "MaxTime"});
  columns[3].type = columns[4].type = {TypeKind::kInteger};
  return columns;
}

bool picks_names(const Filter& filter) {
  return filter.column <= kTableName && filter.test == Filter::Test::kAmong;
}

// A place that cannot be listed has a row of its own, with the names below it NULL.
using Place = std::vector<std::string>;

std::vector<ValueView> table_stats_row(const Place& place, const TableStatistics& table) {
  std::vector<ValueView> row(kTableName + 1);
  std::ranges::transform(place, row.begin(), ValueView::text);
  const bool known = table.confidence != Confidence::kUnknown;
  row.push_back(known ? ValueView::integer(table.rows) : ValueView());
  row.push_back(known && table.bytes ? ValueView::integer(*table.bytes) : ValueView());
  row.push_back(ValueView::text(to_string(table.confidence)));
  row.push_back(table.time_column ? ValueView::text(table.columns[*table.time_column].name)
                                  : ValueView());
  const auto& spans = table.time_spans;
  row.push_back(spans.empty()
                    ? ValueView()
                    : ValueView::text(std::ranges::min_element(spans, {}, &TimeSpan::min)->min));
  row.push_back(spans.empty()
                    ? ValueView()
                    : ValueView::text(std::ranges::max_element(spans, {}, &TimeSpan::max)->max));
  return row;
}

// Walks catalogs, databases and tables, and passes over those that the filters rule out.
class TableStatsCursor final : public RowCursor {
 public:
  TableStatsCursor(const sql::Namespace& names, ScanRequest request)
      : names_(names), request_(std::move(request)) {
    std::vector<std::string> catalogs = {std::string(sql::kEmbeddedCatalog)};
    for (const auto& catalog : names_.catalogs->list()) catalogs.push_back(catalog->name());
    descend({}, std::move(catalogs));
  }

  bool next(RowBatch& rows) override {
    rows.reset(request_.width());
    while (rows.empty() && !places_.empty()) {
      const Place place = std::move(places_.back());
      places_.pop_back();
      const StatisticsPtr table = visit(place);
      if (!table) continue;
      const std::vector<ValueView> row = table_stats_row(place, *table);
      for (const std::size_t column : request_.columns) rows.append(row[column]);
      if (request_.columns.empty()) rows.append({});
    }
    return !rows.empty();
  }

 private:
  // Null if the place has no row of its own.
  StatisticsPtr visit(const Place& place) {
    try {
      if (place.size() > kTableName) return statistics_of(place);
      descend(place, place[kCatalogName] == sql::kEmbeddedCatalog ? list_embedded(place)
                                                                  : list_outside(place));
      return nullptr;
    } catch (const Error& error) {
      if (error.reason() == Reason::kTimeout || error.reason() == Reason::kCanceled) throw;
      log::debug("no statistics for {}: {}", place.back(), error.what());
      return unknown_statistics();
    }
  }

  void descend(const Place& place, std::vector<std::string> names) {
    std::ranges::reverse(names);
    for (const std::string& name : names) {
      const auto rules_out = [&](const Filter& filter) {
        return picks_names(filter) && filter.column == place.size() &&
               std::ranges::count(filter.values, Value::text(name)) == 0;
      };
      if (stats::is_internal_name(name) || std::ranges::any_of(request_.filters, rules_out))
        continue;
      places_.emplace_back(place).push_back(name);
    }
  }

  std::vector<std::string> list_embedded(const Place& place) const {
    if (place.size() == kDatabaseName) return names_.directory->names();
    const auto file = names_.directory->find(place[kDatabaseName]);
    if (!file) return {};
    sqlite::Connection connection(*file, sqlite::Connection::Mode::kReadOnly);
    std::vector<std::string> tables = stats::list_user_tables(connection);
    std::ranges::sort(tables);
    return tables;
  }

  std::vector<std::string> list_outside(const Place& place) const {
    const auto catalog = names_.catalogs->get(place[kCatalogName]);
    return place.size() == kDatabaseName ? catalog->databases(request_.patience)
                                         : catalog->tables(place[kDatabaseName], request_.patience);
  }

  StatisticsPtr statistics_of(const Place& place) const {
    if (place[kCatalogName] == sql::kEmbeddedCatalog) {
      return names_.statistics_of(place[kDatabaseName], place[kTableName]);
    }
    return names_.catalogs->get(place[kCatalogName])
        ->table({place[kDatabaseName], place[kTableName]}, request_.patience)
        ->statistics(request_.patience);
  }

  const sql::Namespace& names_;
  ScanRequest request_;
  std::vector<Place> places_;  // still to be visited, the next one last
};

class TableStatsTable final : public TableProvider {
 public:
  explicit TableStatsTable(sql::Namespace names) : names_(std::move(names)) {}

  const std::vector<Column>& columns() const override { return columns_; }
  std::string pushed_down(const Filter& filter) const override {
    return picks_names(filter) ? columns_[filter.column].name : "";
  }
  std::unique_ptr<RowCursor> scan(const ScanRequest& request) const override {
    return std::make_unique<TableStatsCursor>(names_, request);
  }

 private:
  sql::Namespace names_;
  std::vector<Column> columns_ = table_stats_columns();
};

}  // namespace

sql::Namespace with_table_stats(sql::Namespace names) {
  auto table = std::make_shared<TableStatsTable>(names);
  names.provided.push_back({"", "table_stats", std::move(table)});
  return names;
}

}  // namespace millrace
