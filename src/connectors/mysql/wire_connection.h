#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "connectors/mysql/server.h"

struct st_mysql;

namespace millrace::mysql_source {

// A connection through libmariadb, for what Connector/C++ does slowly or not at all: streaming
// rows, and the binlog.
class WireConnection final : public QueryConnection {
 public:
  using Fields = std::span<const std::optional<std::string_view>>;

  explicit WireConnection(Server& server);

  TextRows query(const std::string& sql) override;
  // Passes on each row until `take` returns false. If it does, the connection is no longer usable:
  // that is the only way to stop the server sending. Returns whether all rows were taken.
  bool stream(const std::string& sql, const std::function<bool(Fields)>& take);

  // Sends a command whose answer is a stream of packets.
  void send_command(std::uint8_t command, std::string_view arguments);
  // Blocks. The packet lasts until the next call.
  std::string_view read_packet();
  // Makes every call fail. Any thread may call it.
  void shut_down() const;

 private:
  struct Closer {
    void operator()(st_mysql* connection) const;
  };
  [[noreturn]] void fail() const;

  Server& server_;
  std::unique_ptr<st_mysql, Closer> connection_;
  std::optional<Interrupter::Watch> watch_;
};

}  // namespace millrace::mysql_source
