#include "simulation/model/model_destination.h"

#include <algorithm>
#include <set>
#include <utility>

#include "simulation/model/unmodelled.h"

namespace millrace::simulation {
namespace {

constexpr Duration kWriteLatency = std::chrono::milliseconds(2);
constexpr Duration kLateCommitMax = std::chrono::seconds(3);

std::string key_of(const FollowedTable& table, RowView row) {
  return spell(row.pick(table.schema.key));
}

void overwrite(Row& row, RowView values) {
  row.resize(values.width());
  for (std::size_t column = 0; column < row.size(); ++column) {
    if (!values[column].is_absent()) row[column] = Value(values[column]);
  }
}

void await_turn(Link& link, const DestinationServer& server) {
  link.wait(Link::kForever, [&] { return !server.has_writer; });
}

class ModelTransaction final : public DestinationTransaction {
 public:
  ModelTransaction(Network& network, Link& link, DestinationServer& server)
      : network_(network), link_(link), server_(server), draft_(server.committed) {
    server_.has_writer = true;
  }
  ~ModelTransaction() override { server_.has_writer = false; }

  void create_table(const FollowedTable& table, ExistingTables /*existing*/) override {
    link_.call("create_table", kWriteLatency);
    if (draft_.rows.try_emplace(table.target).second) return;
    network_.world.violate(table.target + " was created twice");
  }
  void create_shadow(const FollowedTable& table) override {
    link_.call("create_shadow " + table.target, kWriteLatency);
    draft_.shadows[table.id].clear();
  }
  void swap_in_shadow(const FollowedTable& table) override {
    draft_.rows.at(table.target) = std::move(open("swap_in_shadow", table));
    draft_.shadows.erase(table.id);
  }
  void drop_shadow(const FollowedTable& table) override { draft_.shadows.erase(table.id); }
  bool alter_table(const FollowedTable& before, const FollowedTable& /*after*/,
                   const std::vector<ColumnOrigin>& origins) override {
    if (network_.world.random.one_in(8)) return false;
    for (auto& [key, row] : open("alter_table", before)) {
      Row altered;
      for (const ColumnOrigin& origin : origins) {
        const auto old = before.schema.find_column(origin.was);
        altered.push_back(old ? row.at(*old) : origin.backfill);
      }
      row = std::move(altered);
    }
    return true;
  }
  KeptColumns erase_columns(const FollowedTable& /*table*/,
                            const std::vector<std::string>& /*names*/) override {
    throw_unmodelled("ALTER JOB");
  }
  void forget_table(const FollowedTable& /*table*/) override { throw_unmodelled("ALTER JOB"); }

  bool remove_within(const FollowedTable& /*table*/,
                     const std::vector<Bound>& /*bounds*/) override {
    throw_unmodelled("partitions");
  }
  void truncate(const FollowedTable& table) override { open("truncate", table).clear(); }

  void upsert(const FollowedTable& table, const RowSelection& rows) override {
    Rows& stored = open("upsert", table);
    std::set<std::string> keys;
    for (const std::uint32_t index : rows.indexes) {
      const RowView row = rows.rows[index];
      if (row.has_absent() || !keys.insert(key_of(table, row)).second) {
        network_.world.violate("an upsert lacks a value or has a key twice");
      }
      overwrite(stored[key_of(table, row)], row);
    }
  }
  void remove(const FollowedTable& table, const RowSelection& rows) override {
    Rows& stored = open("remove", table);
    for (const std::uint32_t index : rows.indexes) stored.erase(key_of(table, rows.rows[index]));
  }
  void update(const FollowedTable& table, RowView before, RowView after) override {
    Rows& stored = open("update", table);
    if (auto old = stored.extract(key_of(table, before))) {
      overwrite(old.mapped(), after);
      stored[key_of(table, after)] = std::move(old.mapped());
    }
  }
  bool contains(const FollowedTable& table, RowView row) override {
    return open("contains", table).contains(key_of(table, row));
  }
  void find_rows(const FollowedTable& /*table*/, RowView /*pattern*/,
                 const std::function<void(const RowBatch&)>& /*take*/) override {
    throw_unmodelled("foreign keys");
  }

  void begin_audit(const FollowedTable& /*table*/) override { throw_unmodelled("audits"); }
  void audit_rows(const FollowedTable& /*table*/, const RowSelection& /*rows*/) override {
    throw_unmodelled("audits");
  }
  Verdict finish_audit(const FollowedTable& /*table*/) override { throw_unmodelled("audits"); }
  void abandon_audit(const FollowedTable& /*table*/) override { throw_unmodelled("audits"); }

  std::map<TableId, std::string> take_notes() override { return {}; }
  void store_table(const FollowedTable& table) override {
    std::erase_if(draft_.progress.tables, [&](const auto& other) { return other.id == table.id; });
    draft_.progress.tables.push_back(table);
  }
  void store_position(const LogPosition& position, std::int64_t next_id) override {
    draft_.progress.position = position;
    draft_.progress.next_id = next_id;
  }
  void raise_watermark(const LogPosition& watermark) override {
    raise_to(draft_.progress.watermark, watermark);
  }
  void forget_watermark() override { draft_.progress.watermark.reset(); }

  std::int64_t commit() override {
    link_.call("commit");
    // It is on its way: neither an interruption nor a crash stops it now.
    const bool is_late = network_.misbehaves(40);
    network_.world.sleep(network_.world.random.up_to(is_late ? kLateCommitMax : network_.latency));
    const std::int64_t commits = ++draft_.progress.commits;
    server_.committed = std::move(draft_);
    server_.on_commit();
    link_.call("the commit is confirmed");
    return commits;
  }

 private:
  Rows& open(std::string_view what, const FollowedTable& table) {
    link_.call(fmt::format("{} {}", what, table.target), kWriteLatency);
    return table.shadowed ? draft_.shadows.at(table.id) : draft_.rows.at(table.target);
  }

  Network& network_;
  Link& link_;
  DestinationServer& server_;
  DestinationServer::Contents draft_;
};

class ModelDestination final : public Destination {
 public:
  ModelDestination(Network& network, DestinationServer& server)
      : network_(network), link_(network, Reason::kStorageError), server_(server) {}

  void interrupt() override { link_.interrupt(); }
  void check(const std::vector<FollowedTable>& /*tables*/, ExistingTables /*existing*/,
             Findings& /*findings*/) override {
    link_.call("check");
  }

  StoredProgress claim() override {
    link_.call("claim");
    await_turn(link_, server_);
    epoch_ = ++server_.epoch;
    return server_.committed.progress;
  }
  std::unique_ptr<DestinationTransaction> begin(
      const std::function<void()>& /*while_waiting*/) override {
    link_.call("begin", kWriteLatency);
    await_turn(link_, server_);
    if (epoch_ != server_.epoch) throw Error(Reason::kDestinationConflict, "the epoch is over.");
    return std::make_unique<ModelTransaction>(network_, link_, server_);
  }
  void release() override {
    link_.call("release");
    await_turn(link_, server_);
    ++server_.epoch;
    server_.committed.progress = {};
  }

 private:
  Network& network_;
  Link link_;
  DestinationServer& server_;
  std::int64_t epoch_ = -1;
};

}  // namespace

std::unique_ptr<Destination> make_model_destination(Network& network, DestinationServer& server) {
  return std::make_unique<ModelDestination>(network, server);
}

}  // namespace millrace::simulation
