#include "sql/listing_table.h"

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "metadata/cached_catalog.h"

namespace millrace::sql {
namespace {

struct Listing {
  RowPer rows;
  std::vector<ListingField> fields;
  std::shared_ptr<const Namespace> names;
  std::vector<Column> columns;
};

// Gives a database at a time.
class ListingCursor final : public RowCursor {
 public:
  ListingCursor(const Listing& listing, CachedCatalog* catalog, ScanRequest request)
      : listing_(listing), catalog_(catalog), request_(std::move(request)) {
    if (listing.rows == RowPer::kNothing) return;
    if (catalog == nullptr) {
      databases_ = listing.names->databases();
    } else {
      for (std::string& name : list_databases(*catalog, request_.patience))
        databases_.push_back({std::move(name)});
    }
  }

  bool next(RowBatch& rows) override {
    rows.reset(request_.width());
    while (rows.empty() && done_ < databases_.size()) {
      const Database& database = databases_[done_++];
      if (admits(ListingField::Holds::kDatabaseName, database.name)) describe(database, rows);
    }
    return !rows.empty();
  }

 private:
  bool admits(ListingField::Holds holds, const std::string& name) const {
    return std::ranges::all_of(request_.filters, [&](const Filter& filter) {
      return listing_.fields[filter.column].holds != holds || filter.test != Filter::Test::kAmong ||
             std::ranges::count(filter.values, Value::text(name)) != 0;
    });
  }

  std::vector<ListedTable> tables_of(const Database& database) const {
    const Detail detail = listing_.rows == RowPer::kTable ? Detail::kNames : Detail::kColumns;
    const auto wanted = [&](const std::string& table) {
      return admits(ListingField::Holds::kTableName, table);
    };
    try {
      return catalog_ == nullptr
                 ? list_tables(*listing_.names, database, detail, wanted)
                 : list_tables(*catalog_, database.name, detail, wanted, request_.patience);
    } catch (const Error& error) {
      // One that was dropped since the scan began has no rows.
      const bool dropped = catalog_ == nullptr ? !listing_.names->directory->find(database.name)
                                               : error.reason() == Reason::kNotFound;
      if (!dropped) throw;
      return {};
    }
  }

  void describe(const Database& database, RowBatch& rows) const {
    Described thing{listing_.names.get(), kEmbeddedCatalog, database.name};
    if (catalog_ != nullptr) thing = {nullptr, catalog_->name(), database.name};
    if (listing_.rows == RowPer::kDatabase) return append(thing, rows);
    for (const ListedTable& table : tables_of(database)) {
      thing.table = &table;
      if (listing_.rows == RowPer::kTable) {
        append(thing, rows);
      } else if (listing_.rows == RowPer::kColumn) {
        describe_columns(thing, rows);
      } else {
        for (const ListedIndex& index : table.indexes) describe_index(thing, index, rows);
      }
    }
  }

  void describe_columns(Described thing, RowBatch& rows) const {
    for (const ListedColumn& column : thing.table->columns) {
      thing.column = &column;
      ++thing.position;
      append(thing, rows);
    }
  }

  void describe_index(Described thing, const ListedIndex& index, RowBatch& rows) const {
    if (!index.unique && listing_.rows != RowPer::kIndexPart) return;
    thing.index = &index;
    if (listing_.rows == RowPer::kKey) return append(thing, rows);
    for (const IndexPart& part : index.parts) {
      thing.part = &part;
      thing.column = thing.table->find_column(part.column);
      ++thing.position;
      append(thing, rows);
    }
  }

  void append(const Described& thing, RowBatch& rows) const {
    for (const std::size_t column : request_.columns) {
      const auto value = listing_.fields[column].value;
      rows.append((value == nullptr ? Value() : value(thing)).view());
    }
    if (request_.columns.empty()) rows.append({});
  }

  const Listing& listing_;
  CachedCatalog* catalog_;
  ScanRequest request_;
  std::vector<Database> databases_;
  std::size_t done_ = 0;
};

class ListingTable final : public TableProvider {
 public:
  ListingTable(std::shared_ptr<const Listing> listing, std::shared_ptr<CachedCatalog> catalog)
      : listing_(std::move(listing)), catalog_(std::move(catalog)) {}

  const std::vector<Column>& columns() const override { return listing_->columns; }
  std::unique_ptr<RowCursor> scan(const ScanRequest& request) const override {
    return std::make_unique<ListingCursor>(*listing_, catalog_.get(), request);
  }

 private:
  std::shared_ptr<const Listing> listing_;
  std::shared_ptr<CachedCatalog> catalog_;  // null for the embedded store
};

}  // namespace

ProvidedTable listing_table(std::string database, std::string name, RowPer rows,
                            std::vector<ListingField> fields,
                            std::shared_ptr<const Namespace> names) {
  ProvidedTable table{std::move(database), std::move(name)};
  auto listing = std::make_shared<Listing>(Listing{rows, std::move(fields), std::move(names)});
  for (const ListingField& field : listing->fields) {
    const bool is_number = field.holds == ListingField::Holds::kNumber;
    listing->columns.push_back({field.name, {is_number ? TypeKind::kInteger : TypeKind::kText}});
    if (field.holds == ListingField::Holds::kWord) table.caseless_columns.push_back(field.name);
  }
  table.provider = std::make_shared<ListingTable>(listing, nullptr);
  table.describing = [listing](std::shared_ptr<CachedCatalog> catalog) {
    return std::make_shared<ListingTable>(listing, std::move(catalog));
  };
  return table;
}

}  // namespace millrace::sql
