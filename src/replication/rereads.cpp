#include "replication/rereads.h"

#include <algorithm>
#include <utility>

#include "replication/cascades.h"
#include "replication/chunk_copy.h"

namespace millrace {
namespace {

constexpr std::size_t kRereadKeysMax = 500;

}  // namespace

void Rereads::by_key(TableId id, RowView row) {
  const TablePtr table = replica_.table(id);
  replica_.changes(*table).remove(row);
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
  if (std::exchange(count_, 0) == 0) return;
  const std::map<TableId, Wanted> wanted = std::exchange(wanted_, {});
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
  const auto write = [&] {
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
  replica_.put(std::move(table));
}

}  // namespace millrace
