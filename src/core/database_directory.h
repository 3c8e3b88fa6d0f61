#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/table_locks.h"

namespace millrace {

// Where the embedded databases are. Safe to share between threads.
class DatabaseDirectory {
 public:
  virtual ~DatabaseDirectory() = default;
  // In alphabetical order.
  virtual std::vector<std::string> names() const = 0;
  // The SQLite file of a database, whose name is matched ignoring case.
  virtual std::optional<std::filesystem::path> find(std::string_view name) const = 0;

  TableLocks& locks() const { return locks_; }

 private:
  mutable TableLocks locks_;
};

}  // namespace millrace
