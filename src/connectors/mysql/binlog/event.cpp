#include "connectors/mysql/binlog/event.h"

#include <zlib.h>

#include <algorithm>
#include <bit>

#include "connectors/mysql/binlog/compression.h"
#include "core/byte_reader.h"
#include "core/byte_writer.h"
#include "core/text.h"

namespace millrace::mysql_source {
namespace {

constexpr std::size_t kChecksumBytes = 4;
constexpr std::size_t kUuidBytes = 16;

std::string uuid_text(std::string_view bytes) {
  std::string text = to_hex(bytes);
  for (const std::size_t place : {20, 16, 12, 8}) text.insert(place, 1, '-');
  return text;
}

// MySQL's newer integers: the low ones of the first byte count the bytes that follow.
std::uint64_t variable_integer(ByteReader& in) {
  const int extra = std::countr_one(ByteReader(in.rest()).byte());
  if (extra < 8) return in.little_endian(extra + 1) >> (extra + 1);
  in.byte();
  return in.little_endian(8);
}

// Numbered fields, after a version, a size and the last field that must be understood.
TransactionStart parse_tagged_gtid(ByteReader in, TransactionStart start) {
  const auto field = [&](std::uint64_t id) {
    if (variable_integer(in) != id) throw Error(Reason::kBadLog, "a tagged GTID cannot be read.");
  };
  for (int i = 0; i < 3; ++i) variable_integer(in);
  field(0);
  variable_integer(in);  // flags
  field(1);
  std::string uuid;
  while (uuid.size() < kUuidBytes) uuid += static_cast<char>(variable_integer(in));
  field(2);
  start.number = variable_integer(in) >> 1U;  // the low bit is the sign
  field(3);
  const std::string_view tag = in.take(variable_integer(in));
  start.origin = uuid_text(uuid) + (tag.empty() ? "" : ':' + to_lower(tag));
  return start;
}

// Of utf8mb3 or utf8mb4.
bool is_utf8_collation(std::uint64_t id) {
  return id == 33 || id == 45 || id == 46 || id == 83 || (id >= 192 && id <= 247) ||
         (id >= 255 && id <= 323);
}

// The status variables that matter come first, and the length of a later one cannot be known.
void read_status(ByteReader in, Query& query) {
  enum Code : std::uint8_t {
    kFlags = 0,
    kSqlMode = 1,
    kAutoIncrement = 3,
    kCharset = 4,
    kCatalog = 6
  };
  while (!in.empty()) {
    switch (in.byte()) {
      case kFlags:
      case kAutoIncrement: in.take(4); break;
      case kSqlMode: query.sql_mode = in.little_endian(8); break;
      case kCatalog: in.take(in.byte()); break;
      case kCharset: {
        // The client's collation, then the connection's, to which strings are converted.
        const bool client_has_utf8 = is_utf8_collation(in.little_endian(2));
        query.client_sent_utf8 = client_has_utf8 && is_utf8_collation(in.little_endian(2));
        return;
      }
      default: return;
    }
  }
}

}  // namespace

std::size_t event_length(std::string_view bytes) {
  ByteReader in(bytes);
  in.take(9);
  return in.little_endian(4);
}

Event parse_event(std::string_view bytes, bool has_checksum) {
  ByteReader in(bytes);
  Event event;
  event.timestamp = static_cast<std::uint32_t>(in.little_endian(4));
  event.type = static_cast<EventType>(in.byte());
  event.server_id = static_cast<std::uint32_t>(in.little_endian(4));
  if (in.little_endian(4) != bytes.size()) {
    throw Error(Reason::kBadLog, "a binlog event is not as long as it says.");
  }
  event.end_offset = static_cast<std::uint32_t>(in.little_endian(4));
  constexpr unsigned kThreadSpecific = 4;
  event.uses_temporary_table = (in.little_endian(2) & kThreadSpecific) != 0;
  // A format description says itself whether it has a checksum, and is altered on its way to us.
  if (!has_checksum || event.type == EventType::kFormatDescription) {
    event.body = in.rest();
    return event;
  }
  event.body = in.take(in.rest().size() - kChecksumBytes);
  const auto* data = reinterpret_cast<const Bytef*>(bytes.data());
  if (in.little_endian(kChecksumBytes) != crc32_z(0, data, bytes.size() - kChecksumBytes)) {
    throw Error(Reason::kBadLog, "a binlog event fails its checksum.");
  }
  return event;
}

bool announces_checksums(const Event& description) {
  constexpr std::uint8_t kCrc32 = 1;
  ByteReader in(description.body);
  in.take(description.body.size() - kChecksumBytes - 1);
  return in.byte() == kCrc32;
}

TransactionStart parse_transaction_start(const Event& event) {
  ByteReader in(event.body);
  TransactionStart start{.commit_time = UnixMillis{event.timestamp} * 1000};
  if (event.type == EventType::kTaggedGtid) return parse_tagged_gtid(in, start);
  if (event.type == EventType::kMariaGtid) {
    constexpr unsigned kStandalone = 1;
    start.mariadb = true;
    start.number = in.little_endian(8);
    start.domain = static_cast<std::uint32_t>(in.little_endian(4));
    constexpr unsigned kHasCommitId = 2;
    constexpr unsigned kXa = 64 | 128;
    constexpr unsigned kStartOrRollbackAlter = 2 | 8;
    const unsigned flags = in.byte();
    start.has_body = (flags & kStandalone) == 0;
    if ((flags & kHasCommitId) != 0) in.take(8);
    start.only_announces =
        (flags & kXa) == 0 && !in.empty() && (in.byte() & kStartOrRollbackAlter) != 0;
    return start;
  }
  in.byte();  // flags
  const std::string_view uuid = in.take(kUuidBytes);
  if (event.type == EventType::kGtid) start.origin = uuid_text(uuid);
  start.number = in.little_endian(8);
  constexpr std::size_t kLogicalClockBytes = 17;
  constexpr std::size_t kTimeBytes = 7;
  if (in.rest().size() >= kLogicalClockBytes + kTimeBytes) {
    in.take(kLogicalClockBytes);
    const std::uint64_t micros = in.little_endian(kTimeBytes) & ((std::uint64_t{1} << 55U) - 1);
    start.commit_time = static_cast<UnixMillis>(micros / 1000);
  }
  return start;
}

Query parse_query(EventType type, std::string_view body) {
  constexpr std::size_t kLoadHeaderBytes = 13;
  ByteReader in(body);
  Query query;
  in.take(8);  // thread and duration
  const std::size_t database_size = in.byte();
  query.failed = in.little_endian(2) != 0;
  const std::size_t status_size = in.little_endian(2);
  if (type == EventType::kExecuteLoadQuery) in.take(kLoadHeaderBytes);
  read_status(ByteReader(in.take(status_size)), query);
  query.database = in.take(database_size);
  in.byte();
  if (type == EventType::kCompressedQuery) {
    inflate_event(in.rest(), query.text);
  } else {
    query.text = in.rest();
  }
  return query;
}

XaPrepare parse_xa_prepare(std::string_view body) {
  ByteReader in(body);
  const bool one_phase = in.byte() != 0;
  const auto format = static_cast<std::int32_t>(in.little_endian(4));
  const std::size_t global_size = in.little_endian(4);
  const std::size_t branch_size = in.little_endian(4);
  const std::string global = to_hex(in.take(global_size));
  return {one_phase, fmt::format("x'{}',x'{}',{}", global, to_hex(in.take(branch_size)), format)};
}

// A set with tags has the format's number, 1, in the first and the last byte of its count.
GtidSet decode_gtids(std::string_view bytes) {
  ByteReader in(bytes);
  const std::uint64_t heading = in.little_endian(8);
  const bool tagged = heading >> 56U == 1;
  GtidSet gtids;
  for (std::uint64_t origins = tagged ? heading << 8U >> 16U : heading; origins > 0; --origins) {
    std::string origin = uuid_text(in.take(kUuidBytes));
    const std::string_view tag = tagged ? in.take(variable_integer(in)) : "";
    if (!tag.empty()) origin += ':' + to_lower(tag);
    for (std::uint64_t intervals = in.little_endian(8); intervals > 0; --intervals) {
      const std::uint64_t first = in.little_endian(8);
      const std::uint64_t end = in.little_endian(8);
      if (end <= first) throw Error(Reason::kBadLog, "a GTID set in the binlog cannot be read.");
      gtids.add(origin, first, end - 1);
    }
  }
  return gtids;
}

std::string encode_gtids(const GtidSet& gtids) {
  const auto& origins = gtids.origins();
  const bool tagged = std::ranges::any_of(
      origins, [](const auto& entry) { return entry.first.find(':') != std::string::npos; });
  const std::uint64_t count = origins.size();
  std::string out;
  append_little_endian(out, tagged ? std::uint64_t{1} << 56U | count << 8U | 1U : count, 8);
  for (const auto& [origin, intervals] : origins) {
    std::string uuid = origin.substr(0, origin.find(':'));
    const std::string tag = origin.substr(std::min(origin.size(), uuid.size() + 1));
    std::erase(uuid, '-');
    append_from_hex(out, uuid);
    if (tagged) out += static_cast<char>(tag.size() << 1U) + tag;
    append_little_endian(out, intervals.size(), 8);
    for (const auto& [first, last] : intervals) {
      append_little_endian(out, first, 8);
      append_little_endian(out, last + 1, 8);
    }
  }
  return out;
}

}  // namespace millrace::mysql_source
