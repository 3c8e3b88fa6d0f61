#include "connectors/postgres/destination/postponed_key.h"

#include <algorithm>

#include "core/text.h"

namespace millrace::postgres::destination {
namespace {

// Below the first there is little to gain. Above the second, the job's other tables would wait too
// long for the build.
constexpr std::int64_t kTableBytesMin = std::int64_t{8} << 20U;
constexpr std::int64_t kTableBytesMax = std::int64_t{1} << 30U;

constexpr std::string_view kStandInPrefix = "key_";

// Longer than autovacuum takes to give way.
constexpr std::string_view kWaitForReaders = "2s";
// A chunk that gave up would end the run, and with it the build by another chunk that it waits for.
constexpr std::string_view kWaitForWriters = "15min";

// A rewrite of the table gives its rows one age.
constexpr std::string_view kDeleteRepeatsSql = R"(
    DELETE FROM {0} WHERE ctid = ANY (ARRAY(
      SELECT ctid FROM (
        SELECT ctid, row_number() OVER (PARTITION BY {1} ORDER BY age(xmin), ctid DESC) AS n FROM {0}
      ) numbered WHERE n > 1)))";

std::string stand_in_of(const Site& site, const FollowedTable& table) {
  return site.own_name(fmt::format("{}{}_{}", kStandInPrefix, table.id, site.epoch.load()));
}

// Of this run or an earlier one. Empty if there is none.
std::string stand_in_among(const Site& site, const Layout& layout) {
  const std::string prefix = site.own_name(kStandInPrefix);
  const auto found = layout.own_indexes.lower_bound(prefix);
  return found != layout.own_indexes.end() && found->first.starts_with(prefix) ? found->first : "";
}

bool is_held_up(Site& site, const FollowedTable& table) {
  const std::lock_guard lock(site.keys_mutex);
  return site.keys_held_up.contains(table.id);
}

class PostponedKey {
 public:
  PostponedKey(Session& session, Site& site, const FollowedTable& table)
      : session_(session),
        site_(site),
        id_(table.id),
        target_(site.target_of(table)),
        table_(sql_name(target_)),
        own_index_(site.own_name(fmt::format("unique_{}", table.id))) {}

  // Looks it up afresh: another transaction may have held the lock that was just granted.
  bool is_owed() {
    site_.layouts.forget(target_);
    layout_ = read_layout(session_, target_).value_or(Layout{});
    stand_in_ = stand_in_among(site_, layout_);
    if (stand_in_.empty()) return false;
    key_ = {};
    for (const std::string& column : layout_.own_indexes.at(stand_in_)) {
      key_.key.push_back(key_.columns.size());
      key_.columns.push_back({column});
    }
    return true;
  }

  void build_index() {
    if (layout_.key_index(key_) != nullptr) return;
    lock_within("SHARE ROW EXCLUSIVE", kWaitForWriters);
    if (!is_owed() || layout_.key_index(key_) != nullptr) return;
    const std::string sql =
        fmt::format("CREATE UNIQUE INDEX {} ON {} ({})", quote(own_index_), table_, columns());
    if (const auto refusal = session_.attempt([&] { session_.query(sql); })) {
      if (!refusal->is_clash()) throw Refusal(*refusal);
      delete_repeats();
      session_.query(sql);
    }
    site_.layouts.forget(target_);
  }

  void declare() {
    lock("ACCESS EXCLUSIVE");
    if (!is_owed()) return;
    session_.query("DROP INDEX " + sql_name({target_.schema, stand_in_}));
    site_.layouts.forget(target_);
    // A user may have given it this key, or another.
    if (std::ranges::count(layout_.unique_indexes, own_index_, &UniqueIndex::name) == 0 ||
        layout_.primary_key() != nullptr)
      return;
    const auto add = [&](const std::string& name) {
      session_.query(fmt::format("ALTER TABLE {} ADD CONSTRAINT {} PRIMARY KEY USING INDEX {}",
                                 table_, quote(name), quote(own_index_)));
    };
    // The usual name may be taken.
    if (session_.attempt([&] { add(target_.table + "_pkey"); })) add(own_index_);
  }

  void declare_or_give_way() {
    if (!session_.attempt([&] { lock_within("ACCESS EXCLUSIVE", kWaitForReaders); }))
      return declare();
    const std::lock_guard lock(site_.keys_mutex);
    site_.keys_held_up.insert(id_);
  }

 private:
  void lock(std::string_view mode) {
    session_.query(fmt::format("LOCK TABLE {} IN {} MODE", table_, mode));
  }

  void lock_within(std::string_view mode, std::string_view limit) {
    const std::string usual = session_.query_row("SHOW lock_timeout").text(0);
    session_.query("SET LOCAL lock_timeout = " + literal(limit));
    lock(mode);
    session_.query("SET LOCAL lock_timeout = " + literal(usual));
  }

  std::string columns() const {
    return join_each(key_.columns, ", ", [](const Column& column) { return quote(column.name); });
  }

  void delete_repeats() {
    const std::string sql = fmt::format(kDeleteRepeatsSql, table_, columns());
    if (!session_.attempt([&] { query_with_scans(session_, sql); })) return;
    // It may have been published meanwhile. Any other refusal comes again.
    query_with_scans(session_, fmt::format("ALTER TABLE {0} REPLICA IDENTITY FULL; {1}; "
                                           "ALTER TABLE {0} REPLICA IDENTITY DEFAULT",
                                           table_, sql));
  }

  Session& session_;
  Site& site_;
  TableId id_;
  TableName target_;
  std::string table_;
  std::string own_index_;
  Layout layout_;
  std::string stand_in_;
  TableSchema key_;  // with the names that its columns have in the target
};

}  // namespace

bool should_postpone_key(Session& session, const Site& site, const FollowedTable& table) {
  // Text can be too long for an index, which only the row's own insert can blame on it.
  const bool is_numbered = std::ranges::all_of(table.schema.key, [&](std::size_t column) {
    return table.schema.columns[column].type.kind == TypeKind::kInteger;
  });
  return table.whole && !table.is_bag() && is_numbered && !site.job.options.rows_per_second &&
         table.estimate.bytes >= kTableBytesMin && table.estimate.bytes <= kTableBytesMax &&
         // A subscriber would stop at a row that comes twice.
         session.execute("SELECT FROM pg_publication LIMIT 1", {}).empty();
}

void postpone_key(Session& session, const Site& site, const FollowedTable& table,
                  const std::string& columns) {
  session.query(fmt::format("CREATE INDEX {} ON {} ({}) WHERE false",
                            quote(stand_in_of(site, table)), sql_name(site.target_of(table)),
                            columns));
}

bool has_postponed_key(const Site& site, const Layout& layout) {
  return !stand_in_among(site, layout).empty();
}

bool takes_rows_without_key(const Site& site, const FollowedTable& table, const Layout& layout) {
  // A later run copies some chunks again. A user's index has clashes that take the key to settle.
  return layout.own_indexes.contains(stand_in_of(site, table)) && layout.unique_indexes.empty();
}

void add_postponed_key(Session& session, Site& site, const FollowedTable& table, Readers readers) {
  if (!table.has_target) return;
  // Only a table's making postpones its key, and no chunk, which might yet undo one, runs now.
  const std::shared_ptr<const Layout> known = site.layouts.peek(site.target_of(table));
  if (known && !has_postponed_key(site, *known)) return;
  PostponedKey key(session, site, table);
  if (!key.is_owed()) return;
  key.build_index();
  readers == Readers::kWaitFor ? key.declare() : key.declare_or_give_way();
}

void prepare_key_for_writing(Session& session, Site& site, const FollowedTable& table,
                             const Layout& layout) {
  if (!has_postponed_key(site, layout)) return;
  if (is_held_up(site, table) && layout.key_index(table.schema) != nullptr) return;
  PostponedKey key(session, site, table);
  if (!key.is_owed()) return;
  key.build_index();
  if (!is_held_up(site, table)) key.declare_or_give_way();
}

}  // namespace millrace::postgres::destination
