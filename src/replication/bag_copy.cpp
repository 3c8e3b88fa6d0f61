#include "replication/bag_copy.h"

#include <algorithm>

#include "replication/audit.h"
#include "replication/chunk_copy.h"

namespace millrace {

bool read_bag(FollowedTable& table, const JobOptions& options, Source& source, Replica& replica,
              Clock& clock, const std::function<void()>& still_working) {
  constexpr Duration kPauseMax = std::chrono::milliseconds(100);
  const FollowedTable written = table.audit ? audit_twin(table) : table;
  DestinationTransaction& transaction = replica.flush(table);
  transaction.truncate(written);
  const Instant began = clock.now();
  std::int64_t count = 0;
  RowBatch rows(table.schema.columns.size());
  const auto write = [&] {
    upsert_all(transaction, written, rows);
    count += std::ssize(rows);
    rows.clear();
    const auto rate = static_cast<double>(options.rows_per_second.value_or(INT64_MAX));
    const Instant allowed = began + from_seconds(static_cast<double>(count) / rate);
    for (still_working(); clock.now() < allowed; still_working()) {
      clock.sleep(std::min(allowed - clock.now(), kPauseMax));
    }
  };
  try {
    const WholeRead read = source.read_whole(table.schema, rows, write);
    write();
    transaction.raise_watermark(read.watermark);
    table.watermark = read.watermark;
    table.snapshot = read.snapshot;
  } catch (const Error& error) {
    if (error.reason() != Reason::kTableBusy && error.reason() != Reason::kStaleSchema) throw;
    transaction.truncate(written);
    return false;
  }
  table.copies.clear();
  if (table.audit) return true;
  table.rows_read_at_once = count;
  table.state = TableState::kCatchingUp;
  return true;
}

}  // namespace millrace
