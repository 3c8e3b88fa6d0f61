#pragma once

#include <array>
#include <condition_variable>
#include <memory>
#include <mutex>

#include "service/net/listener.h"
#include "service/net/server.h"

// This header brings in Asio, which is slow to compile: include it from .cpp files only.
namespace millrace::net {

// Gives a connection's thread blocking calls on a socket that only the I/O thread touches.
//
// It keeps reading while a statement runs, which is how a client that vanishes is noticed.
class SocketTransport final : public Socket, public std::enable_shared_from_this<SocketTransport> {
 public:
  explicit SocketTransport(boost::asio::ip::tcp::socket socket);

  // For the I/O thread.
  void start() { receive(); }

  const std::string& peer_address() const override { return peer_address_; }
  std::stop_token gone() const override { return gone_.get_token(); }
  void end_output() override;
  void close() override;
  bool read(std::string& into, std::size_t most, Instant deadline) override;
  void write(std::string_view bytes, Instant deadline) override;

 private:
  // These are for the I/O thread.
  void receive();
  void end_input();
  void close_now();

  boost::asio::ip::tcp::socket socket_;
  boost::asio::ip::tcp::socket::executor_type executor_;
  std::string peer_address_;
  std::stop_source gone_;
  std::array<char, std::size_t{16} << 10> block_{};

  std::mutex mutex_;  // guards all below
  std::condition_variable changed_;
  std::string input_;
  bool receiving_ = true;
  bool sending_ = false;
  bool input_ended_ = false;
  bool closed_ = false;
};

}  // namespace millrace::net
