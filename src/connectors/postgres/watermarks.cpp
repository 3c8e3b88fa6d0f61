#include "connectors/postgres/watermarks.h"

#include <algorithm>

#include "platform/clock.h"

namespace millrace::postgres {

LogPosition Watermarks::take(Connection& connection) {
  using namespace std::chrono_literals;
  constexpr int kDelaysUntilFlushed = 3;
  Instant asked = system_clock().now();
  const TextRow first = connection.query_row(
      "SELECT pg_current_snapshot(), pg_current_wal_insert_lsn(), pg_current_wal_flush_lsn()");
  Sighting sighting;
  {
    const std::lock_guard lock(mutex_);
    if (latest_.snapshot != first.text(0)) {
      latest_ = {first.text(0), lsn_at(first, 1),
                 system_clock().now() + kDelaysUntilFlushed * server_.facts().wal_writer_delay};
    }
    sighting = latest_;
  }
  Lsn flushed = lsn_at(first, 2);
  for (Duration pause = 1ms; flushed < sighting.inserted && asked < sighting.flushed_by;) {
    server_.interrupter().sleep(pause);
    pause = std::min<Duration>(pause * 2, 20ms);
    asked = system_clock().now();
    flushed = flushed_lsn(connection);
  }
  if (flushed < sighting.inserted && may_cut_a_record(flushed)) {
    // The log cannot be decoded up to there until the rest is flushed, which on a quiet server can
    // take 15 s. An empty transaction's commit makes it do so now.
    connection.query("SELECT pg_current_xact_id()");
  }
  const Lsn watermark = std::min(flushed, sighting.inserted);
  const std::lock_guard lock(mutex_);
  if (latest_.snapshot == sighting.snapshot) latest_.inserted = watermark;
  return server_.position(watermark);
}

}  // namespace millrace::postgres
