#include "connectors/postgres/destination/transaction.h"

#include "connectors/postgres/destination/adoption.h"
#include "connectors/postgres/destination/alteration.h"
#include "connectors/postgres/destination/postponed_key.h"
#include "connectors/postgres/destination/reconciliation.h"
#include "connectors/postgres/destination/row_search.h"
#include "connectors/postgres/destination/shadow.h"
#include "connectors/postgres/destination/tables.h"

namespace millrace::postgres::destination {
namespace {

// COPY costs extra round trips, but sends its rows in pieces, where a statement holds them all
// twice.
bool repays_copy(const RowSelection& rows) {
  constexpr std::size_t kRowsMin = 256;
  constexpr std::size_t kBytesMin = std::size_t{1} << 20U;
  if (rows.indexes.size() >= kRowsMin) return true;
  std::size_t bytes = 0;
  for (const std::uint32_t index : rows.indexes) bytes += rows.rows[index].memory_bytes();
  return bytes >= kBytesMin;
}

class Transaction final : public DestinationTransaction {
 public:
  Transaction(Site& site, Purpose purpose, const std::function<void()>& while_waiting)
      : site_(site),
        purpose_(purpose),
        lease_(site.sessions.take()),
        session_(*lease_),
        progress_(session_, site),
        parking_(session_, site) {
    session_.set_while_waiting(while_waiting);
    // A clash must show at its statement, where the rows can still be parked.
    session_.query("BEGIN; SET CONSTRAINTS ALL IMMEDIATE");
  }

  // Closing the connection rolls back, and does not wait for the server.
  ~Transaction() override {
    session_.set_while_waiting({});
    if (committed_) return;
    lease_.discard();
    site_.layouts.clear();
  }

  void create_table(const FollowedTable& table, ExistingTables existing) override {
    adopt_target(session_, site_, table, existing);
  }

  void create_shadow(const FollowedTable& table) override {
    add_postponed_key(session_, site_, table);
    const std::string obstacle = progress_.held_columns(table).empty()
                                     ? obstacle_to(session_, site_, table, ExistingTables::kRefuse)
                                     : obstacle_in_names(site_, table);
    if (!obstacle.empty()) throw Error(Reason::kDestinationConflict, "{}", obstacle);
    parking_.give_up(table);
    make_shadow(session_, site_, table);
  }

  void swap_in_shadow(const FollowedTable& table) override {
    replace_with_shadow(session_, site_, parking_, table);
  }

  void drop_shadow(const FollowedTable& table) override {
    drop_table(session_, site_, site_.shadow_of(table));
  }

  bool alter_table(const FollowedTable& before, const FollowedTable& after,
                   const std::vector<ColumnOrigin>& origins) override {
    add_postponed_key(session_, site_, before);
    if (parking_.settle(before)) return false;
    const std::vector<TableName> names = names_of(before);
    if (!alter_columns(session_, site_, names.front(), before, after, origins)) return false;
    if (names.size() > 1 && !alter_columns(session_, site_, names.back(), before, after, origins)) {
      throw Error(Reason::kDestinationError, "the rows kept for verifying {} cannot be altered.",
                  after.target);
    }
    if (!before.shadowed) progress_.hold(after);
    return true;
  }

  KeptColumns erase_columns(const FollowedTable& table,
                            const std::vector<std::string>& names) override {
    add_postponed_key(session_, site_, table);
    parking_.give_up(table);
    return drop_held_columns(session_, site_, table, names);
  }

  void forget_table(const FollowedTable& table) override {
    parking_.give_up(table);
    FollowedTable held = table;
    held.has_target = !progress_.held_columns(table).empty();
    drop_accessories(session_, site_, held);
    progress_.forget_table(table.id);
  }

  void truncate(const FollowedTable& table) override {
    for (const TableName& name : names_of(table)) empty_table(session_, name);
    if (!table.shadowed) parking_.discard(table.id);
  }

  bool remove_within(const FollowedTable& table, const std::vector<Bound>& bounds) override {
    std::string sql;
    for (const TableName& name : names_of(table)) {
      const Store store = open(table, name);
      const std::optional<std::string> condition = condition_for(store, bounds);
      if (!condition) return false;
      for (const std::string& place : parking_.places(store))
        sql += fmt::format("DELETE FROM {} WHERE {};", place, *condition);
    }
    // A bound need not be a value of the column's type.
    const auto refusal = session_.attempt([&] { query_with_scans(session_, sql); });
    if (refusal && !refusal->is_about_values()) throw Refusal(*refusal);
    return !refusal;
  }

  void upsert(const FollowedTable& table, const RowSelection& rows) override {
    if (append_without_key(table, rows)) return;
    const bool likely_new = table.state == TableState::kCopying && repays_copy(rows);
    write(table, [&](RowWriter writer) { likely_new ? writer.load(rows) : writer.upsert(rows); });
  }

  void remove(const FollowedTable& table, const RowSelection& rows) override {
    write(table, [&](RowWriter writer) { writer.remove(rows); });
  }

  void patch(const FollowedTable& table, const RowSelection& rows) override {
    write(table, [&](RowWriter writer) { writer.patch(rows); });
  }

  void update(const FollowedTable& table, RowView before, RowView after) override {
    const RowBatch moved = patched(before, after);
    const bool audited_move =
        table.has_keyed_audit() && moved[0].pick(table.schema.key) != before.pick(table.schema.key);
    write(table, [&](RowWriter writer) { writer.update(before, after); });
    if (!audited_move) return;
    // The audit's chunks may have missed the row under both keys, or met another under the old one.
    const Store target = open(table, site_.target_of(table));
    const Store shadow = open(table, site_.shadow_of(table));
    RowWriter writer(session_, parking_, shadow);
    const Rows key = writer.key_of(moved[0]);
    writer.upsert(Rows{fmt::format("SELECT {} FROM ({}) v JOIN {} t ON {}", target.as_rows("t"),
                                   key.sql, parking_.all_rows(target), target.key_match()),
                       key.parameters});
  }

  bool contains(const FollowedTable& table, RowView row) override {
    const Store store = open(table, names_of(table).front());
    return RowWriter(session_, parking_, store).contains(row);
  }

  void find_rows(const FollowedTable& table, RowView pattern,
                 const std::function<void(const RowBatch&)>& take) override {
    find_matching_rows(session_, site_, parking_, open(table, names_of(table).front()), pattern,
                       take);
  }

  void begin_audit(const FollowedTable& table) override { make_shadow(session_, site_, table); }

  void audit_rows(const FollowedTable& table, const RowSelection& rows) override {
    const Store shadow = open(table, site_.shadow_of(table));
    RowWriter writer(session_, parking_, shadow);
    repays_copy(rows) ? writer.load(rows) : writer.upsert(rows);
  }

  Verdict finish_audit(const FollowedTable& table) override {
    const Store target = open(table, site_.target_of(table));
    const Store shadow = open(table, site_.shadow_of(table));
    Reconciliation reconciliation(session_, parking_, target, shadow);
    Verdict verdict = reconciliation.compare();
    if (table.is_being_repaired()) reconciliation.repair(verdict);
    drop_shadow(table);
    return verdict;
  }

  void abandon_audit(const FollowedTable& table) override { drop_shadow(table); }

  std::map<TableId, std::string> take_notes() override { return {}; }

  void store_table(const FollowedTable& table) override {
    if (table.state != TableState::kWaiting && table.state != TableState::kCopying)
      add_postponed_key(session_, site_, table, Readers::kGiveWayTo);
    progress_.store_table(table);
    // The connections that copied it may not be needed again.
    if (table.state == TableState::kLive) site_.sessions.trim();
  }

  void store_position(const LogPosition& position, std::int64_t next_id) override {
    advance_.position = position;
    advance_.next_id = next_id;
  }

  void raise_watermark(const LogPosition& watermark) override {
    raise_to(advance_.watermark, watermark);
  }

  void forget_watermark() override {
    advance_.watermark.reset();
    advance_.forgets_watermark = true;
  }

  std::int64_t commit() override {
    // Not in a chunk's commit: other chunks may be parking rows.
    if (advance_.position || !advance_.watermark) parking_.settle_all(progress_);
    site_.server.interrupter().check();
    const std::int64_t commits = progress_.commit(advance_);
    committed_ = true;
    parking_.publish();
    return commits;
  }

  // The server has all the rows by now.
  std::int64_t commit_chunk(const std::function<void()>& written) override {
    written();
    return commit();
  }

 private:
  // The tables that the rows are written to.
  std::vector<TableName> names_of(const FollowedTable& table) const {
    std::vector<TableName> names;
    if (!table.shadowed) names.push_back(site_.target_of(table));
    // An audit keeps the source's rows in the shadow, where the log's changes are made too.
    if (table.shadowed || table.has_keyed_audit()) names.push_back(site_.shadow_of(table));
    return names;
  }

  void pin(const FollowedTable& table, const TableName& name) {
    if (!pinned_.insert(name).second) return;
    site_.layouts.pin(session_, name);
    parking_.check_columns(table);
  }

  bool append_without_key(const FollowedTable& table, const RowSelection& rows) {
    if (purpose_ != Purpose::kChunk || table.shadowed) return false;
    const TableName name = site_.target_of(table);
    if (!takes_rows_without_key(site_, table, *site_.layouts.get(session_, name))) return false;
    pin(table, name);
    const Store store(session_, site_, table, name);
    RowWriter(session_, parking_, store).load(rows);
    return true;
  }

  Store open(const FollowedTable& table, const TableName& name) {
    const auto prepare_key = [&] {
      prepare_key_for_writing(session_, site_, table, *site_.layouts.get(session_, name));
    };
    // Before the pin, or two chunks would each wait for the other's.
    prepare_key();
    pin(table, name);
    // The key that was seen may have been another chunk's, which has failed since.
    prepare_key();
    Store store(session_, site_, table, name);
    if (!table.is_bag() || has_current_hashes(site_, store)) return store;
    // The source has put the columns in another order, or a user has changed a type.
    hash_rows(session_, site_, name, table);
    if (const std::vector<std::string> places = parking_.places(store); places.size() > 1)
      session_.query(rehash_sql(store, places.back()));
    return {session_, site_, table, name};
  }

  void write(const FollowedTable& table, const std::function<void(RowWriter)>& action) {
    for (const TableName& name : names_of(table)) {
      const Store store = open(table, name);
      action(RowWriter(session_, parking_, store));
    }
  }

  Site& site_;
  Purpose purpose_;
  Pool<Session>::Lease lease_;
  Session& session_;
  Progress progress_;
  Parking parking_;
  std::set<TableName> pinned_;
  Advance advance_;
  bool committed_ = false;
};

}  // namespace

std::unique_ptr<DestinationTransaction> begin_transaction(
    Site& site, Purpose purpose, const std::function<void()>& while_waiting) {
  return std::make_unique<Transaction>(site, purpose, while_waiting);
}

}  // namespace millrace::postgres::destination
