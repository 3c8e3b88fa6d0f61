#include "connectors/postgres/destination/parking.h"

#include "core/text.h"

namespace millrace::postgres::destination {

std::string parked_columns(const Layout& layout) {
  std::vector<std::string> names;
  for (const StoredColumn& column : layout.columns) {
    if (!column.generated) names.push_back(quote(column.name));
  }
  return join(names);
}

Parking::Parking(Session& session, Site& site) : session_(session), site_(site) {
  const std::lock_guard lock(site.parking_mutex);
  at_start_ = tables_ = site.parked;
}

std::vector<std::string> Parking::places(const Store& store) const {
  std::vector<std::string> names{sql_name(store.name())};
  if (tables_.contains(store.table().id) && store.name() == site_.target_of(store.table()))
    names.push_back(sql_name(site_.parking_of(store.table().id)));
  return names;
}

std::string Parking::all_rows(const Store& store) const {
  std::string columns = store.columns(store.all());
  if (store.table().is_bag()) columns += fmt::format(", {}", kHashColumn);
  return '(' +
         join_each(places(store), " UNION ALL ",
                   [&](const std::string& place) {
                     return fmt::format("SELECT tableoid, ctid, {} FROM {}", columns, place);
                   }) +
         ')';
}

void Parking::open(const Store& store) {
  const FollowedTable& table = store.table();
  std::vector<std::string> parts;
  for (const StoredColumn& column : store.layout().columns) {
    if (column.generated) continue;
    parts.push_back(fmt::format("{} {}{}{}", quote(column.name), column.type,
                                column.default_sql.empty() ? "" : " DEFAULT ", column.default_sql));
  }
  if (!table.is_bag())
    parts.push_back(fmt::format("PRIMARY KEY ({})", store.columns(store.identity())));
  const TableName name = site_.parking_of(table.id);
  // Another chunk may be making it too.
  session_.query(fmt::format(
      "SELECT pg_advisory_xact_lock(hashtextextended({}, 0)); CREATE TABLE IF NOT EXISTS {} ({})",
      literal(name.table), sql_name(name), join(parts)));
  if (table.is_bag()) {
    session_.query(fmt::format("CREATE INDEX IF NOT EXISTS {} ON {} ({})",
                               quote(name.table + "_hash"), sql_name(name), kHashColumn));
  }
  tables_.insert(table.id);
}

std::optional<Refusal> Parking::settle(const FollowedTable& table) {
  if (!tables_.contains(table.id)) return std::nullopt;
  const TableName target = site_.target_of(table);
  const TableName parked = site_.parking_of(table.id);
  const std::string columns = parked_columns(read_layout(session_, parked).value());
  auto refusal = session_.attempt([&] {
    session_.query(fmt::format("INSERT INTO {0} ({1}) OVERRIDING SYSTEM VALUE SELECT {1} FROM {2}",
                               sql_name(target), columns, sql_name(parked)));
  });
  if (!refusal) discard(table.id);
  return refusal;
}

void Parking::settle_all(Progress& progress) {
  for (const TableId id : std::set(tables_)) {
    const std::optional<FollowedTable> table = progress.find_table(id);
    if (!table || !takes_changes(table->state)) continue;
    const std::optional<Refusal> refusal = settle(*table);
    if (!refusal || (refusal->is_clash() && table->state != TableState::kLive)) continue;
    if (!refusal->is_about_values()) throw Refusal(*refusal);
    throw Error(Reason::kValueNotStorable,
                "the destination's table {} refuses rows that the source has: {}. Drop that index "
                "or constraint, and run RESUME JOB.",
                site_.target_of(*table).qualified(), refusal->words());
  }
}

void Parking::discard(TableId table) {
  if (tables_.erase(table) != 0) session_.query("DROP TABLE " + sql_name(site_.parking_of(table)));
}

void Parking::publish() {
  if (tables_ == at_start_) return;
  const std::lock_guard lock(site_.parking_mutex);
  for (const TableId id : at_start_) site_.parked.erase(id);
  site_.parked.insert(tables_.begin(), tables_.end());
}

}  // namespace millrace::postgres::destination
