#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/job_definition.h"
#include "core/patience.h"
#include "platform/descriptor.h"

namespace millrace::lake {

// A file that `put` or `put_new` left half made has a name that ends so.
inline constexpr std::string_view kUnfinishedSuffix = ".millrace-unfinished";

// The files under one root, on a disk or in S3. Paths are normalized, and one that leads outside
// the root is refused. What is written is durable when the call returns. Threads may share it.
class Storage {
 public:
  // Bare names.
  struct Listing {
    std::vector<std::string> files;
    std::vector<std::string> folders;
  };

  explicit Storage(std::string root) : root_(std::move(root)) {}
  virtual ~Storage() = default;
  const std::string& root() const { return root_; }

  // These two give nothing if there is no such file. The descriptor may be of a temporary copy.
  virtual std::optional<std::string> read(const std::string& path, const Patience& patience) = 0;
  virtual Descriptor open(const std::string& path, const Patience& patience) = 0;
  // Empty if there is no such folder.
  virtual Listing list(const std::string& folder, const Patience& patience) = 0;

  // For a file that nothing refers to yet, so that it need not appear at once. Gives its size.
  virtual std::int64_t write(const std::string& path,
                             const std::function<void(const Descriptor&)>& fill,
                             const Patience& patience) = 0;
  // These two are atomic. The second is false if the file was there, even by this very call.
  virtual void put(const std::string& path, std::string_view bytes, const Patience& patience) = 0;
  virtual bool put_new(const std::string& path, std::string_view bytes,
                       const Patience& patience) = 0;
  virtual void remove(const std::string& path, const Patience& patience) = 0;

  // For a file that a table refers to: it is an error if it is missing.
  std::string read_needed(const std::string& path, const Patience& patience);
  Descriptor open_needed(const std::string& path, const Patience& patience);

 protected:
  [[noreturn]] void throw_outside(std::string_view path) const;

 private:
  std::string root_;
};

// Does no I/O. Throws kInvalid for a root or properties that cannot work.
std::shared_ptr<Storage> open_storage(std::string_view root, const Properties& properties);

std::shared_ptr<Storage> open_local_storage(std::string root);
std::shared_ptr<Storage> open_s3_storage(std::string root, const Properties& properties);

// From its start.
std::string read_all(const Descriptor& file, const std::string& path);

[[noreturn]] void throw_damaged(std::string_view path, std::string_view fault);
[[noreturn]] void throw_unreadable(std::string_view path, std::string_view feature);

}  // namespace millrace::lake
