#include "simulation/model/model_source.h"

#include <algorithm>

#include "core/table_extras.h"
#include "simulation/model/unmodelled.h"

namespace millrace::simulation {
namespace {

// The engine's limits are megabytes, and the model's rows a few dozen bytes.
constexpr std::size_t kChunkBytesScale = 1U << 16U;

class ModelSource final : public Source {
 public:
  ModelSource(Network& network, SourceServer& server)
      : network_(network), link_(network, Reason::kSourceUnreachable), server_(server) {}

  void interrupt() override { link_.interrupt(); }
  void rest() override {}
  void check(Findings& /*findings*/) override { link_.call("check"); }
  void warn_of_retention(Findings& /*findings*/) override { link_.call("warn_of_retention"); }

  std::vector<SourceTable> list_tables(const TableFilter& wanted) override {
    link_.call("list_tables");
    std::vector<SourceTable> found;
    for (const auto& [name, table] : server_.tables()) {
      if (wanted(table.schema.name)) found.push_back({table.schema});
    }
    return found;
  }
  std::vector<TableSize> estimate(const std::vector<const TableSchema*>& tables) override {
    link_.call("estimate");
    std::vector<TableSize> sizes(tables.size());
    for (TableSize& size : sizes) size.bytes = network_.world.random.between(0, 100);
    return sizes;
  }
  bool is_current(const TableSchema& schema) override {
    link_.call("is_current");
    return has_shape(schema);
  }
  SchemaChange compare(const TableSchema& before, const TableSchema& after) const override {
    if (before.signature == after.signature) return SchemaChange::none(after);
    return {"its definition is another", after};
  }
  TableExtras read_extras(const TableSchema& /*schema*/) override { throw_unmodelled("indexes"); }

  LogPosition start_log(const std::vector<const TableSchema*>& /*tables*/,
                        TaskControl& /*control*/) override {
    link_.call("start_log");
    server_.slot = server_.log().size();
    return SourceServer::position(*server_.slot);
  }
  void check_start() override { throw_unmodelled("offsets"); }
  void check_history(const LogPosition& position) override {
    link_.call("check_history");
    if (position.offset <= server_.log().size()) return;
    throw Error(Reason::kHistoryDiverged, "the log has never reached {}.", position.offset);
  }
  std::unique_ptr<LogReader> open_log(const LogPosition& position,
                                      LogDelivery /*delivery*/) override {
    check_history(position);
    return open_model_log(network_.world, link_, server_, position.offset);
  }
  void drop_log() override {
    link_.call("drop_log");
    server_.slot.reset();
  }
  std::vector<std::string> drop_log_sql() const override { return {}; }
  LogPosition log_end() override {
    link_.call("log_end");
    return SourceServer::position(server_.log().size());
  }
  LogPosition watermark() override {
    link_.call("watermark");
    return server_.watermark();
  }
  LogStatus log_status(const LogPosition& /*applied*/) override { return {log_end()}; }

  std::optional<IntegerKeys> integer_keys(const Scan& scan) override {
    const std::vector<Row> rows = select("integer_keys", scan.schema, {});
    if (rows.empty() || rows.front()[kKey].view().is_string()) return std::nullopt;
    return IntegerKeys{ModelTable::rank(rows.front()[kKey]), ModelTable::rank(rows.back()[kKey]),
                       std::ssize(rows)};
  }
  std::optional<Key> nth_key(const Scan& scan, const std::optional<Key>& after,
                             std::int64_t count) override {
    const std::vector<Row> rows = select("nth_key", scan.schema, {after});
    if (std::ssize(rows) < count) return std::nullopt;
    return Key{rows[count - 1][kKey]};
  }
  ChunkRead read_chunk(const Scan& scan, const KeyRange& range, const ChunkLimits& limits,
                       RowBatch& rows) override {
    const std::vector<Row> found = select("read_chunk", scan.schema, range);
    ChunkRead read{server_.watermark()};
    for (const Row& row : found) {
      read.stopped_at_limit =
          std::ssize(rows) == limits.rows || rows.memory_bytes() * kChunkBytesScale >= limits.bytes;
      if (read.stopped_at_limit) break;
      append_to(rows, row);
    }
    link_.call("the chunk arrives");
    return read;
  }
  LogPosition read_rows(const TableSchema& schema, const std::vector<std::size_t>& columns,
                        const std::vector<Key>& values, RowBatch& rows,
                        const std::function<void()>& drain) override {
    if (columns != schema.key) throw_unmodelled("foreign keys");
    const std::vector<Row> found = select("read_rows", schema, {});
    LogPosition watermark = server_.watermark();
    for (const Row& row : found) {
      if (std::ranges::count(values, Key{row[kKey]}) == 0) continue;
      append_to(rows, row);
      if (network_.world.random.one_in(3)) drain();
    }
    return watermark;
  }
  WholeRead read_whole(const TableSchema& /*schema*/, RowBatch& /*rows*/,
                       const std::function<void()>& /*drain*/) override {
    throw_unmodelled("bags");
  }

 private:
  bool has_shape(const TableSchema& schema) const {
    return server_.tables().at(schema.name.table).schema.signature == schema.signature;
  }

  // The visible rows in the range, in the source's order.
  std::vector<Row> select(std::string_view what, const TableSchema& schema, const KeyRange& range) {
    link_.call(fmt::format("{} {} ({}, {}]", what, schema.name.table,
                           spell(range.after.value_or(Key())),
                           spell(range.through.value_or(Key()))));
    if (network_.fails()) throw Error(Reason::kTableBusy, "{} is locked.", schema.name.table);
    if (!has_shape(schema)) throw_stale_schema(schema);
    std::vector<Row> rows;
    for (const auto& [key, row] : server_.read(schema.name.table)) {
      const std::int64_t rank = ModelTable::rank(row[kKey]);
      if (range.after && rank <= ModelTable::rank(range.after->front())) continue;
      if (range.through && rank > ModelTable::rank(range.through->front())) continue;
      rows.push_back(row);
    }
    std::ranges::sort(rows, {}, [](const Row& row) { return ModelTable::rank(row[kKey]); });
    return rows;
  }

  Network& network_;
  Link link_;
  SourceServer& server_;
};

}  // namespace

std::unique_ptr<Source> make_model_source(Network& network, SourceServer& server) {
  return std::make_unique<ModelSource>(network, server);
}

}  // namespace millrace::simulation
