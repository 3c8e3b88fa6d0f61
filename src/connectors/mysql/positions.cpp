#include "connectors/mysql/positions.h"

#include <algorithm>

#include "connectors/mysql/binlog/event.h"

namespace millrace::mysql_source {
namespace {

GtidSet gtids_in(const std::string& text) {
  if (std::optional<GtidSet> gtids = GtidSet::parse(text)) return std::move(*gtids);
  throw Error(Reason::kSourceError, "the source gave a GTID set that cannot be read: {}", text);
}

GtidSet gtids_variable(QueryConnection& connection, std::string_view name) {
  return gtids_in(connection.query_row(fmt::format("SELECT @@global.{}", name)).text(0));
}

LogPosition given_position(Link& link, const ServerFacts& facts) {
  LogPosition position = link.log.position;
  if (position.gtids) {
    const bool foreign =
        facts.mariadb ? !position.gtids->origins().empty() : !position.gtids->domains().empty();
    if (facts.has_gtids && !foreign) return position;
    throw Error(Reason::kInvalid, "offset gives GTIDs, but {}. Give a file and a position.",
                foreign ? "of another kind of server" : "the source's gtid_mode is not ON");
  }
  position.server = facts.identity;
  if (const LogPosition end = log_end(*link.catalog.take(), facts); !end.covers(position)) {
    throw Error(Reason::kInvalid, "the binlog ends at offset {} of {}, before the one given.",
                end.offset, end.file);
  }
  check_retention(link, position);
  if (!facts.mariadb) return position;
  return with_mariadb_gtids(*link.catalog.take(), facts, position, Reason::kInvalid);
}

[[noreturn]] void throw_diverged(std::string_view what) {
  throw Error(
      Reason::kHistoryDiverged,
      "{}. After a failover or a restore, the copy may hold changes that the source has lost. {}",
      what, kCopyAgainRemedy);
}

// For the server that `position` is of. One that loses the end of a file in a crash goes on in the
// next, and gives out the same GTIDs again.
void require_offset(Link& link, const ServerFacts& facts, const LogPosition& position) {
  const std::vector<BinlogFile> files = binlog_files(link);
  const auto file = std::ranges::find(files, position.file, &BinlogFile::name);
  if ((file != files.end() && file->size < position.offset) ||
      !log_end(*link.catalog.take(), facts).covers(position)) {
    throw_diverged(fmt::format("the job has read {} up to {}, which the server lacks",
                               position.file, position.offset));
  }
}

}  // namespace

void throw_binlog_lost(std::string_view needed, std::string_view detail) {
  if (detail.ends_with('.')) detail.remove_suffix(1);
  throw Error(Reason::kBinlogLost,
              "the job needs {}, but the source has purged that binlog: {}. {} Raise "
              "binlog_expire_logs_seconds above your longest outage.",
              needed, detail, kCopyAgainRemedy);
}

std::vector<BinlogFile> binlog_files(Link& link) {
  std::vector<BinlogFile> files;
  for (const TextRow& row : link.query("SHOW BINARY LOGS")) {
    files.push_back({row.text(0), static_cast<std::uint64_t>(row.integer(1))});
  }
  return files;
}

TextRow binlog_status(QueryConnection& connection, const ServerFacts& facts) {
  const bool renamed = !facts.mariadb && facts.version >= 80200;
  const TextRows rows = connection.query(renamed ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS");
  if (rows.empty())
    throw Error(Reason::kSourceError, "the source's binlog is off. Set log_bin, and restart it.");
  return rows.front();
}

LogPosition log_end(QueryConnection& connection, const ServerFacts& facts) {
  const TextRow status = binlog_status(connection, facts);
  LogPosition end{.server = facts.identity,
                  .offset = static_cast<std::uint64_t>(status.integer(1)),
                  .file = status.text(0)};
  if (facts.has_gtids) {
    end.gtids =
        facts.mariadb ? gtids_variable(connection, "gtid_binlog_pos") : gtids_in(status.text(4));
  }
  return end;
}

LogPosition visible_position(QueryConnection& connection, const ServerFacts& facts) {
  if (!facts.mariadb) return {.gtids = gtids_variable(connection, "gtid_executed")};
  LogPosition position{.server = facts.identity};
  for (const TextRow& row : connection.query("SHOW SESSION STATUS LIKE 'binlog_snapshot_%'")) {
    if (to_lower(row.text(0)).ends_with("file")) {
      position.file = row.text(1);
    } else {
      position.offset = row.integer(1);
    }
  }
  return position;
}

LogPosition with_mariadb_gtids(QueryConnection& connection, const ServerFacts& facts,
                               LogPosition position, Reason if_unknown) {
  // If the binlog still ends there after this, the server need not search it.
  position.gtids = gtids_variable(connection, "gtid_binlog_pos");
  const LogPosition end = log_end(connection, facts);
  if (end.file == position.file && end.offset == position.offset) return position;
  const TextRow row = connection.query_row(
      fmt::format("SELECT BINLOG_GTID_POS({}, {})", literal(position.file), position.offset));
  if (row.is_null(0)) {
    throw Error(if_unknown, "no event of the binlog starts at offset {} of {}.", position.offset,
                position.file);
  }
  position.gtids = gtids_in(row.text(0));
  return position;
}

LogPosition start_position(Link& link) {
  const ServerFacts facts = link.facts();
  LogPosition position;
  if (link.log.start == StartMode::kPosition) return given_position(link, facts);
  if (link.log.start == StartMode::kEarliest) {
    position = {.server = facts.identity,
                .offset = kFirstEventOffset,
                .file = binlog_files(link).at(0).name};
  } else if (facts.has_gtids && !facts.mariadb) {
    // The server cannot tell at which offset the visible GTIDs end, only that it is no earlier
    // than the file that it was writing before.
    const auto connection = link.catalog.take();
    position = {.server = facts.identity,
                .offset = kFirstEventOffset,
                .file = log_end(*connection, facts).file};
    position.gtids = visible_position(*connection, facts).gtids;
  } else {
    position = (facts.has_gtids ? visible_position : log_end)(*link.catalog.take(), facts);
  }
  return facts.mariadb ? with_mariadb_gtids(*link.catalog.take(), facts, position) : position;
}

void check_history(Link& link, const LogPosition& position) {
  const ServerFacts facts = link.facts();
  if (position.server == facts.identity) require_offset(link, facts, position);
  if (position.gtids && facts.has_gtids) {
    // A promoted MariaDB replica has also what it applied without logging it.
    const auto connection = link.catalog.take();
    const auto has = [&](std::string_view name) {
      return gtids_variable(*connection, name).contains(*position.gtids);
    };
    if (facts.mariadb ? has("gtid_binlog_pos") || has("gtid_current_pos") : has("gtid_executed"))
      return;
    // We may have read a transaction that the server has logged and not yet committed.
    if (position.server != facts.identity) {
      throw_diverged(fmt::format("the job has read {}, not all of which the server has",
                                 position.gtids->to_string()));
    }
    throw Error(Reason::kSourceError,
                "the source does not show all of {} as executed. If that lasts, it "
                "was restored or reset. {}",
                position.gtids->to_string(), kCopyAgainRemedy);
  }
  if (position.server != facts.identity) {
    throw_diverged(
        "the address now leads to another server, and without GTIDs on both, positions do not "
        "carry over");
  }
}

void check_retention(Link& link, const LogPosition& position) {
  // By GTID, the server finds out for itself.
  if (position.gtids && link.facts().has_gtids) return;
  const std::vector<BinlogFile> files = binlog_files(link);
  if (std::ranges::find(files, position.file, &BinlogFile::name) == files.end()) {
    throw_binlog_lost(position.file, "its oldest is " + files.at(0).name);
  }
}

LogStatus log_status(Link& link, const LogPosition& applied) {
  const ServerFacts facts = link.facts();
  LogStatus status{log_end(*link.catalog.take(), facts)};
  if (applied.server != facts.identity) return status;
  for (const BinlogFile& file : binlog_files(link)) {
    const auto size = static_cast<std::int64_t>(file.size);
    if (status.bytes_behind) *status.bytes_behind += size;
    if (file.name == applied.file) {
      status.bytes_behind =
          std::max<std::int64_t>(size - static_cast<std::int64_t>(applied.offset), 0);
    }
  }
  return status;
}

}  // namespace millrace::mysql_source
