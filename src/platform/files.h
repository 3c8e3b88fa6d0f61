#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "platform/descriptor.h"

// Files, behind an interface small enough for a test to lose what was not synced.
// Everything here throws kDiskFull or kStorageError on failure.
namespace millrace {

class AppendFile {
 public:
  virtual ~AppendFile() = default;
  virtual void append(std::string_view bytes) = 0;
  // After a failure, a later success proves nothing about the earlier bytes.
  virtual void sync() = 0;
};

// The files of one folder.
class Folder {
 public:
  virtual ~Folder() = default;
  virtual std::optional<std::string> read(const std::string& name) = 0;
  // Makes an empty file that only its owner can read, in place of any other of that name.
  virtual std::unique_ptr<AppendFile> create(const std::string& name) = 0;
  // Atomic. Durable when it returns.
  virtual void rename(const std::string& from, const std::string& to) = 0;
  virtual std::string describe(const std::string& name) const = 0;
};

// Creates the folder if it is missing.
std::unique_ptr<Folder> open_folder(const std::filesystem::path& path);

// Creates it and its parents, durably.
void make_folder(const std::filesystem::path& path);
void sync_folder(const std::filesystem::path& path);
void sync_file(const std::filesystem::path& path);

std::optional<std::string> read_file(const std::filesystem::path& path);

// The first line of a small file, such as one that holds a password.
std::string read_first_line(const std::filesystem::path& path);

// Locks a file for as long as the descriptor is open. Holds none if another process has the lock.
Descriptor try_lock_file(const std::filesystem::path& path);

void write_all(const Descriptor& file, std::string_view bytes, const std::filesystem::path& folder);

// Throws for `errno`.
[[noreturn]] void throw_file_error(std::string_view verb, const std::filesystem::path& path);

}  // namespace millrace
