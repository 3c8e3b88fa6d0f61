#include "service/mysql/socket_transport.h"

#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>

namespace millrace::mysql {
namespace {

// Beyond this, reading waits for the connection's thread to catch up.
constexpr std::size_t kMaxReadAheadBytes = std::size_t{64} << 10;

}  // namespace

SocketTransport::SocketTransport(boost::asio::ip::tcp::socket socket)
    : socket_(std::move(socket)), executor_(socket_.get_executor()) {}

void SocketTransport::start(std::function<void()> on_closed) {
  on_closed_ = std::move(on_closed);
  receive();
}

void SocketTransport::close() {
  boost::system::error_code ignored;
  socket_.close(ignored);
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
  }
  changed_.notify_all();
  if (on_closed_) std::exchange(on_closed_, nullptr)();
}

void SocketTransport::receive() {
  const auto received = [this, self = shared_from_this()](const boost::system::error_code& error,
                                                          std::size_t size) {
    if (error) {
      close();
      return;
    }
    std::unique_lock lock(mutex_);
    input_.append(block_.data(), size);
    const bool go_on = receiving_ = input_.size() < kMaxReadAheadBytes;
    lock.unlock();
    changed_.notify_all();
    if (go_on) receive();
  };
  socket_.async_read_some(boost::asio::buffer(block_), received);
}

bool SocketTransport::read(std::string& into, std::size_t most, std::optional<Instant> deadline) {
  std::unique_lock lock(mutex_);
  const auto ready = [this] { return closed_ || !input_.empty(); };
  if (!deadline) {
    changed_.wait(lock, ready);
  } else if (!changed_.wait_until(lock, *deadline, ready)) {
    return false;
  }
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
    if (error) close();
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
    boost::asio::post(executor_, [self = shared_from_this()] { self->close(); });
    changed_.wait(lock, done);
    throw Disconnected("the client stopped reading");
  }
  if (closed_) throw Disconnected("the connection was closed");
}

}  // namespace millrace::mysql
