#pragma once

#include <array>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>

#include "service/mysql/transport.h"
#include "service/net/listener.h"

// This header brings in Asio, which is slow to compile: include it from .cpp files only.
namespace millrace::mysql {

// Gives a connection's thread blocking calls on a socket that only the I/O thread touches.
//
// It keeps reading while a statement runs, which is how a client that vanishes is noticed.
class SocketTransport final : public Transport,
                              public std::enable_shared_from_this<SocketTransport> {
 public:
  explicit SocketTransport(boost::asio::ip::tcp::socket socket);

  // For the I/O thread. `on_closed` is called there, once, when either side closes the stream.
  void start(std::function<void()> on_closed);
  void close();

  bool read(std::string& into, std::size_t most, std::optional<Instant> deadline) override;
  void write(std::string_view bytes, Instant deadline) override;

 private:
  void receive();

  boost::asio::ip::tcp::socket socket_;
  boost::asio::ip::tcp::socket::executor_type executor_;
  std::function<void()> on_closed_;
  std::array<char, std::size_t{16} << 10> block_{};

  std::mutex mutex_;  // guards all below
  std::condition_variable changed_;
  std::string input_;
  bool receiving_ = true;
  bool sending_ = false;
  bool closed_ = false;
};

}  // namespace millrace::mysql
