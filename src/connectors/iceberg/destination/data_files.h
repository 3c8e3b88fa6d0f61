#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "connectors/iceberg/destination/key_index.h"
#include "connectors/lake/parquet_writer.h"

namespace millrace::iceberg::destination {

// A row of the staging file's `files`.
struct DataFile {
  std::int64_t id = 0;
  std::string path;   // as the table records it
  std::string place;  // where it is
  std::int64_t rows = 0;
  std::int64_t dead = 0;
  std::int64_t weight = 0;                     // roughly, its bytes when unpacked
  std::optional<lake::FileFacts> unpublished;  // until a snapshot has it
};

std::vector<DataFile> list_files(Turn& turn, const Sheet& sheet);
DataFile find_file(Turn& turn, std::int64_t id);
// Gives its id.
std::int64_t store_file(Turn& turn, const Sheet& sheet, const DataFile& file);
// Its runs must be gone, or go with it.
void forget_file(Turn& turn, std::int64_t id);

// A file that has been written, and that no sheet has yet.
struct NewFile {
  DataFile file;
  std::vector<Run> runs;
};

// Needs no turn, so that chunks can make their files side by side.
class FileMaker {
 public:
  FileMaker(Site& site, const TableName& table, const Sheet& sheet);

  // No key may come twice.
  void append(const RowBatch& rows, std::span<const std::uint32_t> indexes);
  bool is_full() const { return writer_.is_full(); }
  NewFile finish() &&;

 private:
  Site::Files files_;
  const Sheet& sheet_;
  RowCodec codec_;
  lake::ParquetWriter writer_;
  std::vector<Run> runs_;
};

// Of files with these weights, some that are small and many enough to be merged; or none.
// Merging only those of a like size rewrites each row a few times at most.
std::vector<std::size_t> crowded_tier(const std::vector<std::int64_t>& weights);

}  // namespace millrace::iceberg::destination
