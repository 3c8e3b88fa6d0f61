#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "connectors/sqlite/database.h"
#include "core/database_directory.h"

namespace millrace::embedded {

// The databases whose files are kept elsewhere, by name.
using OutsideFiles = std::map<std::string, std::filesystem::path>;

// The folder of embedded databases: one plain SQLite file each. Threads may share it.
class Store final : public DatabaseDirectory {
 public:
  // `observer`, if any, must outlive every database that is opened.
  explicit Store(std::filesystem::path folder, FolderObserver* observer = nullptr,
                 OutsideFiles outside = {});

  std::vector<std::string> names() const override;
  std::optional<std::filesystem::path> find(std::string_view name) const override;

  // Throws kInvalid unless a database may be called this.
  static void check_name(std::string_view name);
  // False if it was there already.
  bool create(const std::string& name);
  // False if it was not there.
  bool drop(const std::string& name);
  // Creates it if it is missing. It is closed when its last user lets go.
  std::shared_ptr<Database> open(const std::string& name);

 private:
  std::filesystem::path file_of(const std::string& name) const;
  std::filesystem::path find_or_create(const std::string& name, bool& created);

  std::filesystem::path folder_;
  FolderObserver* observer_;
  OutsideFiles outside_;
  std::mutex mutex_;
  std::map<std::filesystem::path, std::weak_ptr<Database>> open_;
};

}  // namespace millrace::embedded
