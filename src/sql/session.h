#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "sql/result.h"
#include "sql/syntax/statement.h"

namespace millrace::sql {

// What a protocol needs to run one client's statements. Used by one thread at a time.
// A refusal is an Error, after which the session is still usable.
class Session {
 public:
  virtual ~Session() = default;

  // Runs one statement, with a value for each `?`. Throws kCanceled soon after a stop request.
  virtual void execute(std::string_view text, std::span<const Value> parameters, ResultSink& sink,
                       const std::stop_token& stop) = 0;
  // Checks a statement without running it. Returns its columns, if they are known beforehand.
  virtual std::vector<ResultColumn> describe(std::string_view text,
                                             const std::stop_token& stop) = 0;
  // `database` may be `catalog.database`.
  virtual void use(const std::string& database, const std::stop_token& stop) = 0;
  // Puts the variables back to their defaults, and keeps the database.
  virtual void reset() = 0;

  // Of the last statement.
  virtual std::size_t warning_count() const = 0;
  virtual bool autocommit() const = 0;
  // How long a statement waits for the client to take more of its result.
  virtual Duration write_timeout() const = 0;
  // How long the client may say nothing between statements.
  virtual Duration idle_timeout() const = 0;
};

// What a session needs from its protocol.
struct Client {
  std::uint32_t connection_id = 0;
  std::string user;
  std::string server_version;
  // Throws kNotFound if there is no such connection, and kForbidden if it has another owner.
  std::function<void(const Kill&)> kill;
  std::optional<std::chrono::seconds> idle_timeout;  // in place of the default
};

// Called from any thread.
using SessionFactory = std::function<std::unique_ptr<Session>(Client)>;

}  // namespace millrace::sql
