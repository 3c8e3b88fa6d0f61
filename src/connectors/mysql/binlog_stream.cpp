#include "connectors/mysql/binlog_stream.h"

#include <mysqld_error.h>

#include <utility>

#include "connectors/mysql/positions.h"
#include "connectors/mysql/server_id.h"
#include "core/byte_writer.h"

namespace millrace::mysql_source {
namespace {

constexpr std::uint8_t kDumpCommand = 0x12;
constexpr std::uint8_t kDumpByGtidCommand = 0x1e;
constexpr unsigned kStopAtEndFlag = 1;

// The second of each pair is what MySQL 8.4 and later read. The capability says that we know
// MariaDB's GTID events.
constexpr const char* kReplicaSettings =
    "SET @master_binlog_checksum = @@global.binlog_checksum, @source_binlog_checksum = "
    "@@global.binlog_checksum, "
    "@master_heartbeat_period = 2000000000, @source_heartbeat_period = 2000000000, "
    "@mariadb_slave_capability = 4";

// A `server_id` of 0 displaces no replica, and makes the server stop at the end of its log.
Assembler::Start request_dump(WireConnection& connection, const ServerFacts& facts,
                              LogPosition from, std::uint32_t server_id) {
  if (!facts.has_gtids) from.gtids.reset();
  const bool by_gtid = from.gtids.has_value();
  connection.query(kReplicaSettings);
  const bool has_checksums =
      connection.query_row("SELECT @master_binlog_checksum").text(0) != "NONE";
  const unsigned flags = server_id == 0 ? kStopAtEndFlag : 0;
  const bool learns_gtids = facts.has_gtids && !facts.mariadb;
  std::string request;
  if (by_gtid && !facts.mariadb) {
    const std::string gtids = encode_gtids(*from.gtids);
    append_little_endian(request, flags, 2);
    append_little_endian(request, server_id, 4);
    append_little_endian(request, 0, 4);  // the length of a file's name
    append_little_endian(request, kFirstEventOffset, 8);
    append_little_endian(request, gtids.size(), 4);
    connection.send_command(kDumpByGtidCommand, request + gtids);
  } else {
    if (by_gtid) {
      connection.query(
          fmt::format("SET @slave_connect_state = {}, @slave_gtid_strict_mode = 0, "
                      "@slave_gtid_ignore_duplicates = 0",
                      literal(from.gtids->to_string())));
    }
    // The GTIDs are in the file's heading, and the request has only 32 bits for the offset.
    const bool from_heading = by_gtid || learns_gtids || from.offset > UINT32_MAX;
    append_little_endian(request, from_heading ? kFirstEventOffset : from.offset, 4);
    append_little_endian(request, flags, 2);
    append_little_endian(request, server_id, 4);
    connection.send_command(kDumpCommand, request + (by_gtid ? "" : from.file));
  }
  return {std::move(from), facts.identity, has_checksums, by_gtid, learns_gtids};
}

// Call from a catch block. The server gives one number to all that can go wrong with a dump.
[[noreturn]] void rethrow_explained(const ServerError& error, const LogPosition& from,
                                    std::uint32_t server_id) {
  constexpr unsigned kMariaDbSameId = 4052;
  const std::string text = to_lower(error.what());
  const auto has = [&](std::string_view words) { return text.find(words) != std::string::npos; };
  if (error.number() == kMariaDbSameId || has("same server_")) {
    throw Error(
        Reason::kServerIdClash,
        "another reader of the binlog uses server_id {} too, and each displaces the other. Give "
        "one of them another.",
        server_id);
  }
  if (error.number() != ER_MASTER_FATAL_ERROR_READING_BINLOG) throw;
  if (has("purged") || has("could not find first log") || has("could not open log") ||
      has("could not find next log")) {
    throw_binlog_lost(from.gtids ? "what follows " + from.gtids->to_string() : from.file,
                      error.what());
  }
  if (has("not in the master's binlog") || has("more gtids") || has("position > file size") ||
      has("impossible position")) {
    throw Error(Reason::kHistoryDiverged, "the source's history lacks the job's position: {} {}",
                error.what(), kCopyAgainRemedy);
  }
  if (has("cannot replicate anonymous") || has("cannot replicate gtid")) {
    throw Error(Reason::kBadLog,
                "the source's gtid_mode has changed: {} Set it to ON_PERMISSIVE and resume the "
                "job until it has caught up. Or: {}",
                error.what(), kCopyAgainRemedy);
  }
  if (has("checksum") || has("crc") || has("bogus") || has("truncated") || has("corrupt") ||
      has("max_allowed_packet") || has("magic")) {
    throw Error(Reason::kBadLog, "the source cannot read its own binlog: {} {}", error.what(),
                kCopyAgainRemedy);
  }
  throw;
}

// Nothing at the end of the stream.
std::optional<std::string_view> read_event(WireConnection& connection, const LogPosition& from,
                                           std::uint32_t server_id) {
  try {
    const std::string_view packet = connection.read_packet();
    if (!packet.starts_with('\0')) return std::nullopt;
    return packet.substr(1);
  } catch (const ServerError& error) {
    rethrow_explained(error, from, server_id);
  }
}

}  // namespace

void probe_binlog(Link& link, const LogPosition& from) {
  WireConnection connection(link.server);
  request_dump(connection, link.server.facts(), from, /*server_id=*/0);
  // A rotation, the format description, and the event at the position.
  for (int i = 0; i < 3 && read_event(connection, from, 0); ++i) {
  }
  connection.shut_down();
}

BinlogStream::BinlogStream(Link& link, const LogPosition& from)
    : server_id_(take_server_id(link)),
      connection_(link.server),
      start_(request_dump(connection_, link.server.facts(), from, *server_id_)) {
  // Waiting for the first event lets a refusal fail the start, not the first turn.
  receive();
  events_.start([this] { receive(); }, [this] { connection_.shut_down(); });
}

void BinlogStream::receive() {
  const std::optional<std::string_view> event = read_event(connection_, start_.from, *server_id_);
  if (!event) throw Error(Reason::kSourceUnreachable, "the source ended the binlog stream.");
  events_.collect(*event);
  events_.hand_over();
}

}  // namespace millrace::mysql_source
