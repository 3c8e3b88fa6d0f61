#include "service/mysql/connection.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "platform/log.h"
#include "sql/syntax/script.h"

namespace millrace::mysql {

Connection::Connection(net::Transport& transport, const Limits& limits, sql::Client client,
                       sql::SessionFactory open_session)
    : limits_(limits),
      channel_(transport, limits),
      client_(std::move(client)),
      open_session_(std::move(open_session)),
      prepared_(limits) {}

void Connection::serve(const Admission& admission, const Visitor& visitor) noexcept {
  const std::stop_callback when_gone(visitor.gone, [this] { abandon(); });
  try {
    try {
      log_in(admission, visitor);
      do {
        channel_.flush();
      } while (answer(channel_.read_command(session_->idle_timeout())));
    } catch (const ProtocolError& error) {
      log::info("connection {} refused: {}", client_.connection_id, error.what());
      channel_.write(error_packet(error));
      channel_.flush();
    }
  } catch (const net::Disconnected& reason) {
    log::debug("connection {} ended: {}", client_.connection_id, reason.what());
  } catch (const std::exception& error) {
    log::error("connection {} failed: {}", client_.connection_id, error.what());
  }
  session_.reset();
}

void Connection::cancel_statement() {
  const std::scoped_lock lock(mutex_);
  command_stop_.request_stop();
}

std::string Connection::user() {
  const std::scoped_lock lock(mutex_);
  return client_.user;
}

void Connection::abandon() {
  const std::scoped_lock lock(mutex_);
  abandoned_ = true;
  command_stop_.request_stop();
}

void Connection::start_command() {
  const std::scoped_lock lock(mutex_);
  if (abandoned_) throw net::Disconnected("the connection was closed");
  command_stop_ = std::stop_source();
}

void Connection::log_in(const Admission& admission, const Visitor& visitor) {
  const Login login = authenticate(channel_, admission, visitor, client_.server_version,
                                   std::chrono::steady_clock::now() + limits_.handshake_time);
  multi_statements_ = (login.capabilities & capability::kMultiStatements) != 0;
  {
    const std::scoped_lock lock(mutex_);
    client_.user = login.user;
  }
  session_ = open_session_(client_);
  if (!login.database.empty()) use(login.database);
  channel_.write(ok_packet(ending()));
}

bool Connection::answer(std::string_view packet) {
  start_command();
  try {
    PayloadReader in(packet);
    return dispatch(in);
  } catch (const net::Disconnected&) {
    throw;
  } catch (const std::exception& error) {
    channel_.write(error_packet(error));
    return true;
  }
}

bool Connection::dispatch(PayloadReader& in) {
  const std::uint64_t command = in.integer(1);
  switch (static_cast<Command>(command)) {
    case Command::kQuit: return false;
    case Command::kQuery: run_script(in.rest()); return true;
    case Command::kFieldList: list_fields(in.terminated_string()); return true;
    case Command::kPrepare: prepare(in.rest()); return true;
    case Command::kExecute: {
      const PreparedStatements::Call call = prepared_.read_call(in);
      run_statement(call.text, call.parameters, RowFormat::kBinary, /*more_follow=*/false);
      return true;
    }
    case Command::kSendLongData: prepared_.add_long_data(in); return true;
    case Command::kCloseStatement: prepared_.close(in); return true;
    case Command::kSetOption:
      multi_statements_ = in.integer(2) == 0;
      channel_.write(eof_packet(ending()));
      return true;
    // The rest answer with OK.
    case Command::kPing: break;
    case Command::kInitDatabase: use(in.rest()); break;
    case Command::kResetStatement: prepared_.reset(in); break;
    case Command::kResetConnection:
      prepared_.clear();
      session_->reset();
      break;
    default:
      throw ProtocolError(kUnknownCommand,
                          fmt::format("command {:#04x} is not supported.", command));
  }
  channel_.write(ok_packet({ending().status}));
  return true;
}

void Connection::use(std::string_view database) {
  try {
    session_->use(std::string(database), command_stop_.get_token());
  } catch (const Error& error) {
    throw ProtocolError(kUnknownDatabase, error.what());
  }
}

void Connection::run_script(std::string_view script) {
  sql::ScriptReader reader(script);
  auto statement = reader.next();
  auto following = reader.next();
  // Sent whole, a single statement keeps its line numbers.
  if (!multi_statements_ || !following) {
    run_statement(script, {}, RowFormat::kText, /*more_follow=*/false);
    return;
  }
  for (; statement; statement = std::exchange(following, reader.next())) {
    if (command_stop_.stop_requested()) throw Error(Reason::kCanceled, "the query was canceled.");
    run_statement(statement->text, {}, RowFormat::kText, following.has_value());
    channel_.flush();
  }
}

void Connection::run_statement(std::string_view text, std::span<const Value> parameters,
                               RowFormat format, bool more_follow) {
  channel_.set_write_time(session_->write_timeout());
  ResultWriter writer(channel_, format, ending(more_follow).status);
  session_->execute(text, parameters, writer, command_stop_.get_token());
  writer.finish(ending(more_follow));
}

void Connection::prepare(std::string_view text) {
  const std::vector<sql::ResultColumn> columns =
      session_->describe(text, command_stop_.get_token());
  const std::size_t count = sql::count_parameters(text);
  channel_.write(prepared_packet(prepared_.add(text, count), columns.size(), count));
  write_columns(channel_, std::vector<sql::ResultColumn>(count, {"?"}), ending());
  write_columns(channel_, columns, ending());
}

void Connection::list_fields(std::string_view table) {
  for (const sql::ResultColumn& column :
       session_->describe("SELECT * FROM " + quote(table, '`'), command_stop_.get_token())) {
    channel_.write(column_packet(column) + '\xfb');  // with no default value
  }
  channel_.write(eof_packet(ending()));
}

Ending Connection::ending(bool more_follow) const {
  return {static_cast<std::uint16_t>((session_->autocommit() ? status::kAutocommit : 0U) |
                                     (more_follow ? status::kMoreResults : 0U)),
          static_cast<std::uint16_t>(std::min<std::size_t>(session_->warning_count(), UINT16_MAX))};
}

}  // namespace millrace::mysql
