#include "service/mysql/result_writer.h"

#include "service/mysql/binary_values.h"
#include "service/mysql/payload.h"

namespace millrace::mysql {

void write_columns(Channel& channel, std::span<const sql::ResultColumn> columns, Ending ending) {
  for (const sql::ResultColumn& column : columns) channel.write(column_packet(column));
  if (!columns.empty()) channel.write(eof_packet(ending));
}

void ResultWriter::begin(const std::vector<sql::ResultColumn>& columns) {
  columns_ = columns;
  put_packed_integer(payload_, columns.size());
  channel_->write(payload_);
  write_columns(*channel_, columns, {status_});
}

void ResultWriter::row(std::span<const ValueView> values) {
  payload_.clear();
  if (format_ == RowFormat::kText) {
    encode_text(values);
  } else {
    encode_binary(values);
  }
  channel_->write(payload_);
}

void ResultWriter::encode_text(std::span<const ValueView> values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i].is_null()) {
      payload_ += '\xfb';
    } else {
      put_packed_string(payload_, sql::value_text(values[i], columns_[i].type, number_));
    }
  }
}

void ResultWriter::encode_binary(std::span<const ValueView> values) {
  // A zero byte, then a bit for each NULL. The first two bits are reserved.
  constexpr std::size_t kFirstBit = 8 + 2;
  payload_.assign((kFirstBit + values.size() + 7) / 8, '\0');
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i].is_null()) {
      char& byte = payload_[(kFirstBit + i) / 8];
      byte = static_cast<char>(static_cast<std::uint8_t>(byte) | 1U << (kFirstBit + i) % 8);
    } else {
      put_binary_value(payload_, values[i], columns_[i]);
    }
  }
}

void ResultWriter::finish(Ending ending) {
  channel_->write(columns_.empty() ? ok_packet(ending) : eof_packet(ending));
}

}  // namespace millrace::mysql
