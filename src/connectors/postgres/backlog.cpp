#include "connectors/postgres/backlog.h"

#include <algorithm>
#include <array>
#include <utility>

#include "connectors/postgres/binary_rows.h"
#include "connectors/postgres/slot.h"
#include "core/byte_reader.h"
#include "platform/clock.h"
#include "platform/log.h"

namespace millrace::postgres {
namespace {

// In bytes of log.
constexpr Lsn kBacklogMin = Lsn{8} << 20U;
constexpr Lsn kDecodedMax = Lsn{512} << 20U;
// Compressed values can fill far more of the server's temporary file than of its log. Only this
// bounds it.
constexpr Duration kGatheringMax = std::chrono::seconds(5);
// Without the first, the server would go on decoding for a client that has left.
constexpr const char* kSettingsSql =
    "SET client_connection_check_interval = 100; SET client_min_messages = warning";

// The query decodes from the slot's position, so also transactions that a stream would skip. Before
// these releases, one that was open while its table was published hid that table's later changes.
bool replays_safely(int version) {
  constexpr auto kMendedFrom = std::to_array<int>({140018, 150013, 160009, 170005});
  return std::ranges::none_of(kMendedFrom, [&](int mended) {
    return version / 10000 == mended / 10000 && version < mended;
  });
}

// Whether the rest of the log is worth a query, and not too much for one.
bool suits_a_query(Link& link, Lsn start) {
  const Lsn end = link.flushed();
  if (end < start + kBacklogMin) return false;
  const std::optional<SlotState> slot = read_slot(link);
  return slot && end <= slot->restart + kDecodedMax;
}

}  // namespace

std::unique_ptr<Backlog> Backlog::fetch(Link& link, Lsn start) {
  if (!replays_safely(link.server.facts().version) || !suits_a_query(link, start)) return nullptr;
  std::unique_ptr<Backlog> backlog;
  try {
    backlog = std::make_unique<Backlog>(link, std::max(start, link.watermark().offset));
    backlog->gather(link);
    return backlog;
  } catch (const Error& error) {
    link.server.interrupter().check();
    // If the fault is in the log, the stream will deliver all that precedes it, and then meet it.
    log::info("the backlog of the slot {} is streamed, not fetched: {}", link.log.slot,
              error.what());
  }
  if (backlog) evict_from_slot(link, backlog->connection_.backend_pid());
  return nullptr;
}

Backlog::Backlog(Link& link, Lsn end)
    : end_(end), connection_(link.server, /*replication=*/false) {}

// The first row comes only when all are gathered and the slot has been let go.
void Backlog::gather(Link& link) {
  const Instant deadline = system_clock().now() + kGatheringMax;
  connection_.query(
      fmt::format("{}; {}", kSettingsSql, widen_search_path_sql(/*for_transaction=*/false)));
  connection_.start_copy(
      fmt::format("COPY (SELECT data FROM pg_logical_slot_peek_binary_changes({}, {}, NULL, "
                  "'proto_version', '1', 'publication_names', {})) TO STDOUT (FORMAT binary)",
                  literal(link.log.slot), literal(format_lsn(end_)),
                  literal(quote(link.log.publication))),
      deadline);
  while (!(first_ = poll()) && !is_exhausted_) connection_.await_input(deadline);
}

std::optional<std::string_view> Backlog::poll() {
  if (first_ || is_exhausted_) return std::exchange(first_, std::nullopt);
  const std::optional<std::string_view> message = connection_.poll_message();
  if (!message) return std::nullopt;
  ByteReader row(BinaryRows::row_in(*message));
  is_exhausted_ = row.empty();
  if (is_exhausted_) return std::nullopt;
  row.take(2);  // the number of columns
  return row.take(row.big_endian(4));
}

}  // namespace millrace::postgres
