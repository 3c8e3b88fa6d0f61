#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "connectors/lake/duck.h"
#include "core/row_batch.h"

namespace millrace::lake {

// The rows of a query that ParquetFile::select wrote, as values that travel.
class ParquetRows {
 public:
  struct Options {
    std::string path;                  // for errors
    std::optional<std::int64_t> rows;  // how many the table says that there are
    // By position. Those that it refuses are never converted.
    std::function<bool(std::int64_t)> wants = [](std::int64_t) { return true; };
    std::map<std::size_t, Value> constants;  // for fields that the file lacks, by their place
  };

  // The session must not be used otherwise until the last row. With no field, rows have one NULL.
  ParquetRows(duck::Session& session, const std::string& sql, Fields fields, Options options);

  // Replaces the contents of `rows` with one or more. False after the last.
  bool next(RowBatch& rows);
  // Of those rows, in the file.
  const std::vector<std::int64_t>& positions() const { return positions_; }

 private:
  void convert(const duck::Chunk& chunk, RowBatch& rows);

  duck::Session& session_;
  Fields fields_;
  Options options_;
  CellPrinter printer_;
  std::int64_t position_ = 0;
  std::vector<std::int64_t> positions_;
};

}  // namespace millrace::lake
