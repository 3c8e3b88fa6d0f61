#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "connectors/mysql/binlog/event.h"
#include "platform/descriptor.h"

namespace millrace::mysql_source {

// The events of one transaction, in memory while they are few and otherwise in a file.
//
// Nothing of a transaction can be applied before its end is read: the binlog may hold rows that a
// later ROLLBACK or ROLLBACK TO undoes, and those of an XA transaction that is only prepared.
class Spool {
 public:
  struct Entry {
    EventType type;
    std::string_view body;  // lasts until the next call
  };

  explicit Spool(std::filesystem::path folder) : folder_(std::move(folder)) {}

  void clear();
  void append(EventType type, std::string_view body);
  std::uint64_t size() const { return file_bytes_ + buffer_.size(); }
  // Goes back to an earlier size.
  void truncate(std::uint64_t size);

  // Stores the events durably under a new name, which it returns, and clears the spool.
  std::string keep();
  // Replaces the contents by those kept. False if there is no such file.
  bool load(const std::string& name);

  // Reads the events in order, once. No more may be appended after the first call.
  std::optional<Entry> next();

 private:
  void spill();
  std::string_view read(std::size_t size);

  std::filesystem::path folder_;
  std::string buffer_;  // while appending, what follows the file; then, what was read from it
  Descriptor file_;
  std::uint64_t file_bytes_ = 0;
  bool reading_ = false;
  std::size_t buffer_read_ = 0;
  std::uint64_t file_read_ = 0;
};

}  // namespace millrace::mysql_source
