#include "service/net/listener.h"

#include <chrono>

#include "core/error.h"
#include "platform/log.h"

namespace millrace::net {
namespace {

using boost::asio::ip::tcp;
using boost::system::error_code;

// With no descriptor to spare, accepting again at once would spin.
constexpr std::chrono::milliseconds kPauseAfterFailure{250};

tcp::endpoint loopback_endpoint(const std::string& text, std::uint16_t port) {
  error_code error;
  const auto address =
      boost::asio::ip::make_address(text == "localhost" ? "127.0.0.1" : text, error);
  if (error) {
    throw Error(Reason::kInvalid, "--bind {} is not an IP address. Use 127.0.0.1 or ::1.", text);
  }
  if (!address.is_loopback()) {
    throw Error(Reason::kInvalid,
                "--bind {} is refused: root has no password, so only a loopback address is safe. "
                "Use 127.0.0.1 or ::1.",
                text);
  }
  return {address, port};
}

}  // namespace

Listener::Listener(boost::asio::io_context& context, const std::string& address, std::uint16_t port,
                   std::string_view flag)
    : acceptor_(context), pause_(context) {
  const tcp::endpoint endpoint = loopback_endpoint(address, port);
  try {
    acceptor_ = tcp::acceptor(context, endpoint, /*reuse_addr=*/true);
    port_ = acceptor_.local_endpoint().port();
  } catch (const boost::system::system_error& error) {
    throw Error(Reason::kInvalid, "cannot listen on {} port {}: {}. Choose another with {}.",
                address, port, error.code().message(), flag);
  }
}

void Listener::start(Handler handler) {
  handler_ = std::move(handler);
  accept();
}

void Listener::close() {
  error_code ignored;
  acceptor_.close(ignored);
  pause_.cancel();
}

void Listener::accept() {
  acceptor_.async_accept([this](const error_code& error, tcp::socket socket) {
    if (!acceptor_.is_open()) return;
    if (error) {
      log::warning("cannot accept a connection on port {}: {}", port_, error.message());
      pause_.expires_after(kPauseAfterFailure);
      pause_.async_wait([this](const error_code& /*error*/) { accept(); });
      return;
    }
    accept();
    error_code ignored;
    socket.set_option(tcp::no_delay(true), ignored);
    socket.set_option(tcp::socket::keep_alive(true), ignored);
    handler_(std::move(socket));
  });
}

void run(boost::asio::io_context& context) {
  while (!context.stopped()) {
    try {
      context.run();
    } catch (const std::exception& error) {
      log::error("a connection failed: {}", error.what());
    }
  }
}

}  // namespace millrace::net
