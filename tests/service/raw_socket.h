#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "support/failure.h"

namespace millrace::harness {

// A connection to a server of the test's own, for bytes that no client library would send.
class RawSocket {
 public:
  explicit RawSocket(std::uint16_t port) : socket_(::socket(AF_INET, SOCK_STREAM, 0)) {
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    if (::connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0) {
      fail("cannot connect to port {}", port);
    }
  }
  ~RawSocket() { ::close(socket_); }
  RawSocket(const RawSocket&) = delete;
  RawSocket& operator=(const RawSocket&) = delete;

  void send(std::string_view bytes) const {
    ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }

  std::string read_until_closed() const {
    std::string all;
    std::array<char, 4096> block{};
    for (ssize_t size = 0; (size = ::read(socket_, block.data(), block.size())) > 0;) {
      all.append(block.data(), size);
    }
    return all;
  }

 private:
  int socket_;
};

}  // namespace millrace::harness
