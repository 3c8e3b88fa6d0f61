#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "core/error.h"
#include "platform/files.h"
#include "simulation/model/random.h"

namespace millrace::simulation {

// A disk that keeps no more than it has promised to.
class MemoryFolder final : public Folder {
 public:
  std::optional<std::string> read(const std::string& name) override {
    return files_.contains(name) ? std::optional(files_.at(name)->bytes) : std::nullopt;
  }
  std::unique_ptr<AppendFile> create(const std::string& name) override {
    refuse_if_full();
    return std::make_unique<Handle>(*this, files_[name] = std::make_shared<File>());
  }
  void rename(const std::string& from, const std::string& to) override {
    refuse_if_full();
    files_[to] = files_.extract(from).mapped();
  }
  std::string describe(const std::string& name) const override { return name; }

  // What was not synced is cut short anywhere, and may have a hole.
  void lose_power(Random& random) {
    for (const auto& [name, file] : files_) {
      std::string& bytes = file->bytes;
      bytes.resize(file->synced + random.below(bytes.size() - file->synced + 1));
      if (bytes.size() > file->synced && random.one_in(2)) bytes[file->synced] = '\0';
      file->synced = bytes.size();
    }
  }

  // Asked before each write.
  std::function<bool()> is_full = [] { return false; };

 private:
  struct File {
    std::string bytes;
    std::size_t synced = 0;
  };

  class Handle final : public AppendFile {
   public:
    Handle(MemoryFolder& folder, std::shared_ptr<File> file)
        : folder_(folder), file_(std::move(file)) {}

    void append(std::string_view bytes) override {
      file_->bytes += bytes.substr(0, bytes.size() / 2);
      folder_.refuse_if_full();
      file_->bytes += bytes.substr(bytes.size() / 2);
    }
    void sync() override {
      folder_.refuse_if_full();
      file_->synced = file_->bytes.size();
    }

   private:
    MemoryFolder& folder_;
    std::shared_ptr<File> file_;
  };

  void refuse_if_full() const {
    if (is_full()) throw Error(Reason::kDiskFull, "the disk is full.");
  }

  std::map<std::string, std::shared_ptr<File>> files_;
};

}  // namespace millrace::simulation
