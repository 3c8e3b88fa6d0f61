#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "connectors/lake/cell.h"
#include "connectors/paimon/schema.h"

namespace millrace::paimon {

// The form in which manifests keep partitions and bounds: a count of fields, a bit for each NULL,
// eight bytes for each field, and then what does not fit in those.
class BinaryRow {
 public:
  // `path` is for errors. Both must outlive it.
  BinaryRow(std::string_view bytes, std::string_view path);

  std::size_t size() const { return size_; }
  // The value at `place`, which is of the schema's `column`. Nothing for NULL or a nested value.
  std::optional<lake::Cell> get(std::size_t place, const Schema& schema, std::size_t column) const;

 private:
  std::string_view slice(std::size_t offset, std::size_t size) const;
  std::string_view bytes_in(std::string_view slot) const;

  std::string_view row_;
  std::string_view path_;
  std::size_t size_ = 0;
};

// As in "day=2024-03-09/", or empty for a table that has no partitions.
std::string partition_folder(const BinaryRow& partition, const Schema& schema,
                             std::string_view path);

}  // namespace millrace::paimon
