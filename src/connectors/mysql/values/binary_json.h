#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// MySQL's stored form of JSON.
namespace millrace::mysql_source {

// The server nests no deeper than this.
inline constexpr int kMaxJsonDepth = 100;

struct JsonValue {
  std::uint8_t type = 0;
  std::string_view bytes;  // from the value's start; may run past its end

  // A whole column value. An empty one means null.
  static JsonValue of_document(std::string_view document);
  bool is_object() const;
  bool is_array() const;
};

// An object or an array.
class JsonContainer {
 public:
  explicit JsonContainer(JsonValue value);

  std::size_t size() const { return size_; }
  std::string_view key(std::size_t index) const;
  JsonValue value(std::size_t index) const;

 private:
  std::string_view from(std::size_t offset) const;

  std::string_view bytes_;
  std::size_t offset_bytes_;
  std::size_t size_ = 0;
  std::size_t value_entries_ = 0;
};

// Appends the text that the server prints for the value.
void append_json(std::string& out, JsonValue value);

// Appends the text of `document` as changed by the diffs of a partial update.
void append_patched_json(std::string& out, std::string_view document, std::string_view diffs);

}  // namespace millrace::mysql_source
