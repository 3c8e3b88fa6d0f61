#include "connectors/postgres/slot.h"

#include <set>
#include <sstream>

#include "core/text.h"
#include "platform/clock.h"
#include "platform/failpoint.h"
#include "platform/log.h"

namespace millrace::postgres {
namespace {

using namespace std::chrono_literals;

constexpr Duration kFreeSlotPatience = 5s;
constexpr std::size_t kTablesPerPublish = 500;  // each takes a lock until the statement ends
constexpr int kFailoverSlotsFrom = 170000;
constexpr int kPublishesGeneratedColumnsFrom = 180000;

bool has_publication(Link& link) {
  return !link.query("SELECT FROM pg_publication WHERE pubname = " + literal(link.log.publication))
              .empty();
}

// Not through the partitions' root: the log would then not say that one of them was emptied.
void create_publication(Link& link) {
  const bool generated = link.server.facts().version >= kPublishesGeneratedColumnsFrom;
  link.query(fmt::format("CREATE PUBLICATION {}{}", quote(link.log.publication),
                         generated ? " WITH (publish_generated_columns = stored)" : ""));
}

void restore_publication(Link& link) {
  const TextRows found = link.query(
      "SELECT pubinsert AND pubupdate AND pubdelete AND pubtruncate "
      "FROM pg_publication WHERE pubname = " +
      literal(link.log.publication));
  if (found.empty()) return create_publication(link);
  if (found.front().flag(0)) return;
  link.query(fmt::format("ALTER PUBLICATION {} SET (publish = 'insert, update, delete, truncate')",
                         quote(link.log.publication)));
}

// The server waits for every transaction that has written and is still open.
void create_slot(Link& link, TaskControl& control) {
  const auto connection = link.replicating.take();
  connection->query("SET lock_timeout = 0");
  const bool failover = link.server.facts().version >= kFailoverSlotsFrom;
  const std::string blockers =
      fmt::format("SELECT unnest(pg_blocking_pids({}))", connection->backend_pid());
  connection->query_slowly(
      fmt::format("CREATE_REPLICATION_SLOT {} LOGICAL pgoutput {}", quote(link.log.slot),
                  failover ? "(SNAPSHOT 'nothing', FAILOVER true)" : "NOEXPORT_SNAPSHOT"),
      [&] {
        control.set_waiting_for("transactions on the source to end, so that the slot can be made" +
                                describe_sessions(link, blockers));
      });
}

// Their changes from before the publication was made cannot be decoded with it.
void await_open_transactions(Link& link, TaskControl& control) {
  const std::string next = link.query("SELECT pg_current_xact_id()").at(0).text(0);
  const std::string older =
      fmt::format("SELECT pid FROM pg_stat_activity WHERE age(backend_xid) > age(xid({}::xid8))",
                  literal(next));
  while (
      link.query(fmt::format("SELECT pg_snapshot_xmin(pg_current_snapshot()) < {}", literal(next)))
          .at(0)
          .flag(0)) {
    control.set_waiting_for(
        "transactions on the source that are older than the publication to end" +
        describe_sessions(link, older));
    link.server.interrupter().sleep(100ms);
  }
}

// Where the server's history left that timeline; 0 if it never was on it.
Lsn end_of_timeline(Link& link, std::uint32_t timeline) {
  const std::uint32_t current = link.server.facts().timeline;
  if (timeline == current) return link.flushed();
  if (timeline > current) return 0;
  std::istringstream history(
      link.replicating.take()->query_row(fmt::format("TIMELINE_HISTORY {}", current)).text(1));
  for (std::string line; std::getline(history, line);) {
    const std::vector<std::string_view> fields = split_unquoted(line, '\t');
    if (fields.size() > 1 && parse_number<std::uint32_t>(fields[0]) == timeline) {
      return parse_lsn(fields[1]).value_or(0);
    }
  }
  return 0;
}

}  // namespace

std::string describe_sessions(Link& link, const std::string& pids_sql) {
  const TextRows sessions =
      link.query(fmt::format("SELECT pid, concat_ws(', ', 'user ' || usename, 'application ' || "
                             "nullif(application_name, ''),"
                             " 'since ' || date_trunc('second', xact_start)) "
                             "FROM pg_stat_activity WHERE pid IN ({}) ORDER BY xact_start LIMIT 5",
                             pids_sql));
  if (sessions.empty()) return "; see pg_stat_activity and pg_prepared_xacts";
  return ": " + join_each(sessions, ", ", [](const TextRow& row) {
           return fmt::format("pid {} ({})", row.text(0), row.text(1));
         });
}

std::optional<SlotState> read_slot(Link& link) {
  const TextRows rows = link.query(fmt::format(
      "SELECT plugin = 'pgoutput' AND database = current_database(), "
      "wal_status = 'lost' OR to_jsonb(s) ->> 'invalidation_reason' IS NOT NULL, active_pid, "
      "confirmed_flush_lsn, restart_lsn, two_phase "
      "FROM pg_replication_slots s WHERE slot_name = {}",
      literal(link.log.slot)));
  if (rows.empty()) return std::nullopt;
  const TextRow& row = rows.front();
  return SlotState{row.flag(0),    row.flag(1),    static_cast<int>(row.integer(2)),
                   lsn_at(row, 3), lsn_at(row, 4), row.flag(5)};
}

void check_slot(Link& link, const LogPosition& position) {
  // RESYNC makes anew only what is the job's own.
  const auto remedy = [](bool is_own) {
    return fmt::format("{}{}", is_own ? "" : "Make it anew first. ", kCopyAgainRemedy);
  };
  const std::optional<SlotState> slot = read_slot(link);
  if (!slot || slot->lost) {
    throw Error(Reason::kSlotLost, "the replication slot {} {}, so changes are missing. {}",
                link.log.slot,
                slot ? "was invalidated by the source (see max_slot_wal_keep_size)" : "is gone",
                remedy(link.log.owns_slot));
  }
  // We acknowledge only what is stored, so our own slot is never ahead of our position.
  if (!slot->decodes_for_us || slot->confirmed > position.offset || slot->confirmed == 0) {
    throw Error(Reason::kSlotReplaced,
                "the replication slot {} is at {}, past the job's {}. Someone made it anew or read "
                "from it, so changes are missing. {}",
                link.log.slot, format_lsn(slot->confirmed), format_lsn(position.offset),
                kCopyAgainRemedy);
  }
  if (!has_publication(link)) {
    throw Error(Reason::kPublicationChanged,
                "the publication {} is gone, so changes are missing. {}", link.log.publication,
                remedy(link.log.owns_publication));
  }
}

void await_free_slot(Link& link, bool evict) {
  const Instant deadline = system_clock().now() + kFreeSlotPatience;
  for (auto slot = read_slot(link); slot && slot->active_pid != 0; slot = read_slot(link)) {
    if (system_clock().now() > deadline) {
      throw Error(Reason::kSourceError,
                  "the replication slot {} is in use by the source's process {}.", link.log.slot,
                  slot->active_pid);
    }
    if (evict) {
      link.query(
          "SELECT pg_terminate_backend(active_pid) FROM pg_replication_slots WHERE slot_name = " +
          literal(link.log.slot));
    }
    link.server.interrupter().sleep(5ms);
  }
}

void evict_from_slot(Link& link, int pid) {
  link.query(fmt::format(
      "SELECT pg_terminate_backend(active_pid) FROM pg_replication_slots WHERE active_pid = {}",
      pid));
  await_free_slot(link, /*evict=*/false);
}

bool publish(Link& link, const std::vector<const TableSchema*>& tables) {
  if (!link.log.owns_publication) return false;
  restore_publication(link);
  std::set<std::string> published;
  for (const TextRow& row :
       link.query("SELECT prrelid FROM pg_publication_rel JOIN pg_publication p ON p.oid = prpubid "
                  "WHERE pubname = " +
                  literal(link.log.publication))) {
    published.insert(row.text(0));
  }
  std::vector<std::string> missing;
  for (const TableSchema* table : tables) {
    if (!published.contains(table->id)) missing.push_back("ONLY " + sql_name(table->name));
  }
  for (std::span<const std::string> rest = missing; !rest.empty();) {
    const auto batch = rest.first(std::min(rest.size(), kTablesPerPublish));
    // An autovacuum gives way only after deadlock_timeout. The lock that we want blocks no writer.
    link.query(
        fmt::format("SELECT set_config('lock_timeout', (setting::int + 500)::text, true) "
                    "FROM pg_settings WHERE name = 'deadlock_timeout'; "
                    "ALTER PUBLICATION {} ADD TABLE {}",
                    quote(link.log.publication), join_each(batch, ", ", std::identity())));
    failpoint("postgres-source.published");
    rest = rest.subspan(batch.size());
  }
  return !missing.empty();
}

void unpublish(Link& link, const TableSchema& table) {
  if (!link.log.owns_publication) return;
  for (const TextRow& row :
       link.query(fmt::format("SELECT prrelid::regclass FROM pg_publication_rel JOIN "
                              "pg_publication p ON p.oid = prpubid "
                              "WHERE pubname = {} AND prrelid = {}",
                              literal(link.log.publication), literal(table.id)))) {
    try {
      link.query(fmt::format("ALTER PUBLICATION {} DROP TABLE ONLY {}", quote(link.log.publication),
                             row.text(0)));
    } catch (const Error& error) {
      if (error.reason() == Reason::kSourceUnreachable || error.reason() == Reason::kCanceled)
        throw;
      log::warning("{} stays in the publication {}: {}", table.name.qualified(),
                   link.log.publication, error.what());
    }
  }
}

LogPosition start_log(Link& link, const std::vector<const TableSchema*>& tables,
                      TaskControl& control) {
  const LogSettings& log = link.log;
  // The publication comes first: the log is decoded with the catalog as it was at each change.
  try {
    publish(link, tables);
  } catch (const Error& error) {
    // A table that is to be copied can as well be published when it is admitted.
    const bool copies = log.start == StartMode::kInitial || log.start == StartMode::kSnapshot;
    if (error.reason() != Reason::kTableBusy || !copies) throw;
  }
  if (log.owns_slot) {
    // A process left from an earlier try may still be making it.
    await_free_slot(link, /*evict=*/true);
    if (!read_slot(link)) create_slot(link, control);
  } else if (log.owns_publication) {
    await_open_transactions(link, control);
  }
  control.set_waiting_for("");
  if (log.start == StartMode::kPosition) return link.server.position(log.start_lsn);
  const Lsn confirmed = read_slot(link).value_or(SlotState()).confirmed;
  if (log.owns_slot) return link.server.position(confirmed);
  return link.server.position(std::max(confirmed, link.watermark().offset));
}

void check_start(Link& link) {
  const Lsn start = link.log.start_lsn;
  const std::optional<SlotState> slot = read_slot(link);
  if (slot && slot->confirmed > start) {
    throw Error(Reason::kInvalid, "the replication slot {} has nothing before {}.", link.log.slot,
                format_lsn(slot->confirmed));
  }
  if (const Lsn end = end_of_timeline(link, link.server.facts().timeline); end < start)
    throw Error(Reason::kInvalid, "the log ends at {}.", format_lsn(end));
  check_slot(link, link.server.position(start));
}

std::vector<std::string> drop_log_sql(const LogSettings& log) {
  std::vector<std::string> statements;
  if (log.owns_slot) {
    statements.push_back(
        fmt::format("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE "
                    "slot_name = {};",
                    literal(log.slot)));
  }
  if (log.owns_publication) {
    statements.push_back(fmt::format("DROP PUBLICATION IF EXISTS {};", quote(log.publication)));
  }
  return statements;
}

void drop_log(Link& link) {
  if (link.log.owns_slot) await_free_slot(link, /*evict=*/true);
  for (const std::string& statement : drop_log_sql(link.log)) {
    link.query(statement);
    failpoint("postgres-source.partly-dropped");
  }
}

void check_history(Link& link, const LogPosition& position) {
  link.catalog.take();
  const ServerFacts facts = link.server.facts();
  if (position.server != facts.system_id) {
    throw Error(Reason::kHistoryDiverged,
                "the address now leads to another PostgreSQL system: {}, not {}. Point it back and "
                "resume the job. If the new one is meant: {}",
                facts.system_id, position.server, kCopyAgainRemedy);
  }
  if (const Lsn end = end_of_timeline(link, position.timeline); end < position.offset) {
    throw Error(
        Reason::kHistoryDiverged,
        "the job has read timeline {} up to {}, but the server has it only up to {}. After a "
        "failover or a restore, the copy may hold changes that the source has lost. {}",
        position.timeline, format_lsn(position.offset), format_lsn(end), kCopyAgainRemedy);
  }
}

}  // namespace millrace::postgres
