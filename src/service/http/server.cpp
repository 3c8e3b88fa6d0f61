#include "service/http/server.h"

#include <fmt/core.h>

#include <array>
#include <thread>

#include "service/net/listener.h"

// After listener.h, which prepares the way for Asio.
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

namespace millrace::http {
namespace {

namespace web = boost::beast::http;
using boost::asio::ip::tcp;
using boost::system::error_code;

struct Site {
  Routes routes;
  Limits limits;
  std::size_t open_connections = 0;
};

// One request and its response. It lives as long as an operation on its socket is pending.
class Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  Exchange(tcp::socket socket, Site& site)
      : socket_(std::move(socket)), timer_(socket_.get_executor()), site_(&site) {
    ++site_->open_connections;
    parser_.header_limit(site.limits.header_bytes);
    parser_.body_limit(site.limits.body_bytes);
  }
  ~Exchange() { --site_->open_connections; }
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;

  void start() {
    timer_.expires_after(site_->limits.exchange_time);
    timer_.async_wait([weak = weak_from_this()](const error_code& /*error*/) {
      error_code ignored;
      if (const auto self = weak.lock()) self->socket_.close(ignored);
    });
    web::async_read(socket_, buffer_, parser_,
                    [self = shared_from_this()](const error_code& error, std::size_t /*size*/) {
                      if (error != web::error::end_of_stream) self->respond(self->answer(error));
                    });
  }

 private:
  Response answer(const error_code& error) const {
    const Limits& limits = site_->limits;
    if (error == web::error::header_limit) {
      return {431, fmt::format("the header is over the limit of {} bytes.\n", limits.header_bytes)};
    }
    if (error == web::error::body_limit) {
      return {413, fmt::format("the body is over the limit of {} bytes.\n", limits.body_bytes)};
    }
    if (error) return {400, "this is not an HTTP request. SQL clients use the other port.\n"};
    const auto method = parser_.get().method_string();
    const auto target = parser_.get().target();
    return site_->routes.answer({method.data(), method.size()}, {target.data(), target.size()});
  }

  void respond(Response answer) {
    response_.result(answer.status);
    response_.set(web::field::content_type, answer.content_type);
    response_.set(web::field::allow, "GET, HEAD");
    response_.set(web::field::cache_control, "no-store");
    response_.keep_alive(false);
    response_.content_length(answer.body.size());
    if (parser_.get().method() != web::verb::head) response_.body() = std::move(answer.body);
    web::async_write(socket_, response_,
                     [self = shared_from_this()](error_code error, std::size_t /*size*/) {
                       self->socket_.shutdown(tcp::socket::shutdown_send, error);
                       self->drain();
                     });
  }

  // Closing with unread input would reset the connection, and the client would lose the response.
  void drain() {
    socket_.async_read_some(
        boost::asio::buffer(unread_),
        [self = shared_from_this()](const error_code& error, std::size_t /*size*/) {
          if (!error) self->drain();
        });
  }

  tcp::socket socket_;
  boost::asio::steady_timer timer_;
  Site* site_;
  boost::beast::flat_buffer buffer_{std::size_t{64} << 10};
  web::request_parser<web::string_body> parser_;
  web::response<web::string_body> response_;
  std::array<char, 4096> unread_{};
};

}  // namespace

struct Server::Parts {
  Parts(const std::string& address, std::uint16_t port, Site served)
      : site(std::move(served)), listener(context, address, port, "--http-port") {}

  Site site;  // outlives the exchanges, which the context owns
  boost::asio::io_context context;
  net::Listener listener;
  std::jthread thread;
};

Server::Server(const std::string& address, std::uint16_t port, Routes routes, const Limits& limits)
    : parts_(std::make_unique<Parts>(address, port, Site{std::move(routes), limits})) {
  parts_->listener.start([&site = parts_->site](tcp::socket socket) {
    if (site.open_connections >= site.limits.connections) return;
    std::make_shared<Exchange>(std::move(socket), site)->start();
  });
  parts_->thread = std::jthread([&context = parts_->context] { net::run(context); });
}

Server::~Server() { parts_->context.stop(); }

std::uint16_t Server::port() const { return parts_->listener.port(); }

}  // namespace millrace::http
