#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>

#include "service/mysql/protocol.h"
#include "sql/result.h"

// The payloads that the server sends.
namespace millrace::mysql {

// How an exchange ends.
struct Ending {
  std::uint16_t status = 0;
  std::uint16_t warnings = 0;
};

std::string ok_packet(Ending ending);
std::string eof_packet(Ending ending);
std::string error_packet(ErrorCode code, std::string_view message);
std::string error_packet(const std::exception& error);
std::string column_packet(const sql::ResultColumn& column);
std::string prepared_packet(std::uint32_t id, std::size_t columns, std::size_t parameters);

}  // namespace millrace::mysql
