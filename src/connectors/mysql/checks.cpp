#include "connectors/mysql/checks.h"

#include <mysqld_error.h>

#include <algorithm>

#include "connectors/mysql/binlog_stream.h"
#include "connectors/mysql/catalog.h"
#include "connectors/mysql/positions.h"
#include "connectors/mysql/server_id.h"

namespace millrace::mysql_source {
namespace {

void report_missing_right(Link& link, std::string_view right, std::string_view on,
                          Findings& findings) {
  const std::string account = link.query("SELECT CURRENT_USER()").at(0).text(0);
  const std::size_t at = account.rfind('@');
  findings.problem("the account lacks {0}. Run GRANT {0} ON {1} TO {2}@{3}.", right, on,
                   literal(account.substr(0, at)), literal(account.substr(at + 1)));
}

// The server checks rights before it looks for the table, so nothing is locked or read.
void check_database_rights(Link& link, Findings& findings) {
  const std::string database = sql_name(link.server.endpoint().database);
  const auto is_denied = [&](const std::string& sql) {
    try {
      link.query(sql);
    } catch (const ServerError& error) {
      if (error.reason() == Reason::kSourceUnreachable) throw;
      return error.number();
    }
    return 0U;
  };
  const unsigned locking =
      is_denied(fmt::format("LOCK TABLES {}.`_millrace no such table` READ", database));
  const bool sees_tables = is_denied("SHOW TABLES FROM " + database) != ER_DBACCESS_DENIED_ERROR &&
                           (locking != ER_TABLEACCESS_DENIED_ERROR ||
                            !link.query("SHOW TABLES FROM " + database).empty());
  if (!sees_tables) report_missing_right(link, "SELECT", database + ".*", findings);
  if (locking == ER_DBACCESS_DENIED_ERROR)
    report_missing_right(link, "LOCK TABLES", database + ".*", findings);
}

// The server checks the right before it looks at the position, or at whether it has a binlog.
void check_right_to_dump(Link& link, Findings& findings) {
  try {
    probe_binlog(link, {.offset = kFirstEventOffset});
  } catch (const Error& error) {
    if (error.reason() == Reason::kSourceUnreachable || error.reason() == Reason::kCanceled) throw;
    if (error.reason() == Reason::kSourceDenied)
      report_missing_right(link, "REPLICATION SLAVE", "*.*", findings);
  }
}

void check_start(Link& link, Findings& findings) {
  try {
    LogPosition position = start_position(link);
    if (link.log.start == StartMode::kPosition) {
      check_history(link, position);
    } else if (link.facts().mariadb) {
      position.gtids.reset();  // or the server would read a whole file to find the offset again
    }
    probe_binlog(link, position);
  } catch (const Error& error) {
    if (error.reason() == Reason::kSourceUnreachable || error.reason() == Reason::kCanceled) throw;
    const std::string_view message = error.what();
    findings.problem("the job cannot start at its offset: {}",
                     trim(message.substr(0, message.find(kCopyAgainRemedy))));
  }
}

void check_filters(Link& link, const ServerFacts& facts, Findings& findings) {
  const TextRow status = binlog_status(*link.catalog.take(), facts);
  const std::string logged = status.text(2);
  const std::string ignored = status.text(3);
  if (logged.empty() && ignored.empty()) return;
  findings.warning(
      "the source has binlog_do_db or binlog_ignore_db, which go by a session's default database. "
      "A TRUNCATE or RENAME that is run from a database they keep out never reaches the job.");
  for (const std::string& database : selected_databases(*link.catalog.take(), link.selection)) {
    const auto is_in = [&](const std::string& list) {
      return std::ranges::count(split_unquoted(list, ','), database) != 0;
    };
    if ((logged.empty() || is_in(logged)) && !is_in(ignored)) continue;
    const auto is_included = [&](const TextRow& row) {
      return link.selection.includes({database, row.text(0)});
    };
    if (database != link.server.endpoint().database &&
        std::ranges::none_of(link.query("SHOW TABLES FROM " + sql_name(database)), is_included))
      continue;
    findings.problem(
        "binlog_do_db or binlog_ignore_db keeps {} out of the source's binlog. Change that, and "
        "restart it.",
        database);
  }
}

bool is_replicating(Link& link, const ServerFacts& facts, bool renamed) {
  // Its SHOW SLAVE STATUS needs a right that a job lacks.
  if (facts.mariadb)
    return link.query("SHOW GLOBAL STATUS LIKE 'Slaves_running'").at(0).integer(1) > 0;
  constexpr std::size_t kApplierRunning = 11;
  return std::ranges::any_of(
      link.query_if_allowed(renamed ? "SHOW REPLICA STATUS" : "SHOW SLAVE STATUS"),
      [](const TextRow& channel) { return channel.text(kApplierRunning) == "Yes"; });
}

}  // namespace

void check_binlog_settings(Link& link, Findings& findings) {
  const ServerFacts facts = link.facts();
  const TextRow row = link.query("SELECT @@global.log_bin, @@global.binlog_format").at(0);
  if (!row.flag(0))
    return findings.problem("the source's binlog is off. Set log_bin, and restart it.");
  if (row.text(1) != "ROW") {
    findings.problem(
        "the source's binlog_format is {}. Run SET GLOBAL binlog_format = 'ROW', put the same "
        "in its configuration, and let its clients reconnect.",
        row.text(1));
  }
  check_filters(link, facts, findings);
  const bool renamed = !facts.mariadb && facts.version >= 80026;
  const std::string setting = renamed ? "log_replica_updates" : "log_slave_updates";
  if (link.query("SELECT @@global." + setting).at(0).flag(0)) return;
  if (is_replicating(link, facts, renamed)) {
    findings.problem(
        "the source is a replica that does not log what it applies. Set {}, and restart it.",
        setting);
  }
}

void check_server(Link& link, Findings& findings) {
  // A refused login must not be taken for a missing right below.
  link.facts();
  const std::size_t earlier_problems = findings.problems().size();
  try {
    check_binlog_settings(link, findings);
  } catch (const ServerError& error) {
    if (error.reason() != Reason::kSourceDenied) throw;
    report_missing_right(link, "REPLICATION CLIENT", "*.*", findings);
  }
  check_right_to_dump(link, findings);
  if (findings.problems().size() == earlier_problems) check_start(link, findings);
  check_database_rights(link, findings);
  check_server_ids(link, findings);
}

void check_log_retention(Link& link, Findings& findings) {
  constexpr double kSecondsPerDay = 86'400;
  constexpr double kAmpleSeconds = 3 * kSecondsPerDay;  // a weekend
  double seconds = 0;
  // MySQL 8.0 goes by the older setting when the newer is 0.
  for (const TextRow& row : link.query("SHOW GLOBAL VARIABLES WHERE Variable_name IN "
                                       "('binlog_expire_logs_seconds', 'expire_logs_days')")) {
    const double unit = row.text(0) == "expire_logs_days" ? kSecondsPerDay : 1;
    seconds = std::max(seconds, unit * parse_number<double>(row.text(1)).value_or(0));
  }
  if (seconds == 0 || seconds >= kAmpleSeconds) return;
  findings.warning(
      "the source keeps its binlog for only {:.0f} s. A job that falls further behind must copy "
      "again. Raise binlog_expire_logs_seconds above your longest outage.",
      seconds);
}

}  // namespace millrace::mysql_source
