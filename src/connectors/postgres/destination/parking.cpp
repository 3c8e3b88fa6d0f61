#include "connectors/postgres/destination/parking.h"

#include "core/text.h"

namespace millrace::postgres::destination {
namespace {

std::optional<Refusal> move_back(Session& session, const TableName& target, const TableName& parked,
                                 const Layout& layout, std::string_view on_conflict = "") {
  return session.attempt([&] {
    session.query(
        fmt::format("INSERT INTO {0} ({1}) OVERRIDING SYSTEM VALUE SELECT {1} FROM {2} {3}",
                    sql_name(target), parked_columns(layout), sql_name(parked), on_conflict));
  });
}

// Whether trying again would be refused too. A deferrable constraint allows no ON CONFLICT.
bool is_final(const Refusal& refusal) {
  return refusal.is_about_values() || refusal.is_about_definitions() || refusal.state() == "55000";
}

std::map<std::string, std::string> parked_types(const Layout& layout) {
  std::map<std::string, std::string> types;
  for (const StoredColumn& column : layout.columns) {
    if (!column.generated) types[column.name] = column.type;
  }
  return types;
}

}  // namespace

void give_up_parked(Session& session, const TableName& target, const TableName& parked) {
  const std::optional<Layout> layout = read_layout(session, parked);
  if (!layout) return;
  for (const std::string_view on_conflict : {"", "ON CONFLICT DO NOTHING"}) {
    const std::optional<Refusal> refusal = move_back(session, target, parked, *layout, on_conflict);
    if (!refusal) break;
    if (!is_final(*refusal)) throw Refusal(*refusal);
  }
  session.query("DROP TABLE " + sql_name(parked));
}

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

void Parking::check_columns(const FollowedTable& table) {
  if (!tables_.contains(table.id)) return;
  const TableName target = site_.target_of(table);
  const TableName parked = site_.parking_of(table.id);
  const std::optional<Layout> ours = read_layout(session_, parked);
  const std::optional<Layout> theirs = read_layout(session_, target);
  if (!ours || !theirs || parked_types(*ours) == parked_types(*theirs)) return;
  throw Error(Reason::kDestinationConflict,
              "the columns of the destination's table {} were changed while some of its rows "
              "wait in {}. Make the same change there, and run RESUME JOB.",
              target.qualified(), sql_name(parked));
}

std::optional<Refusal> Parking::settle(const FollowedTable& table) {
  if (!tables_.contains(table.id)) return std::nullopt;
  check_columns(table);
  const TableName parked = site_.parking_of(table.id);
  auto refusal =
      move_back(session_, site_.target_of(table), parked, read_layout(session_, parked).value());
  if (!refusal) discard(table.id);
  return refusal;
}

void Parking::settle_all(Progress& progress) {
  for (const TableId id : std::set(tables_)) {
    const std::optional<FollowedTable> table = progress.find_table(id);
    if (!table) continue;
    if (!takes_changes(table->state)) {
      give_up(*table);
      continue;
    }
    const std::optional<Refusal> refusal = settle(*table);
    if (!refusal || (refusal->is_clash() && table->state != TableState::kLive)) continue;
    if (!refusal->is_about_values()) throw Refusal(*refusal);
    throw Error(Reason::kValueNotStorable,
                "the destination's table {} refuses rows that the source has: {}. Drop that index "
                "or constraint, and run RESUME JOB.",
                site_.target_of(*table).qualified(), refusal->words());
  }
}

void Parking::give_up(const FollowedTable& table) {
  if (tables_.erase(table.id) != 0)
    give_up_parked(session_, site_.target_of(table), site_.parking_of(table.id));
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
