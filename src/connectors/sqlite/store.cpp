#include "connectors/sqlite/store.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "platform/files.h"

namespace millrace::embedded {
namespace {

namespace fs = std::filesystem;

constexpr const char* kExtension = ".sqlite";
constexpr std::size_t kNameBytesMax = 64;
constexpr auto kReservedNames =
    std::to_array<std::string_view>({"main", "temp", "information_schema", "__internal_schema"});

}  // namespace

Store::Store(fs::path folder, FolderObserver* observer, OutsideFiles outside)
    : folder_(std::move(folder)), observer_(observer), outside_(std::move(outside)) {
  make_folder(folder_);
}

fs::path Store::file_of(const std::string& name) const {
  return outside_.contains(name) ? outside_.at(name) : folder_ / (name + kExtension);
}

std::vector<std::string> Store::names() const {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    if (entry.path().extension() == kExtension) names.push_back(entry.path().stem());
  }
  for (const auto& [name, file] : outside_) {
    if (fs::exists(file)) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

std::optional<fs::path> Store::find(std::string_view name) const {
  for (const std::string& existing : names()) {
    if (equals_ignoring_case(existing, name)) return file_of(existing);
  }
  return std::nullopt;
}

void Store::check_name(std::string_view name) {
  const auto is_allowed = [](unsigned char c) {
    return c >= 0x80 || std::isalnum(c) != 0 || c == '_' || c == '-' || c == '$' || c == ' ';
  };
  if (name.empty() || name.size() > kNameBytesMax || !std::ranges::all_of(name, is_allowed) ||
      !is_utf8(name)) {
    throw Error(Reason::kInvalid,
                "a database's name must be 1 to {} bytes of letters, digits, spaces, _, - and $.",
                kNameBytesMax);
  }
  if (std::ranges::count(kReservedNames, to_lower(name)) != 0) {
    throw Error(Reason::kInvalid, "the database name {} is reserved. Choose another.", name);
  }
}

fs::path Store::find_or_create(const std::string& name, bool& created) {
  check_name(name);
  const std::optional<fs::path> found = find(name);
  created = !found;
  if (found) return *found;
  fs::path path = file_of(name);
  Database::create(path);
  open_.erase(path);
  return path;
}

bool Store::create(const std::string& name) {
  const std::lock_guard lock(mutex_);
  bool created = false;
  find_or_create(name, created);
  return created;
}

bool Store::drop(const std::string& name) {
  const std::lock_guard lock(mutex_);
  const std::optional<fs::path> path = find(name);
  if (!path) return false;
  if (::unlink(path->c_str()) != 0) throw_file_error("remove", *path);
  for (const char* companion : {"-wal", "-shm"}) ::unlink((path->string() + companion).c_str());
  sync_folder(path->parent_path());
  open_.erase(*path);
  if (observer_ != nullptr) observer_->removed(*path);
  return true;
}

std::shared_ptr<Database> Store::open(const std::string& name) {
  const std::lock_guard lock(mutex_);
  bool created = false;
  const fs::path path = find_or_create(name, created);
  std::shared_ptr<Database> database = open_[path].lock();
  if (database) return database;
  open_[path] = database = std::make_shared<Database>(
      path, observer_ != nullptr ? observer_->observe(path) : std::make_unique<WriteObserver>());
  return database;
}

}  // namespace millrace::embedded
