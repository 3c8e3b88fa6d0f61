#include "service/engine/folder_layout.h"

#include <sys/stat.h>

#include <cerrno>

#include "persist/job_store.h"

namespace millrace::layout {

std::optional<StoredState> peek_state(const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / kMeta;
  if (struct stat facts{}; ::stat(path.c_str(), &facts) != 0) {
    if (errno == ENOENT) return std::nullopt;
    throw_file_error("open", folder);
  }
  const std::unique_ptr<Folder> meta = open_folder(path);
  return read_state(*open_edit_log(*meta));
}

}  // namespace millrace::layout
