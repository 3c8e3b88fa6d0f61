#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "service/mysql/channel.h"
#include "service/mysql/replies.h"
#include "sql/result.h"

namespace millrace::mysql {

enum class RowFormat : std::uint8_t { kText, kBinary };

// Sends one statement's result as it is produced. An error packet may follow at any point instead
// of `finish`.
class ResultWriter final : public sql::ResultSink {
 public:
  ResultWriter(Channel& channel, RowFormat format, std::uint16_t status)
      : channel_(&channel), format_(format), status_(status) {}

  void begin(const std::vector<sql::ResultColumn>& columns) override;
  void row(std::span<const ValueView> values) override;
  // Ends the rows, or sends OK if there was no result.
  void finish(Ending ending);

 private:
  void encode_text(std::span<const ValueView> values);
  void encode_binary(std::span<const ValueView> values);

  Channel* channel_;
  RowFormat format_;
  std::uint16_t status_;
  std::vector<sql::ResultColumn> columns_;
  std::string payload_;
  std::string number_;
};

// The definitions and their end mark; nothing if there are none.
void write_columns(Channel& channel, std::span<const sql::ResultColumn> columns, Ending ending);

}  // namespace millrace::mysql
