#pragma once

// Asio 1.74 uses std::exchange without including its header.
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

// This header brings in Asio, which is slow to compile: include it from .cpp files only.
namespace millrace::net {

// A listening TCP socket. After construction, use it only on the thread that runs its context.
class Listener {
 public:
  using Handler = std::function<void(boost::asio::ip::tcp::socket)>;

  // Binds at once; port 0 means any free one. `flag` names the option to change if that fails.
  Listener(boost::asio::io_context& context, const std::string& address, std::uint16_t port,
           std::string_view flag);

  std::uint16_t port() const { return port_; }
  void start(Handler handler);
  void close();

 private:
  void accept();

  boost::asio::ip::tcp::acceptor acceptor_;
  boost::asio::steady_timer pause_;
  std::uint16_t port_ = 0;
  Handler handler_;
};

// An IP address, or `localhost`.
std::optional<boost::asio::ip::address> parse_address(const std::string& text);

}  // namespace millrace::net
