#pragma once

#include <cstddef>
#include <filesystem>

namespace millrace {

struct BackupReport {
  std::size_t databases = 0;
  std::size_t jobs = 0;
};

// Copies a data folder, which may be in use, to a new or empty folder. The copy's jobs are paused.
// Durable when it returns. After a failure nothing is left, and after a crash nothing that opens.
BackupReport back_up(const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace millrace
