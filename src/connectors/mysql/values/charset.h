#pragma once

#include <string>
#include <string_view>

namespace millrace::mysql_source {

// Converts text from one of the server's character sets. Thread-safe.
class Charset {
 public:
  virtual ~Charset() = default;
  // Returns either `bytes` itself or a view of `buffer`.
  virtual std::string_view to_utf8(std::string_view bytes, std::string& buffer) const = 0;
};

// The most bytes that a character takes in this set; 0 if the set is unknown.
unsigned max_character_bytes(std::string_view charset);

}  // namespace millrace::mysql_source
