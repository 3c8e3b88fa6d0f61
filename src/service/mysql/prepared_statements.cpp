#include "service/mysql/prepared_statements.h"

#include <utility>

#include "core/error.h"

namespace millrace::mysql {
namespace {

// The protocol counts them in two bytes.
constexpr std::size_t kMaxParameters = 0xffff;
constexpr std::size_t kIdBytes = 4;
constexpr std::uint8_t kUnsignedFlag = 0x80;

}  // namespace

std::uint32_t PreparedStatements::add(std::string_view text, std::size_t parameter_count) {
  if (parameter_count > kMaxParameters) {
    throw Error(Reason::kLimit, "a statement may have at most {} parameters.", kMaxParameters);
  }
  if (statements_.size() >= limits_.prepared_statements ||
      bytes_ + text.size() > limits_.prepared_bytes) {
    throw Error(Reason::kLimit,
                "a connection may hold {} prepared statements, of {} bytes in all. Close some.",
                limits_.prepared_statements, limits_.prepared_bytes);
  }
  do {
    ++last_id_;
  } while (last_id_ == 0 || statements_.contains(last_id_));
  statements_[last_id_] = {std::string(text), parameter_count};
  bytes_ += text.size();
  return last_id_;
}

PreparedStatements::Prepared& PreparedStatements::find(PayloadReader& in) {
  const std::uint64_t id = in.integer(kIdBytes);
  const auto found = statements_.find(id);
  if (found != statements_.end()) return found->second;
  throw ProtocolError(kUnknownStatement, fmt::format("there is no prepared statement {}.", id));
}

std::map<std::size_t, std::string> PreparedStatements::take_long_data(Prepared& statement) {
  for (const auto& [index, data] : statement.long_data) bytes_ -= data.size();
  statement.long_data_refused = false;
  return std::exchange(statement.long_data, {});
}

void PreparedStatements::read_types(PayloadReader& in, Prepared& statement) {
  if (in.integer(1) != 0) {
    statement.types.clear();
    while (statement.types.size() < statement.parameter_count) {
      statement.types.push_back(
          {static_cast<FieldType>(in.integer(1)), (in.integer(1) & kUnsignedFlag) != 0});
    }
  }
  if (statement.types.size() != statement.parameter_count) {
    throw ProtocolError(kMalformedPacket, "the parameters' types were never sent.");
  }
}

PreparedStatements::Call PreparedStatements::read_call(PayloadReader& in) {
  Prepared& statement = find(in);
  const bool refused = statement.long_data_refused;
  const auto long_data = take_long_data(statement);
  if (refused) {
    throw Error(Reason::kLimit,
                "data was sent ahead for no parameter, or beyond the limit of {} bytes.",
                limits_.prepared_bytes);
  }
  // A request for a cursor may be ignored: the client then reads all the rows.
  in.bytes(1 + 4);
  Call call{statement.text};
  if (statement.parameter_count == 0) return call;
  const std::string_view nulls = in.bytes((statement.parameter_count + 7) / 8);
  read_types(in, statement);
  for (std::size_t i = 0; i < statement.parameter_count; ++i) {
    const ParameterType type = statement.types[i];
    if (const auto sent = long_data.find(i); sent != long_data.end()) {
      call.parameters.push_back(is_blob(type.type) ? Value::bytes(sent->second)
                                                   : Value::text(sent->second));
    } else if ((static_cast<std::uint8_t>(nulls[i / 8]) & 1U << i % 8) != 0) {
      call.parameters.emplace_back();
    } else {
      call.parameters.push_back(read_parameter(in, type));
    }
  }
  return call;
}

void PreparedStatements::reset(PayloadReader& in) { take_long_data(find(in)); }

void PreparedStatements::add_long_data(PayloadReader& in) {
  const std::string_view packet = in.rest();
  if (packet.size() < kIdBytes + 2) return;
  PayloadReader fields(packet);
  const auto found = statements_.find(fields.integer(kIdBytes));
  if (found == statements_.end()) return;
  Prepared& statement = found->second;
  const std::size_t index = fields.integer(2);
  const std::string_view data = fields.rest();
  if (index >= statement.parameter_count || bytes_ + data.size() > limits_.prepared_bytes) {
    statement.long_data_refused = true;
    return;
  }
  statement.long_data[index] += data;
  bytes_ += data.size();
}

void PreparedStatements::close(PayloadReader& in) {
  const std::string_view packet = in.rest();
  if (packet.size() < kIdBytes) return;
  const auto found = statements_.find(PayloadReader(packet).integer(kIdBytes));
  if (found == statements_.end()) return;
  take_long_data(found->second);
  bytes_ -= found->second.text.size();
  statements_.erase(found);
}

void PreparedStatements::clear() {
  statements_.clear();
  bytes_ = 0;
}

}  // namespace millrace::mysql
