#include "service/mysql/server.h"

#include <map>
#include <mutex>
#include <thread>

#include "core/error.h"
#include "platform/log.h"
#include "service/mysql/connection.h"
#include "service/mysql/socket_transport.h"

// After socket_transport.h, which prepares the way for Asio.
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>

namespace millrace::mysql {
namespace {

// Drivers choose their start-up queries by this number.
constexpr std::string_view kImitatedVersion = "8.0.33";

void refuse_socket(boost::asio::ip::tcp::socket socket, std::string_view message) {
  const std::string payload = error_packet(kTooManyConnections, message);
  std::string frame;
  put_integer(frame, payload.size(), 4);
  frame += payload;
  // A new socket's buffer is empty, so this does not block.
  boost::system::error_code ignored;
  socket.write_some(boost::asio::buffer(frame), ignored);
  log::warning("{}", message);
}

}  // namespace

class Server::Parts {
 public:
  explicit Parts(ServerOptions options)
      : options_(std::move(options)),
        listener_(context_, options_.address, options_.port, "--port") {}

  std::uint16_t port() const { return listener_.port(); }

  void start(sql::SessionFactory open_session) {
    open_session_ = std::move(open_session);
    listener_.start([this](boost::asio::ip::tcp::socket socket) { admit(std::move(socket)); });
    io_thread_ = std::jthread([this] { net::run(context_); });
  }

  // Each connection's thread counts as work, so the I/O thread outlasts them all.
  void stop() {
    if (!io_thread_.joinable()) return;
    boost::asio::post(context_, [this] {
      listener_.close();
      for (const auto& [id, peer] : peers_) peer.transport->close();
    });
    io_thread_.join();
  }

 private:
  struct Peer {
    std::shared_ptr<SocketTransport> transport;
    std::shared_ptr<Connection> connection;
    std::jthread thread;
  };

  void admit(boost::asio::ip::tcp::socket socket) {
    if (peers_.size() >= options_.limits.connections) {
      refuse_socket(std::move(socket),
                    fmt::format("too many connections: the limit is {}. Close some.",
                                options_.limits.connections));
      return;
    }
    const std::scoped_lock lock(mutex_);
    do {
      ++last_id_;
    } while (last_id_ == 0 || peers_.contains(last_id_));
    Peer peer{std::make_shared<SocketTransport>(std::move(socket))};
    peer.connection = std::make_shared<Connection>(*peer.transport, options_.limits,
                                                   client_with(last_id_), open_session_);
    peer.thread = std::jthread([this, id = last_id_, connection = peer.connection,
                                work = boost::asio::make_work_guard(context_)] {
      connection->serve();
      boost::asio::post(context_, [this, id] { remove(id); });
    });
    peer.transport->start([connection = peer.connection] { connection->abandon(); });
    peers_.emplace(last_id_, std::move(peer));
  }

  sql::Client client_with(std::uint32_t id) {
    return {
        .connection_id = id,
        .server_version = fmt::format("{}-millrace-{}", kImitatedVersion, options_.product_version),
        .kill = [this](const sql::Kill& order) { kill(order); }};
  }

  void remove(std::uint32_t id) {
    peers_.at(id).transport->close();
    const std::scoped_lock lock(mutex_);
    peers_.erase(id);
  }

  void kill(const sql::Kill& order) {
    const std::scoped_lock lock(mutex_);
    const auto found = peers_.find(order.connection);
    if (found == peers_.end()) {
      throw Error(Reason::kNotFound, "there is no connection {}.", order.connection);
    }
    if (order.query_only) {
      found->second.connection->cancel_statement();
    } else {
      boost::asio::post(context_, [transport = found->second.transport] { transport->close(); });
    }
  }

  ServerOptions options_;
  sql::SessionFactory open_session_;
  boost::asio::io_context context_;
  net::Listener listener_;
  std::uint32_t last_id_ = 0;
  // Only the I/O thread changes peers_, under the lock. Other threads take it to read.
  std::mutex mutex_;
  std::map<std::uint32_t, Peer> peers_;
  std::jthread io_thread_;
};

Server::Server(ServerOptions options) : parts_(std::make_unique<Parts>(std::move(options))) {}
Server::~Server() { stop(); }
std::uint16_t Server::port() const { return parts_->port(); }
void Server::start(sql::SessionFactory open_session) { parts_->start(std::move(open_session)); }
void Server::stop() { parts_->stop(); }

}  // namespace millrace::mysql
