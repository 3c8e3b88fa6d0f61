#include "service/http/server.h"

// Asio 1.74, which Beast brings in, uses std::exchange without including its header.
#include <utility>

#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>

#include "core/endpoint.h"
#include "core/text.h"
#include "platform/clock.h"

namespace millrace::http {
namespace {

namespace web = boost::beast::http;
using Parser = web::request_parser<web::empty_body>;

constexpr std::size_t kReadBytes = 4096;
constexpr std::string_view kTlsHandshakeRecord = "\x16";
// The pages load nothing from elsewhere, and run no script that is written into them.
constexpr std::string_view kCommonHeaders =
    "Allow: GET, HEAD\r\n"
    "Cache-Control: no-store\r\n"
    "Connection: close\r\n"
    "Content-Security-Policy: default-src 'self'; base-uri 'none'; frame-ancestors 'none'\r\n"
    "X-Content-Type-Options: nosniff\r\n";

std::string to_bytes(const Response& response, bool with_body = true) {
  return fmt::format(
      "HTTP/1.1 {} {}\r\n{}{}Content-Type: {}\r\nContent-Length: {}\r\n\r\n{}", response.status,
      std::string(web::obsolete_reason(web::int_to_status(response.status))), kCommonHeaders,
      response.status == 401 ? "WWW-Authenticate: Basic realm=\"Millrace\", charset=\"UTF-8\"\r\n"
                             : "",
      response.content_type, response.body.size(), with_body ? response.body : "");
}

void read_more(net::Transport& stream, std::string& into, std::size_t most, Instant deadline) {
  if (!stream.read(into, most, deadline)) throw net::Disconnected("the request took too long");
}

// Nothing if the header is sound. No route takes a body, so none is read.
std::optional<Response> read_header(net::Transport& stream, Parser& parser, const Limits& limits,
                                    Instant deadline) {
  parser.header_limit(limits.header_bytes);
  parser.body_limit(limits.body_bytes);
  boost::system::error_code error = web::error::need_more;
  std::string input;
  for (std::size_t parsed = 0; error == web::error::need_more;) {
    read_more(stream, input, kReadBytes, deadline);
    parsed += parser.put(boost::asio::buffer(input) + parsed, error);
    if (parsed > limits.header_bytes) error = web::error::header_limit;
  }
  if (!error) return std::nullopt;
  if (error == web::error::header_limit) {
    return {{431, fmt::format("the header is over the limit of {} bytes.\n", limits.header_bytes)}};
  }
  if (error == web::error::body_limit) {
    return {{413, fmt::format("the body is over the limit of {} bytes.\n", limits.body_bytes)}};
  }
  return {{400, "this is not an HTTP request. SQL clients use the other port.\n"}};
}

Request request_of(const Parser::value_type& header, const net::Socket& socket) {
  const std::string target(header.target());
  const std::size_t mark = std::min(target.find('?'), target.size());
  return {.method = std::string(header.method_string()),
          .path = percent_decoded(target.substr(0, mark)),
          .parameters = url_parameters(target.substr(std::min(mark + 1, target.size()))),
          .host = header.count(web::field::host) != 0
                      ? std::optional(std::string(header[web::field::host]))
                      : std::nullopt,
          .authorization = std::string(header[web::field::authorization]),
          .peer_address = socket.peer_address(),
          .gone = socket.gone()};
}

}  // namespace

Server::Server(ServerOptions options, Handler handler)
    : options_(std::move(options)),
      handler_(std::move(handler)),
      server_(options_.address, options_.port, "--http-port") {
  server_.start({options_.limits.connections, to_bytes({503, "too many connections.\n"}),
                 [this](net::Socket& socket) { serve(socket); }});
}

void Server::serve(net::Socket& socket) const {
  const Instant deadline = system_clock().now() + options_.limits.exchange_time;
  std::string input;
  if (options_.tls != nullptr) read_more(socket, input, 1, deadline);
  if (options_.tls == nullptr) {
    exchange(socket, socket, deadline);
  } else if (input == kTlsHandshakeRecord) {
    net::TlsTransport encrypted(socket, *options_.tls, deadline, input);
    exchange(encrypted, socket, deadline);
    encrypted.end_output(deadline + options_.limits.exchange_time);
  } else {
    socket.write(to_bytes({400, "this port takes only TLS. Use https://.\n"}), deadline);
  }
  // Closing with unread input would reset the connection, and the client would lose the response.
  socket.end_output();
  while (system_clock().now() < deadline && socket.read(input, kReadBytes, deadline)) input.clear();
}

void Server::exchange(net::Transport& stream, const net::Socket& socket, Instant deadline) const {
  Parser parser;
  std::optional<Response> response = read_header(stream, parser, options_.limits, deadline);
  try {
    if (!response) response = handler_(request_of(parser.get(), socket));
  } catch (const std::exception& error) {
    response = {500, std::string(error.what()) + '\n'};
  }
  stream.write(to_bytes(*response, parser.get().method() != web::verb::head),
               system_clock().now() + options_.limits.exchange_time);
}

}  // namespace millrace::http
