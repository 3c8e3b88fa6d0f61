#include "connectors/remote/server_catalog.h"

#include <algorithm>
#include <utility>

#include "core/error.h"

namespace millrace::remote {
namespace {

[[noreturn]] void throw_outdated(const TableName& name, std::string_view change) {
  throw Error(Reason::kStaleSchema,
              "{} has changed since its definition was loaded: {}. Run REFRESH TABLE with its "
              "name, then the query again.",
              name.qualified(), change);
}

// Where the column is now.
std::size_t locate(const Column& known, const TableSchema& now) {
  const auto place = now.find_column(known.name);
  if (!place) throw_outdated(now.name, fmt::format("the column {} is gone", known.name));
  const Column& column = now.columns[*place];
  if (column.source_type != known.source_type || column.type != known.type) {
    throw_outdated(now.name,
                   fmt::format("the column {} is now {}", known.name, column.source_type));
  }
  return *place;
}

// `known` may be old. It only says which columns are meant: the query and the decoding follow the
// definition that the transaction holds.
void read_table(Session& session, const TableSchema& known, const ScanRequest& request,
                const Literals& literals, RowOutlet& outlet) {
  const std::optional<TableDescription> now = session.begin_read(known.name);
  if (!now) throw_outdated(known.name, "it is gone");
  std::vector<std::size_t> columns;
  columns.reserve(request.columns.size());
  for (const std::size_t column : request.columns) {
    columns.push_back(locate(known.columns[column], now->schema));
  }
  std::string condition = "TRUE";
  for (const Filter& filter : request.filters) {
    const Comparand& column = now->comparands[locate(known.columns[filter.column], now->schema)];
    const std::string part = condition_for(filter, column, literals);
    if (!part.empty()) condition += " AND " + part;
  }
  session.read(now->schema, columns, condition, outlet);
}

class ServerTable final : public TableProvider {
 public:
  ServerTable(TableDescription table, const Literals& literals, std::shared_ptr<SessionPool> pool)
      : table_(std::make_shared<TableDescription>(std::move(table))),
        literals_(literals),
        pool_(std::move(pool)) {}

  const std::vector<Column>& columns() const override { return table_->schema.columns; }
  Preloading preloading() const override { return {.metadata = true}; }
  std::vector<std::size_t> key() const override { return table_->schema.key; }
  StatisticsPtr statistics(const Patience& /*patience*/) const override {
    return table_->statistics;
  }

  std::string pushed_down(const Filter& filter) const override {
    return condition_for(filter, table_->comparands[filter.column], literals_);
  }

  std::unique_ptr<RowCursor> scan(const ScanRequest& request) const override {
    return pool_->stream(request, [table = table_, request, literals = literals_](
                                      Session& session, RowOutlet& outlet) {
      read_table(session, table->schema, request, literals, outlet);
    });
  }

 private:
  std::shared_ptr<const TableDescription> table_;
  Literals literals_;
  std::shared_ptr<SessionPool> pool_;
};

std::vector<std::string> alphabetical(std::vector<std::string> names) {
  std::ranges::sort(names, {},
                    [](const std::string& name) { return std::pair(to_lower(name), name); });
  return names;
}

}  // namespace

ServerCatalog::ServerCatalog(std::string server, const Literals& literals,
                             SessionPool::MakeSession make)
    : literals_(literals),
      pool_(std::make_shared<SessionPool>(std::move(server), std::move(make))) {}

std::vector<std::string> ServerCatalog::databases(const Patience& patience) {
  return alphabetical(pool_->ask(patience, [](Session& session) { return session.databases(); }));
}

std::vector<std::string> ServerCatalog::tables(const std::string& database,
                                               const Patience& patience) {
  auto names = pool_->ask(patience, [database](Session& session) {
    return is_sendable(database) ? session.tables(database) : std::nullopt;
  });
  if (!names) throw Error(Reason::kNotFound, "database '{}' does not exist.", database);
  return alphabetical(*std::move(names));
}

std::shared_ptr<const TableProvider> ServerCatalog::load_table(const TableName& name,
                                                               const Patience& patience) {
  auto table = pool_->ask(patience, [name](Session& session) {
    return is_sendable(name.qualified()) ? session.describe(name) : std::nullopt;
  });
  if (!table) throw Error(Reason::kNotFound, "table '{}' does not exist.", name.qualified());
  return std::make_shared<ServerTable>(*std::move(table), literals_, pool_);
}

}  // namespace millrace::remote
