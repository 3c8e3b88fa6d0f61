#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

// The numbers of the MySQL client/server protocol that this server uses.
namespace millrace::mysql {

// A longer packet continues in further frames.
inline constexpr std::size_t kMaxFrameBytes = 0xffffff;

enum class Command : std::uint8_t {
  kQuit = 0x01,
  kInitDatabase = 0x02,
  kQuery = 0x03,
  kFieldList = 0x04,
  kPing = 0x0e,
  kPrepare = 0x16,
  kExecute = 0x17,
  kSendLongData = 0x18,
  kCloseStatement = 0x19,
  kResetStatement = 0x1a,
  kSetOption = 0x1b,
  kResetConnection = 0x1f,
};

enum class FieldType : std::uint8_t {
  kTiny = 1,
  kShort = 2,
  kLong = 3,
  kFloat = 4,
  kDouble = 5,
  kNull = 6,
  kTimestamp = 7,
  kLongLong = 8,
  kInt24 = 9,
  kDate = 10,
  kTime = 11,
  kDateTime = 12,
  kYear = 13,
  kJson = 245,
  kDecimal = 246,
  kTinyBlob = 249,
  kMediumBlob = 250,
  kLongBlob = 251,
  kBlob = 252,
  kVarString = 253,
};

namespace capability {
inline constexpr std::uint32_t kLongPassword = 1U << 0U;
inline constexpr std::uint32_t kFoundRows = 1U << 1U;
inline constexpr std::uint32_t kLongFlag = 1U << 2U;
inline constexpr std::uint32_t kConnectWithDatabase = 1U << 3U;
inline constexpr std::uint32_t kProtocol41 = 1U << 9U;
inline constexpr std::uint32_t kTls = 1U << 11U;
inline constexpr std::uint32_t kTransactions = 1U << 13U;
inline constexpr std::uint32_t kSecureConnection = 1U << 15U;
inline constexpr std::uint32_t kMultiStatements = 1U << 16U;
inline constexpr std::uint32_t kMultiResults = 1U << 17U;
inline constexpr std::uint32_t kPluginAuth = 1U << 19U;
inline constexpr std::uint32_t kLongAuthData = 1U << 21U;
}  // namespace capability

namespace status {
inline constexpr std::uint16_t kAutocommit = 1U << 1U;
inline constexpr std::uint16_t kMoreResults = 1U << 3U;
}  // namespace status

inline constexpr std::uint8_t kBinaryCollation = 63;

// Clients keep 2000 to 2999 for their own errors, and take one of those for a broken connection.
struct ErrorCode {
  std::uint16_t number;
  std::string_view state;
};

inline constexpr ErrorCode kTooManyConnections{1040, "08004"};
inline constexpr ErrorCode kBadHandshake{1043, "08S01"};
inline constexpr ErrorCode kAccessDenied{1045, "28000"};
inline constexpr ErrorCode kUnknownCommand{1047, "08S01"};
inline constexpr ErrorCode kUnknownDatabase{1049, "42000"};
inline constexpr ErrorCode kPacketTooLarge{1153, "08S01"};
inline constexpr ErrorCode kPacketsOutOfOrder{1156, "08S01"};
inline constexpr ErrorCode kReadTimeout{1159, "08S01"};
inline constexpr ErrorCode kUnknownStatement{1243, "HY000"};
inline constexpr ErrorCode kMalformedPacket{1835, "HY000"};
inline constexpr ErrorCode kTlsRequired{3159, "HY000"};

}  // namespace millrace::mysql
