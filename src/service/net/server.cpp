#include "service/net/server.h"

#include <map>
#include <thread>

#include "platform/log.h"
#include "service/net/socket_transport.h"

// After socket_transport.h, which prepares the way for Asio.
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>

namespace millrace::net {

class Server::Parts {
 public:
  Parts(const std::string& address, std::uint16_t port, std::string_view flag)
      : listener_(context_, address, port, flag) {}

  std::uint16_t port() const { return listener_.port(); }

  void start(Service service) {
    service_ = std::move(service);
    listener_.start([this](boost::asio::ip::tcp::socket socket) { admit(std::move(socket)); });
    io_thread_ = std::jthread([this] { run(); });
  }

  // Each connection's thread counts as work, so the I/O thread outlasts them all.
  void stop() {
    if (!io_thread_.joinable()) return;
    boost::asio::post(context_, [this] {
      listener_.close();
      for (const auto& [socket, thread] : peers_) socket->close();
    });
    io_thread_.join();
  }

 private:
  void run() {
    while (!context_.stopped()) guarded([this] { context_.run(); });
  }

  void guarded(const std::function<void()>& work) const {
    try {
      work();
    } catch (const Disconnected& reason) {
      log::debug("a connection to port {} ended: {}", port(), reason.what());
    } catch (const std::exception& error) {
      log::error("a connection to port {} failed: {}", port(), error.what());
    }
  }

  void admit(boost::asio::ip::tcp::socket accepted) {
    if (peers_.size() >= service_.connections_max) {
      // A new socket's buffer is empty, so this does not block.
      boost::system::error_code ignored;
      accepted.write_some(boost::asio::buffer(service_.refusal), ignored);
      log::warning("port {} refused a connection: it has its limit of {}", port(), peers_.size());
      return;
    }
    const auto socket = std::make_shared<SocketTransport>(std::move(accepted));
    std::jthread thread([this, socket, work = boost::asio::make_work_guard(context_)] {
      guarded([&] { service_.serve(*socket); });
      socket->close();
      boost::asio::post(context_, [this, socket] { peers_.erase(socket); });
    });
    peers_.emplace(socket, std::move(thread));
    socket->start();
  }

  Service service_;
  boost::asio::io_context context_;
  Listener listener_;
  std::map<std::shared_ptr<SocketTransport>, std::jthread> peers_;  // for the I/O thread alone
  std::jthread io_thread_;
};

Server::Server(const std::string& address, std::uint16_t port, std::string_view flag)
    : parts_(std::make_unique<Parts>(address, port, flag)) {}
Server::~Server() { stop(); }
std::uint16_t Server::port() const { return parts_->port(); }
void Server::start(Service service) { parts_->start(std::move(service)); }
void Server::stop() { parts_->stop(); }

bool is_loopback(const std::string& address) {
  const auto parsed = parse_address(address);
  return parsed && parsed->is_loopback();
}

bool is_reachable_by_others(const std::string& address) {
  return parse_address(address) && !is_loopback(address);
}

}  // namespace millrace::net
