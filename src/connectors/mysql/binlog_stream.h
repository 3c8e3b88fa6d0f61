#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "connectors/mysql/binlog/assembler.h"
#include "connectors/mysql/link.h"
#include "platform/read_ahead.h"

namespace millrace::mysql_source {

// The binlog's events as the server sends them.
//
// The client library can only block, so a thread of its own reads ahead into a bounded buffer.
class BinlogStream {
 public:
  BinlogStream(Link& link, const LogPosition& from);

  const Assembler::Start& start() const { return start_; }
  // One whole event, which lasts until the next call. Nothing if the time runs out or it is woken.
  std::optional<std::string_view> read(Duration patience) { return events_.read(patience); }
  void wake() { events_.wake(); }

 private:
  void receive();

  const std::shared_ptr<const std::uint32_t> server_id_;
  WireConnection connection_;
  const Assembler::Start start_;
  ReadAhead events_;
};

// Asks for the binlog from there and hangs up. Throws as a stream would.
void probe_binlog(Link& link, const LogPosition& from);

}  // namespace millrace::mysql_source
