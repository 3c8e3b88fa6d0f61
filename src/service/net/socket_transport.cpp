#include "service/net/socket_transport.h"

#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>

namespace millrace::net {
namespace {

// Beyond this, reading waits for the connection's thread to catch up.
constexpr std::size_t kMaxReadAheadBytes = std::size_t{64} << 10;

}  // namespace

SocketTransport::SocketTransport(boost::asio::ip::tcp::socket socket)
    : socket_(std::move(socket)), executor_(socket_.get_executor()) {
  boost::system::error_code ignored;
  peer_address_ = socket_.remote_endpoint(ignored).address().to_string();
}

void SocketTransport::end_output() {
  boost::asio::post(executor_, [self = shared_from_this()] {
    boost::system::error_code ignored;
    self->socket_.shutdown(boost::asio::ip::tcp::socket::shutdown_send, ignored);
  });
}

void SocketTransport::close() {
  boost::asio::post(executor_, [self = shared_from_this()] { self->close_now(); });
}

void SocketTransport::close_now() {
  boost::system::error_code ignored;
  socket_.close(ignored);
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
  }
  end_input();
}

void SocketTransport::end_input() {
  {
    const std::scoped_lock lock(mutex_);
    input_ended_ = true;
  }
  changed_.notify_all();
  gone_.request_stop();
}

void SocketTransport::receive() {
  const auto received = [this, self = shared_from_this()](const boost::system::error_code& error,
                                                          std::size_t size) {
    // A client that has said all it has to may still be waiting for the answer.
    if (error == boost::asio::error::eof) return end_input();
    if (error) return close_now();
    std::unique_lock lock(mutex_);
    input_.append(block_.data(), size);
    const bool go_on = receiving_ = input_.size() < kMaxReadAheadBytes;
    lock.unlock();
    changed_.notify_all();
    if (go_on) receive();
  };
  socket_.async_read_some(boost::asio::buffer(block_), received);
}

bool SocketTransport::read(std::string& into, std::size_t most, Instant deadline) {
  std::unique_lock lock(mutex_);
  const auto ready = [this] { return input_ended_ || !input_.empty(); };
  if (!changed_.wait_until(lock, deadline, ready)) return false;
  if (input_.empty()) throw Disconnected("the connection was closed");
  into.append(input_, 0, most);
  input_.erase(0, most);
  if (!receiving_ && input_.size() < kMaxReadAheadBytes) {
    receiving_ = true;
    boost::asio::post(executor_, [self = shared_from_this()] { self->receive(); });
  }
  return true;
}

void SocketTransport::write(std::string_view bytes, Instant deadline) {
  const auto sent = [this, self = shared_from_this()](const boost::system::error_code& error,
                                                      std::size_t /*size*/) {
    if (error) close_now();
    {
      const std::scoped_lock lock(mutex_);
      sending_ = false;
    }
    changed_.notify_all();
  };
  std::unique_lock lock(mutex_);
  sending_ = true;
  boost::asio::post(executor_, [this, bytes, sent] {
    boost::asio::async_write(socket_, boost::asio::buffer(bytes.data(), bytes.size()), sent);
  });
  const auto done = [this] { return !sending_; };
  if (!changed_.wait_until(lock, deadline, done)) {
    // The write still refers to the caller's bytes, so see it out.
    close();
    changed_.wait(lock, done);
    throw Disconnected("the client stopped reading");
  }
  if (closed_) throw Disconnected("the connection was closed");
}

}  // namespace millrace::net
