#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "service/net/transport.h"

namespace millrace::net {

// A client's connection.
class Socket : public Transport {
 public:
  virtual const std::string& peer_address() const = 0;
  // Stopped once the client has ended its side, or the socket is closed.
  virtual std::stop_token gone() const = 0;
  // Lets the client read to an end, while it can still send.
  virtual void end_output() = 0;
  // Any thread may call it.
  virtual void close() = 0;
};

struct Service {
  std::size_t connections_max = 0;
  std::string refusal;  // the bytes for a client over that limit
  // Runs on a thread of its own, so it may block. The socket is closed when it ends.
  std::function<void(Socket&)> serve;
};

// A TCP port. One thread does the I/O of all its sockets.
class Server {
 public:
  // Takes the port, or throws. 0 means any free one. `flag` names the option that sets it.
  Server(const std::string& address, std::uint16_t port, std::string_view flag);
  ~Server();

  std::uint16_t port() const;
  // Clients wait in the backlog until now.
  void start(Service service);
  // Closes every socket, and returns once every `serve` has.
  void stop();

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

// Whether the text is `localhost`, or an IP address that only this machine can reach.
bool is_loopback(const std::string& address);
// Whether it is any other IP address.
bool is_reachable_by_others(const std::string& address);

}  // namespace millrace::net
