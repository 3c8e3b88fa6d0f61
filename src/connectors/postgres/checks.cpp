#include "connectors/postgres/checks.h"

#include "connectors/postgres/slot.h"
#include "core/text.h"

namespace millrace::postgres {
namespace {

void check_settings(Link& link, Findings& findings) {
  const TextRow row = link.query(R"(
      SELECT current_setting('wal_level'),
             current_setting('max_replication_slots')::int > (SELECT count(*) FROM pg_replication_slots),
             has_database_privilege(current_database(), 'CREATE'))")
                          .at(0);
  const Endpoint& endpoint = link.server.endpoint();
  if (row.text(0) != "logical") {
    findings.problem(
        "the source's wal_level is {}. Run ALTER SYSTEM SET wal_level = logical, and "
        "restart it.",
        row.text(0));
  }
  if (link.log.owns_slot && !row.flag(1)) {
    findings.problem(
        "the source has no free replication slot. Drop one that is not used, or raise "
        "max_replication_slots.");
  }
  if (link.log.owns_publication && !row.flag(2)) {
    findings.problem(
        "{} may not create a publication. Run GRANT CREATE ON DATABASE {} TO {}, or set "
        "publication_name.",
        endpoint.user, quote(endpoint.database), quote(endpoint.user));
  }
}

// Hosted services grant replication in their own ways, so the only sure test is to try.
void check_replication_login(Link& link, Findings& findings) {
  try {
    link.replicating.take_for_good();
  } catch (const Error& error) {
    const std::string& user = link.server.endpoint().user;
    if (link.query("SELECT rolreplication OR rolsuper FROM pg_roles WHERE rolname = current_user")
            .at(0)
            .flag(0)) {
      findings.problem("{}", error.what());
    } else {
      findings.problem("{} may not replicate. Run ALTER ROLE {} REPLICATION.", user, quote(user));
    }
  }
}

void check_given_slot(Link& link, Findings& findings) {
  const LogSettings& log = link.log;
  const std::optional<SlotState> slot = read_slot(link);
  if (!slot) {
    findings.problem(
        "slot_name names {}, which does not exist. Run SELECT "
        "pg_create_logical_replication_slot({}, 'pgoutput'), or leave the property out.",
        log.slot, literal(log.slot));
  } else if (!slot->decodes_for_us || slot->lost) {
    findings.problem("the slot {} is {}. Make it anew, with the pgoutput plug-in.", log.slot,
                     slot->lost ? "invalidated" : "of another plug-in or database");
  } else if (slot->two_phase) {
    findings.problem("the slot {} decodes in two phases. Make it anew without two_phase.",
                     log.slot);
  } else if (slot->active_pid != 0) {
    findings.problem("the slot {} is in use by the source's process {}. Stop that reader first.",
                     log.slot, slot->active_pid);
  } else if (log.start == StartMode::kPosition) {
    const Lsn end = lsn_at(link.query("SELECT pg_current_wal_insert_lsn()").at(0), 0);
    if (log.start_lsn < slot->confirmed || log.start_lsn > end) {
      findings.problem("offset is {}, but the slot {} has the log only from {} to {}.",
                       format_lsn(log.start_lsn), log.slot, format_lsn(slot->confirmed),
                       format_lsn(end));
    }
  }
}

void check_given_publication(Link& link, Findings& findings) {
  const std::string& name = link.log.publication;
  const TextRows rows = link.query(
      "SELECT pubinsert AND pubupdate AND pubdelete AND pubtruncate "
      "FROM pg_publication WHERE pubname = " +
      literal(name));
  if (rows.empty()) {
    findings.problem(
        "publication_name names {}, which does not exist. Create it, or leave the "
        "property out.",
        name);
  } else if (!rows.front().flag(0)) {
    findings.problem(
        "the publication {} leaves out some kinds of change. Run ALTER PUBLICATION {} "
        "SET (publish = 'insert, update, delete, truncate').",
        name, quote(name));
  }
}

}  // namespace

void check_server(Link& link, Findings& findings) {
  link.replicating.make_ahead();
  check_settings(link, findings);
  check_replication_login(link, findings);
  if (!link.log.owns_slot) check_given_slot(link, findings);
  if (!link.log.owns_publication) check_given_publication(link, findings);
}

void check_log_retention(Link& link, Findings& findings) {
  constexpr std::int64_t kAmpleMegabytes = 1024;
  const TextRow row = link.query(R"(
      SELECT setting, current_setting(name),
             coalesce(current_setting('idle_replication_slot_timeout', true), '0')
      FROM pg_settings WHERE name = 'max_slot_wal_keep_size')")
                          .at(0);
  if (row.integer(0) < 0) {
    findings.warning(
        "max_slot_wal_keep_size is -1, so while the job is paused or Millrace is down, the log "
        "can fill the source's disk. Run ALTER SYSTEM SET max_slot_wal_keep_size to a size that "
        "the disk can spare.");
  } else if (row.integer(0) < kAmpleMegabytes) {
    findings.warning(
        "max_slot_wal_keep_size is only {}. A job that falls further behind loses its slot and "
        "must copy again. Raise it above the log of your longest outage.",
        row.text(1));
  }
  if (row.text(2) == "0") return;
  findings.warning(
      "idle_replication_slot_timeout is {}. A job that is paused for longer loses its slot and "
      "must copy again.",
      row.text(2));
}

}  // namespace millrace::postgres
