#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/gtid_set.h"
#include "core/time.h"

// The binlog's events, other than those with rows. Parsing throws kBadLog.
namespace millrace::mysql_source {

enum class EventType : std::uint8_t {
  kQuery = 2,
  kStop = 3,
  kRotate = 4,
  kIntVar = 5,
  kAppendBlock = 9,
  kDeleteFile = 11,
  kRand = 13,
  kUserVar = 14,
  kFormatDescription = 15,
  kXid = 16,
  kBeginLoadQuery = 17,
  kExecuteLoadQuery = 18,
  kTableMap = 19,
  kWriteRowsV1 = 23,
  kUpdateRowsV1 = 24,
  kDeleteRowsV1 = 25,
  kIncident = 26,
  kHeartbeat = 27,
  kIgnorable = 28,
  kRowsQuery = 29,
  kWriteRows = 30,
  kUpdateRows = 31,
  kDeleteRows = 32,
  kGtid = 33,
  kAnonymousGtid = 34,
  kPreviousGtids = 35,
  kTransactionContext = 36,
  kViewChange = 37,
  kXaPrepare = 38,
  kPartialUpdateRows = 39,
  kTransactionPayload = 40,
  kHeartbeatV2 = 41,
  kTaggedGtid = 42,
  // MariaDB's own.
  kAnnotateRows = 160,
  kCheckpoint = 161,
  kMariaGtid = 162,
  kMariaGtidList = 163,
  kStartEncryption = 164,
  kCompressedQuery = 165,
  kCompressedWriteRowsV1 = 166,
  kCompressedUpdateRowsV1 = 167,
  kCompressedDeleteRowsV1 = 168,
  kCompressedWriteRows = 169,
  kCompressedUpdateRows = 170,
  kCompressedDeleteRows = 171,
  // Only in a spool, each in place of a table map.
  kWithheldRows = 254,     // its rows were not kept
  kWithheldColumns = 255,  // it ends with the `Withheld` that its rows have as NULL
};

inline constexpr std::size_t kEventHeaderBytes = 19;
inline constexpr std::uint64_t kFirstEventOffset = 4;

struct Event {
  EventType type{};
  std::uint32_t timestamp = 0;
  std::uint32_t server_id = 0;
  std::uint32_t end_offset = 0;  // the low 32 bits; 0 in an event that is not in the file
  bool uses_temporary_table = false;
  std::string_view body;
};

// `bytes` is one whole event. Verifies its checksum, if it has one.
Event parse_event(std::string_view bytes, bool has_checksum);
// The length of the event that `bytes` starts with, which must hold its header.
std::size_t event_length(std::string_view bytes);

// Whether the events after this format description have checksums.
bool announces_checksums(const Event& description);

// The event that opens a transaction.
struct TransactionStart {
  std::string origin;  // MySQL; empty for an anonymous transaction
  std::uint32_t domain = 0;
  std::uint64_t number = 0;
  bool mariadb = false;
  bool has_body = false;        // MariaDB's stands for BEGIN too
  bool only_announces = false;  // the start or the rollback of an ALTER in two phases
  UnixMillis commit_time = 0;
};
TransactionStart parse_transaction_start(const Event& event);

struct Query {
  std::string database;
  std::string text;
  std::uint64_t sql_mode = 0;
  bool client_sent_utf8 = true;
  bool failed = false;  // it was logged although it ended in an error
};
Query parse_query(EventType type, std::string_view body);

struct XaPrepare {
  bool one_phase = false;
  std::string xid;  // as a logged XA COMMIT spells it, in lower case
};
XaPrepare parse_xa_prepare(std::string_view body);

GtidSet decode_gtids(std::string_view bytes);
std::string encode_gtids(const GtidSet& gtids);

}  // namespace millrace::mysql_source
