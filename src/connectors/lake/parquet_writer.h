#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "connectors/lake/duck.h"
#include "connectors/lake/file_facts.h"
#include "connectors/lake/storage.h"
#include "core/row_batch.h"

namespace millrace::lake {

// Gathers the rows of one Parquet file in memory, with their counts and bounds. Of nested fields it
// takes flat lists.
class ParquetWriter {
 public:
  // What a bound of text or bytes is usually cut to.
  static constexpr std::size_t kShortBounds = 48;

  ParquetWriter(Fields fields, const Patience& patience, std::size_t bound_bytes = kShortBounds);

  // False if a value does not fit its field; the writer must then be discarded.
  bool append(const RowBatch& rows, std::span<const std::uint32_t> indexes);
  bool append(const RowBatch& rows);
  std::int64_t rows() const { return rows_; }
  std::size_t unpacked_bytes() const { return bytes_; }
  // Whether the file is as large as memory allows.
  bool is_full() const;

  FileFacts write(Storage& storage, const std::string& path) &&;

 private:
  struct Tally {
    std::int64_t nulls = 0;
    std::int64_t nans = 0;
    std::optional<std::string> lower;
    std::optional<std::string> upper;
  };

  static void destroy(duckdb_appender* appender) { duckdb_appender_destroy(appender); }
  bool fill(duckdb_vector vector, std::size_t column, const RowBatch& rows,
            std::span<const std::uint32_t> indexes);
  bool fill_list(duckdb_vector vector, std::size_t column, const RowBatch& rows,
                 std::span<const std::uint32_t> indexes);
  void widen(std::size_t column, const Cell& lowest, const Cell& highest);
  ColumnFacts facts_of(std::size_t column) const;

  Fields fields_;
  Patience patience_;
  std::size_t bound_bytes_;
  std::string ids_;  // as DuckDB is told them
  duck::Session session_;
  duck::Owned<duckdb_appender, destroy> appender_;
  duck::Chunk chunk_;
  std::vector<Tally> tallies_;
  std::int64_t rows_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace millrace::lake
