#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

#include "core/time.h"

namespace millrace::net {

// Nothing more can be said to the client.
class Disconnected : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A client's byte stream, with blocking calls. Both throw Disconnected once it has closed.
class Transport {
 public:
  virtual ~Transport() = default;
  // Appends from one to `most` bytes. False if none had come by the deadline.
  virtual bool read(std::string& into, std::size_t most, Instant deadline) = 0;
  // Closes the stream if the client has not taken all of it by the deadline.
  virtual void write(std::string_view bytes, Instant deadline) = 0;
};

}  // namespace millrace::net
