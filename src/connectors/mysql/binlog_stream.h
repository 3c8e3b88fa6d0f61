#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "connectors/mysql/binlog/assembler.h"
#include "connectors/mysql/link.h"

namespace millrace::mysql_source {

// The binlog's events as the server sends them.
//
// The client library can only block, so a thread of its own reads ahead into a bounded buffer.
class BinlogStream {
 public:
  BinlogStream(Link& link, const LogPosition& from);
  BinlogStream(const BinlogStream&) = delete;
  BinlogStream& operator=(const BinlogStream&) = delete;
  ~BinlogStream();

  const Assembler::Start& start() const { return start_; }
  // One whole event, which lasts until the next call. Nothing if the time runs out or it is woken.
  std::optional<std::string_view> read(Duration patience);
  void wake();

 private:
  bool receive();
  void read_ahead();

  WireConnection connection_;
  Assembler::Start start_;
  std::uint32_t server_id_;
  std::string taken_;
  std::string_view unread_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::string received_;  // events, each after its length
  std::exception_ptr failure_;
  bool woken_ = false;
  bool closing_ = false;
  std::thread thread_;
};

// Asks for the binlog from there and hangs up. Throws as a stream would.
void probe_binlog(Link& link, const LogPosition& from);

}  // namespace millrace::mysql_source
