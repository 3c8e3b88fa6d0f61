#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/database_directory.h"
#include "core/text.h"
#include "platform/sqlite.h"
#include "support/machine.h"

namespace millrace::sql {

class ScratchDatabases final : public DatabaseDirectory {
 public:
  sqlite::Connection create(const std::string& name, const std::string& sql) {
    const std::filesystem::path& file = files_[name] = folder_ / (name + ".sqlite");
    std::filesystem::remove(file);
    sqlite::Connection connection(file, sqlite::Connection::Mode::kCreate);
    connection.execute("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;" + sql);
    return connection;
  }
  std::vector<std::string> names() const override {
    std::vector<std::string> all;
    all.reserve(files_.size());
    for (const auto& [name, file] : files_) all.push_back(name);
    return all;
  }
  std::optional<std::filesystem::path> find(std::string_view name) const override {
    const auto found = files_.find(to_lower(name));
    return found == files_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  harness::ScratchFolder folder_;
  std::map<std::string, std::filesystem::path> files_;
};

}  // namespace millrace::sql
