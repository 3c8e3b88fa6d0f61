#include "service/mysql/server.h"

#include <utility>

#include "core/error.h"

namespace millrace::mysql {
namespace {

// Drivers choose their start-up queries by this number.
constexpr std::string_view kImitatedVersion = "8.0.33";

std::string refusal_frame(std::size_t limit) {
  const std::string payload = error_packet(
      kTooManyConnections,
      fmt::format("too many connections: the limit is {}. Close some, or raise --max-connections.",
                  limit));
  std::string frame;
  put_integer(frame, payload.size(), 4);
  return frame + payload;
}

}  // namespace

Server::Server(ServerOptions options)
    : options_(std::move(options)), server_(options_.address, options_.port, "--port") {}

void Server::start(const Admission& admission, sql::SessionFactory open_session) {
  admission_ = admission;
  open_session_ = std::move(open_session);
  const std::size_t limit = options_.limits.connections;
  server_.start({limit, refusal_frame(limit), [this](net::Socket& socket) { serve(socket); }});
}

void Server::serve(net::Socket& socket) {
  std::unique_lock lock(mutex_);
  do {
    ++last_id_;
  } while (last_id_ == 0 || peers_.contains(last_id_));
  const Visitor visitor{last_id_, socket.peer_address(), socket.gone()};
  Connection connection(
      socket, options_.limits,
      {.connection_id = visitor.connection_id,
       .server_version = fmt::format("{}-millrace-{}", kImitatedVersion, options_.product_version),
       .kill = [this](const sql::Kill& order) { kill(order); },
       .idle_timeout = options_.idle_timeout},
      open_session_);
  peers_[visitor.connection_id] = {&socket, &connection};
  lock.unlock();
  connection.serve(admission_, visitor);
  lock.lock();
  peers_.erase(visitor.connection_id);
}

void Server::kill(const sql::Kill& order) {
  const std::scoped_lock lock(mutex_);
  const auto found = peers_.find(order.connection);
  if (found == peers_.end()) {
    throw Error(Reason::kNotFound, "there is no connection {}.", order.connection);
  }
  const Peer& peer = found->second;
  if (!order.owner.empty() && peer.connection->user() != order.owner) {
    throw Error(Reason::kForbidden, "connection {} is another user's. Only an admin may end it.",
                order.connection);
  }
  if (order.query_only) return peer.connection->cancel_statement();
  peer.socket->close();
}

}  // namespace millrace::mysql
