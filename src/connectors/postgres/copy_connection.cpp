#include "connectors/postgres/copy_connection.h"

#include <libpq-fe.h>

#include <array>
#include <utility>

#include "platform/clock.h"

namespace millrace::postgres {
namespace {

constexpr int kCopyEnded = -1;
constexpr Duration kSlowQueryInterval = std::chrono::milliseconds(200);

// The server would fail on the same change at every try.
void throw_if_undecodable(const PGresult* result) {
  const std::string state = error_field(result, PG_DIAG_SQLSTATE);
  const std::string message = error_field(result, PG_DIAG_MESSAGE_PRIMARY);
  if (state != "54000" && state != "22021" && state != "22P05" &&
      !message.starts_with("invalid memory alloc request"))
    return;
  throw Error(Reason::kBadLog,
              "the source cannot send a change, which is over 1 GB as text or is not valid in its "
              "encoding: {}. Correct the row. {}",
              message, kCopyAgainRemedy);
}

}  // namespace

std::string error_field(const PGresult* result, int code) {
  const char* text = PQresultErrorField(result, code);
  return text != nullptr ? text : "";
}

TextRows rows_of(const PGresult* result) {
  TextRows rows;
  for (int row = 0; row < PQntuples(result); ++row) {
    std::vector<std::optional<std::string>> fields(PQnfields(result));
    for (int i = 0; i < PQnfields(result); ++i) {
      if (PQgetisnull(result, row, i) != 0) continue;
      fields[i].emplace(PQgetvalue(result, row, i), PQgetlength(result, row, i));
    }
    rows.emplace_back(std::move(fields));
  }
  return rows;
}

void CopyConnection::Deleter::operator()(pg_conn* connection) const { PQfinish(connection); }
void CopyConnection::Deleter::operator()(pg_result* result) const { PQclear(result); }
void CopyConnection::Deleter::operator()(char* buffer) const { PQfreemem(buffer); }

CopyConnection::CopyConnection(Server& server, bool replication)
    : server_(server), connection_(PQconnectdb(server.connection_string(replication).c_str())) {
  if (PQstatus(connection_.get()) != CONNECTION_OK) {
    server_.throw_connect_error(PQerrorMessage(connection_.get()));
  }
  // From version 18, a publication that does not exist yet is a mere warning, and changes are lost.
  const auto take_notice = [](void* lacks_publication, const PGresult* notice) {
    if (error_field(notice, PG_DIAG_SOURCE_FUNCTION) == "LoadPublications")
      *static_cast<bool*>(lacks_publication) = true;
  };
  PQsetNoticeReceiver(connection_.get(), take_notice, &lacks_publication_);
  watch_.emplace(server_.interrupter(), socket());
  server_.set_up(*this);
}

int CopyConnection::socket() const { return PQsocket(connection_.get()); }
int CopyConnection::backend_pid() const { return PQbackendPID(connection_.get()); }

void CopyConnection::fail(const pg_result* result) const {
  const std::string message = error_field(result, PG_DIAG_MESSAGE_PRIMARY);
  server_.throw_query_error(error_field(result, PG_DIAG_SQLSTATE),
                            message.empty() ? PQerrorMessage(connection_.get()) : message);
}

TextRows CopyConnection::collect_results() {
  TextRows rows;
  while (const Result result{PQgetResult(connection_.get())}) {
    const ExecStatusType status = PQresultStatus(result.get());
    if (status != PGRES_TUPLES_OK && status != PGRES_COMMAND_OK) fail(result.get());
    rows = rows_of(result.get());
  }
  return rows;
}

TextRows CopyConnection::query(const std::string& sql) {
  if (PQsendQuery(connection_.get(), sql.c_str()) == 0) fail();
  return collect_results();
}

TextRows CopyConnection::query_slowly(const std::string& sql,
                                      const std::function<void()>& while_waiting) {
  if (PQsendQuery(connection_.get(), sql.c_str()) == 0) fail();
  for (SocketWaiter waiter; PQisBusy(connection_.get()) != 0;) {
    if (!waiter.wait_readable(socket(), kSlowQueryInterval)) while_waiting();
    if (PQconsumeInput(connection_.get()) == 0) fail();
  }
  return collect_results();
}

void CopyConnection::start_copy(const std::string& sql) {
  require_copy(Result(PQexec(connection_.get(), sql.c_str())));
}

void CopyConnection::start_copy(const std::string& sql, Instant deadline) {
  if (PQsendQuery(connection_.get(), sql.c_str()) == 0) fail();
  while (PQisBusy(connection_.get()) != 0) await_input(deadline);
  require_copy(Result(PQgetResult(connection_.get())));
}

void CopyConnection::await_input(Instant deadline) {
  const Instant now = system_clock().now();
  if (now >= deadline) server_.throw_query_error("", "the server did not answer in time");
  SocketWaiter().wait_readable(socket(), deadline - now);
  if (PQconsumeInput(connection_.get()) == 0) fail();
}

void CopyConnection::require_copy(const Result& result) const {
  const ExecStatusType status = PQresultStatus(result.get());
  if (status != PGRES_COPY_OUT && status != PGRES_COPY_BOTH) fail(result.get());
}

int CopyConnection::take_message(bool wait) {
  message_.reset();
  char* buffer = nullptr;
  const int size = PQgetCopyData(connection_.get(), &buffer, wait ? 0 : 1);
  message_.reset(buffer);
  if (size < kCopyEnded) fail();
  return size;
}

std::optional<std::string_view> CopyConnection::read_message() {
  const int size = take_message(/*wait=*/true);
  if (size != kCopyEnded) return std::string_view(message_.get(), size);
  collect_results();
  return std::nullopt;
}

std::optional<std::string_view> CopyConnection::poll_message() {
  int size = take_message(/*wait=*/false);
  if (size == 0) {
    if (PQconsumeInput(connection_.get()) == 0) fail();
    size = take_message(/*wait=*/false);
  }
  if (lacks_publication_) server_.throw_query_error("42704", "publication does not exist");
  if (size == kCopyEnded) {
    const Result result(PQgetResult(connection_.get()));
    throw_if_undecodable(result.get());
    if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR) fail(result.get());
    server_.throw_query_error("", "the server ended the stream");
  }
  return size == 0 ? std::nullopt : std::optional(std::string_view(message_.get(), size));
}

void CopyConnection::send_message(std::string_view message) {
  server_.interrupter().check();
  if (PQputCopyData(connection_.get(), message.data(), static_cast<int>(message.size())) == 1)
    PQflush(connection_.get());
}

std::function<void()> CopyConnection::canceller() const {
  return [request = std::shared_ptr<PGcancel>(PQgetCancel(connection_.get()), PQfreeCancel)] {
    std::array<char, 256> ignored{};
    if (request) PQcancel(request.get(), ignored.data(), ignored.size());
  };
}

void CopyConnection::cancel_copy() {
  // If the request is lost or late, the rest of the rows are read and dropped.
  canceller()();
  while (take_message(/*wait=*/true) != kCopyEnded) {
  }
  while (const Result result{PQgetResult(connection_.get())}) {
  }
}

}  // namespace millrace::postgres
