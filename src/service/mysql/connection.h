#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <stop_token>
#include <string_view>

#include "service/mysql/channel.h"
#include "service/mysql/handshake.h"
#include "service/mysql/prepared_statements.h"
#include "service/mysql/result_writer.h"
#include "sql/session.h"

namespace millrace::mysql {

// The conversation with one client, from the greeting to the last command.
class Connection {
 public:
  // `client` lacks its user, which the handshake supplies.
  Connection(net::Transport& transport, const Limits& limits, sql::Client client,
             sql::SessionFactory open_session);

  // Blocks until the client leaves or is dropped.
  void serve(const Admission& admission, const Visitor& visitor) noexcept;

  // Any thread may call these two. The user is empty until it has logged in.
  void cancel_statement();
  std::string user();

 private:
  void log_in(const Admission& admission, const Visitor& visitor);
  // Cancels later statements too.
  void abandon();
  // False when the client says goodbye.
  bool answer(std::string_view packet);
  bool dispatch(PayloadReader& in);
  void use(std::string_view database);
  void run_script(std::string_view script);
  void run_statement(std::string_view text, std::span<const Value> parameters, RowFormat format,
                     bool more_follow);
  void prepare(std::string_view text);
  void list_fields(std::string_view table);
  void start_command();
  Ending ending(bool more_follow = false) const;

  Limits limits_;
  Channel channel_;
  sql::Client client_;
  sql::SessionFactory open_session_;
  std::unique_ptr<sql::Session> session_;
  PreparedStatements prepared_;
  bool multi_statements_ = false;

  std::mutex mutex_;  // guards the user and the two below. Only `serve` replaces the source
  std::stop_source command_stop_;
  bool abandoned_ = false;
};

}  // namespace millrace::mysql
