#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <random>

#include "connectors/lake/paths.h"
#include "connectors/lake/storage.h"
#include "core/error.h"
#include "platform/files.h"

namespace millrace::lake {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFileScheme = "file://";

class LocalStorage final : public Storage {
 public:
  using Storage::Storage;

  std::optional<std::string> read(const std::string& path, const Patience& patience) override {
    const Descriptor file = open(path, patience);
    return file ? std::optional(read_all(file, path)) : std::nullopt;
  }

  Descriptor open(const std::string& path, const Patience& /*patience*/) override {
    // Without O_NONBLOCK, a pipe in a file's place would hold the thread for ever.
    Descriptor file(::open(confined(path).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (!file && (errno == ENOENT || errno == ENOTDIR)) return file;
    struct stat facts {};
    if (!file || ::fstat(file.get(), &facts) != 0) throw_file_error("open", path);
    if (!S_ISREG(facts.st_mode)) throw_damaged(path, "it is no ordinary file");
    return file;
  }

  Listing list(const std::string& folder, const Patience& /*patience*/) override {
    Listing found;
    std::error_code error;
    for (fs::directory_iterator at(confined(folder), error);
         !error && at != fs::directory_iterator(); at.increment(error)) {
      std::error_code gone;
      (at->is_directory(gone) ? found.folders : found.files).push_back(at->path().filename());
    }
    if (error && error.value() != ENOENT && error.value() != ENOTDIR) {
      throw Error(Reason::kStorageError, "cannot list {}: {}.", folder, error.message());
    }
    return found;
  }

  std::int64_t write(const std::string& path, const std::function<void(const Descriptor&)>& fill,
                     const Patience& /*patience*/) override {
    const fs::path place = confined(path);
    const std::int64_t size = make_file(place, fill);
    sync_folder(place.parent_path());
    return size;
  }

  void put(const std::string& path, std::string_view bytes, const Patience& /*patience*/) override {
    const fs::path place = confined(path);
    if (::rename(make_beside(place, bytes).c_str(), place.c_str()) != 0)
      throw_file_error("write", place);
    sync_folder(place.parent_path());
  }

  // Unlike a rename, a link fails if the name is taken.
  bool put_new(const std::string& path, std::string_view bytes,
               const Patience& /*patience*/) override {
    const fs::path place = confined(path);
    const fs::path unfinished = make_beside(place, bytes);
    const bool linked = ::link(unfinished.c_str(), place.c_str()) == 0;
    if (!linked && errno != EEXIST) throw_file_error("write", place);
    ::unlink(unfinished.c_str());
    sync_folder(place.parent_path());
    return linked;
  }

  void remove(const std::string& path, const Patience& /*patience*/) override {
    const fs::path place = confined(path.substr(0, path.rfind('/'))) / file_name(path);
    if (::unlink(place.c_str()) != 0 && errno != ENOENT) throw_file_error("remove", path);
  }

 private:
  // Symbolic links are followed first, so that none leads out.
  fs::path confined(const std::string& path) const {
    if (!is_within(path, root()) || path.find('\0') != std::string::npos) throw_outside(path);
    std::error_code error;
    const fs::path top = fs::weakly_canonical(root().substr(kFileScheme.size()), error);
    fs::path place = error ? "" : fs::weakly_canonical(path.substr(kFileScheme.size()), error);
    if (error) throw Error(Reason::kStorageError, "cannot open {}: {}.", path, error.message());
    if (!is_within(place.native(), top.native())) throw_outside(path);
    return place;
  }

  static std::int64_t make_file(const fs::path& place,
                                const std::function<void(const Descriptor&)>& fill) {
    make_folder(place.parent_path());
    const Descriptor file(
        ::open(place.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE));
    if (!file) throw_file_error("create", place);
    try {
      fill(file);
      if (::fdatasync(file.get()) != 0) throw_file_error("sync", place);
    } catch (...) {
      ::unlink(place.c_str());
      throw;
    }
    return ::lseek(file.get(), 0, SEEK_END);
  }

  static fs::path make_beside(const fs::path& place, std::string_view bytes) {
    fs::path unfinished =
        place.parent_path() / fmt::format(".{:x}{}", std::random_device()(), kUnfinishedSuffix);
    make_file(unfinished,
              [&](const Descriptor& file) { write_all(file, bytes, place.parent_path()); });
    return unfinished;
  }
};

}  // namespace

std::shared_ptr<Storage> open_local_storage(std::string root) {
  return std::make_shared<LocalStorage>(std::move(root));
}

}  // namespace millrace::lake
