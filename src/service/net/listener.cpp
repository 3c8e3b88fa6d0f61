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

}  // namespace

std::optional<boost::asio::ip::address> parse_address(const std::string& text) {
  error_code error;
  const auto address =
      boost::asio::ip::make_address(text == "localhost" ? "127.0.0.1" : text, error);
  return error ? std::nullopt : std::optional(address);
}

Listener::Listener(boost::asio::io_context& context, const std::string& address, std::uint16_t port,
                   std::string_view flag)
    : acceptor_(context), pause_(context) {
  const auto parsed = parse_address(address);
  if (!parsed) {
    throw Error(Reason::kInvalid, "--bind {} is not an IP address, such as 127.0.0.1 or 0.0.0.0.",
                address);
  }
  try {
    acceptor_ = tcp::acceptor(context, {*parsed, port}, /*reuse_addr=*/true);
    port_ = acceptor_.local_endpoint().port();
  } catch (const boost::system::system_error& error) {
    if (error.code() == boost::system::errc::address_not_available) flag = "--bind";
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

}  // namespace millrace::net
