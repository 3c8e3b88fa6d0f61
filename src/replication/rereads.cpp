#include "replication/rereads.h"

#include <algorithm>
#include <utility>

#include "replication/cascade_depth.h"
#include "replication/chunk_copy.h"

namespace millrace {
namespace {

constexpr std::size_t kRereadKeysMax = 500;
constexpr std::size_t kKeysAheadMax = 100'000;

}  // namespace

Rereads::Rereads(Source& source, Replica& replica, Spellings& spellings,
                 std::function<void(TableId)> check_table,
                 std::function<void(TableId, RowView)> fetched_by_values)
    : source_(source),
      replica_(replica),
      spellings_(spellings),
      check_table_(std::move(check_table)),
      fetched_by_values_(std::move(fetched_by_values)) {
  for (const TableId id : replica.loading())
    ahead_[id].any_until = replica.table(id)->reread_watermark;
}

bool Rereads::is_passed(const std::optional<LogPosition>& watermark) const {
  const std::optional<LogPosition>& applied = replica_.position();
  return !watermark || (applied && applied->covers(*watermark));
}

bool Rereads::may_be_ahead(const FollowedTable& table, RowView row) const {
  if (queued_keys_.contains({table.id, row.hash(table.schema.key)})) return true;
  const auto ahead = ahead_.find(table.id);
  if (ahead == ahead_.end() || is_passed(table.reread_watermark)) return false;
  return !is_passed(ahead->second.any_until) ||
         ahead->second.keys.contains(row.hash(table.schema.key));
}

void Rereads::remember(const FollowedTable& table, const RowBatch& rows) {
  spellings_.note(table, rows);
  if (std::ranges::count(table.schema.cascades, table.schema.name, &Cascade::parent) == 0) return;
  auto& keys = ahead_[table.id].keys;
  for (std::size_t row = 0; row < rows.size() && keys.size() < kKeysAheadMax; ++row) {
    keys.insert(rows[row].hash(table.schema.key));
  }
}

void Rereads::by_key(TableId id, RowView row) {
  const TablePtr table = replica_.table(id);
  replica_.buffer(*table, ChangeSet::Action::kRemove, row);
  queued_keys_.emplace(id, row.hash(table->schema.key));
  add(id, {}, row.pick(table->schema.key));
}

void Rereads::by_values(TableId id, RowView pattern) {
  const TablePtr table = replica_.table(id);
  Columns columns;
  Key values;
  for (std::size_t column = 0; column < pattern.width(); ++column) {
    if (pattern[column].is_absent()) continue;
    if (pattern[column].is_null()) return;
    columns.push_back(table->schema.columns[column].name);
    values.emplace_back(pattern[column]);
  }
  add(id, std::move(columns), std::move(values));
}

void Rereads::add(TableId id, Columns columns, Key values) {
  wanted_[id][std::move(columns)].push_back(std::move(values));
  ++count_;
  if (const TablePtr table = replica_.table(id); table->state == TableState::kLive) {
    FollowedTable behind = *table;
    behind.state = TableState::kCatchingUp;
    replica_.put(std::move(behind));
  }
}

bool Rereads::is_full() const { return count_ >= kRereadKeysMax; }

void Rereads::carry_out() {
  while (std::exchange(count_, 0) != 0) {
    const std::map<TableId, Wanted> wanted = std::exchange(wanted_, {});
    queued_keys_.clear();
    read_all(wanted);
    for (const auto& [id, what] : wanted) report_patterns(id, what);
  }
}

void Rereads::report_patterns(TableId id, const Wanted& wanted) {
  for (const auto& [names, keys] : wanted) {
    for (std::size_t i = 0; !names.empty() && i < keys.size() && replica_.tables().contains(id);
         ++i) {
      const TablePtr table = replica_.table(id);
      RowBatch pattern(table->schema.columns.size());
      for (const Column& column : table->schema.columns) {
        const auto name = std::ranges::find(names, column.name);
        pattern.append(name == names.end() ? ValueView::absent()
                                           : keys[i][name - names.begin()].view());
      }
      fetched_by_values_(id, pattern[0]);
    }
  }
}

void Rereads::read_all(const std::map<TableId, Wanted>& wanted) {
  std::vector<TableId> order;
  for (const auto& [id, what] : wanted) {
    if (replica_.tables().contains(id)) order.push_back(id);
  }
  // A row that hangs on another must be no older than it; see Cascades.
  std::ranges::stable_sort(
      order, {}, [&](TableId id) { return cascade_depth(*replica_.table(id), replica_); });
  for (const TableId id : order) {
    try {
      read(id, wanted.at(id));
    } catch (const Error& error) {
      if (error.reason() != Reason::kStaleSchema) throw;
      check_table_(id);
      read(id, wanted.at(id));
    }
  }
}

void Rereads::read(TableId id, const Wanted& wanted) {
  if (!replica_.tables().contains(id) || !takes_changes(replica_.table(id)->state)) return;
  FollowedTable table = *replica_.table(id);
  RowBatch rows(table.schema.columns.size());
  if (is_passed(table.reread_watermark)) ahead_.erase(id);
  const auto write = [&] {
    remember(table, rows);
    upsert_all(replica_.flush(table), table, rows);
    rows.clear();
  };
  for (const auto& [names, values] : wanted) {
    std::vector<std::size_t> columns =
        names.empty() ? table.schema.key : std::vector<std::size_t>();
    for (const std::string& name : names) columns.push_back(table.schema.find_column(name).value());
    const LogPosition watermark = source_.read_rows(table.schema, columns, values, rows, write);
    write();
    replica_.transaction().raise_watermark(watermark);
    raise_to(table.reread_watermark, watermark);
  }
  if (const auto ahead = ahead_.find(id);
      ahead != ahead_.end() && ahead->second.keys.size() == kKeysAheadMax) {
    ahead->second = {.any_until = table.reread_watermark};
  }
  replica_.put(std::move(table));
}

}  // namespace millrace
