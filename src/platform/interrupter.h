#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <set>

#include "core/time.h"
#include "platform/descriptor.h"

namespace millrace {

// Ends the blocking calls of a group of connections, from any thread, by shutting their sockets.
class Interrupter {
 public:
  // Keeps a socket in the group while it lives. It holds a duplicate, so a library may close its
  // own descriptor at any time without another socket being hit in its place.
  class Watch {
   public:
    Watch(Interrupter& group, int socket);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

    // Interrupts this one alone.
    void shut_down() const;

   private:
    Interrupter& group_;
    Descriptor socket_;
  };

  void interrupt();
  // Both throw kCanceled once interrupted.
  void check() const;
  void sleep(Duration duration) const;

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  bool interrupted_ = false;
  std::set<int> sockets_;
};

// Lets one thread end another's wait for a socket.
class SocketWaiter {
 public:
  SocketWaiter();
  // Ends the present or the next wait.
  void wake();
  // True if the socket has something to read or has failed; false if woken or out of time.
  bool wait_readable(int socket, Duration patience);

 private:
  Descriptor event_;
};

}  // namespace millrace
