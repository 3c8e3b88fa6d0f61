#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "connectors/paimon/branch.h"

namespace millrace::paimon {

// Where a snapshot marks the deleted rows of its data files.
class DeletionVectors {
 public:
  DeletionVectors() = default;
  DeletionVectors(const Branch& branch, const SnapshotRecord& snapshot, const Patience& patience);

  bool has(const std::string& data_file) const { return places_.contains(data_file); }
  // Nothing if a vector does not say.
  std::optional<std::int64_t> deleted_rows(const std::string& data_file) const;

  // Says by its position whether a row is still there. An index file may lie in the table's index
  // folder or beside its data, so `folder` says which.
  std::function<bool(std::int64_t)> read(const std::string& data_file, lake::Storage& storage,
                                         const std::string& folder, const Patience& patience) const;

 private:
  struct Place {
    std::string index_file;
    std::int64_t offset = 0;
    std::optional<std::int64_t> rows;
  };

  std::map<std::string, Place> places_;
};

}  // namespace millrace::paimon
