#include "platform/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <limits>
#include <system_error>

#include "core/error.h"
#include "core/text.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

Descriptor open_file(const fs::path& path, int flags) {
  Descriptor file(::open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file) throw_file_error("open", path);
  return file;
}

std::string read_up_to(const Descriptor& file, const fs::path& path, std::size_t limit) {
  std::string bytes;
  std::array<char, 65536> buffer{};
  while (bytes.size() < limit) {
    const ssize_t count = ::read(file.get(), buffer.data(), buffer.size());
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw_file_error("read", path);
    if (count > 0) bytes.append(buffer.data(), count);
  }
  return bytes;
}

class PosixFile final : public AppendFile {
 public:
  explicit PosixFile(fs::path path)
      : path_(std::move(path)), file_(open_file(path_, O_WRONLY | O_CREAT | O_TRUNC)) {}

  void append(std::string_view bytes) override { write_all(file_, bytes, path_.parent_path()); }
  void sync() override {
    if (::fdatasync(file_.get()) != 0) throw_file_error("sync a file in", path_.parent_path());
  }

 private:
  fs::path path_;  // as it was made: it may have been renamed since
  Descriptor file_;
};

class PosixFolder final : public Folder {
 public:
  explicit PosixFolder(fs::path path) : path_(std::move(path)) { make_folder(path_); }

  std::optional<std::string> read(const std::string& name) override {
    return read_file(path_ / name);
  }
  std::unique_ptr<AppendFile> create(const std::string& name) override {
    return std::make_unique<PosixFile>(path_ / name);
  }
  void rename(const std::string& from, const std::string& to) override {
    if (std::rename((path_ / from).c_str(), (path_ / to).c_str()) != 0) {
      throw_file_error("rename", path_ / from);
    }
    sync_folder(path_);
  }
  std::string describe(const std::string& name) const override { return path_ / name; }

 private:
  fs::path path_;
};

}  // namespace

void throw_file_error(std::string_view verb, const fs::path& path) {
  const int code = errno;
  if (code == ENOSPC || code == EDQUOT || code == EFBIG) {
    throw Error(Reason::kDiskFull, "cannot {} {}: the disk is full. Free some space.", verb,
                path.string());
  }
  throw Error(Reason::kStorageError, "cannot {} {}: {}.", verb, path.string(),
              std::generic_category().message(code));
}

void write_all(const Descriptor& file, std::string_view bytes, const fs::path& folder) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file.get(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) throw_file_error("write in", folder);
    if (count > 0) bytes.remove_prefix(count);
  }
}

std::unique_ptr<Folder> open_folder(const fs::path& path) {
  return std::make_unique<PosixFolder>(path);
}

void make_folder(const fs::path& path) {
  fs::path made;
  for (const fs::path& part : fs::absolute(path)) {
    const fs::path parent = made;
    made /= part;
    if (std::error_code ignored; fs::is_directory(made, ignored)) continue;
    if (::mkdir(made.c_str(), ACCESSPERMS) != 0 && (errno != EEXIST || !fs::is_directory(made)))
      throw_file_error("create the folder", made);
    sync_folder(parent);
  }
}

void sync_folder(const fs::path& path) {
  if (::fsync(open_file(path, O_RDONLY | O_DIRECTORY).get()) != 0) throw_file_error("sync", path);
}

void sync_file(const fs::path& path) {
  if (::fsync(open_file(path, O_RDONLY).get()) != 0) throw_file_error("sync", path);
}

std::optional<std::string> read_file(const fs::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && errno == ENOENT) return std::nullopt;
  if (!file) throw_file_error("open", path);
  return read_up_to(file, path, std::numeric_limits<std::size_t>::max());
}

std::string read_first_line(const fs::path& path) {
  constexpr std::size_t kLineBytesMax = 4096;
  return std::string(
      first_line(read_up_to(open_file(path, O_RDONLY | O_NONBLOCK), path, kLineBytesMax)));
}

Descriptor try_lock_file(const fs::path& path) {
  Descriptor file = open_file(path, O_RDWR | O_CREAT);
  if (::flock(file.get(), LOCK_EX | LOCK_NB) == 0) return file;
  if (errno != EWOULDBLOCK) throw_file_error("lock", path);
  return Descriptor();
}

}  // namespace millrace
