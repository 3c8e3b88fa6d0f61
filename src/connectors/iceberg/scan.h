#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "connectors/iceberg/deletes.h"
#include "connectors/lake/parquet_file.h"
#include "core/table_provider.h"

namespace millrace::iceberg {

// The rows of one data file, whatever delete files say.
class DataFileRows {
 public:
  // `name_mapping` is for a file without field ids.
  DataFileRows(lake::duck::Session& session, lake::Storage& storage, const ContentFile& file,
               std::string path, const Fields& fields, const Fields& name_mapping,
               const Patience& patience, std::function<bool(std::int64_t)> wants);

  bool next(RowBatch& rows) { return rows_->next(rows); }
  const std::vector<std::int64_t>& positions() const { return rows_->positions(); }

 private:
  lake::ParquetFile parquet_;
  std::optional<lake::ParquetRows> rows_;
};

// The live rows of `files.data`, file after file.
class Scan final : public RowCursor {
 public:
  Scan(LoadedTable table, LiveFiles files, Fields fields, Patience patience);

  bool next(RowBatch& rows) override;
  // Where those rows are.
  const ContentFile& file() const { return *files_.data.at(opened_ - 1); }
  const std::vector<std::int64_t>& positions() const { return positions_; }

 private:
  void open_next();
  bool read_some(RowBatch& rows);

  LoadedTable table_;
  LiveFiles files_;
  Fields fields_;
  Patience patience_;
  std::optional<PositionDeletes> position_deletes_;
  EqualityDeletes equality_deletes_{*table_, files_, patience_};
  std::optional<lake::duck::Session> session_;
  std::size_t opened_ = 0;
  std::optional<DataFileRows> reader_;
  bool tests_equality_ = false;
  RowBatch untested_;
  std::vector<std::int64_t> positions_;
};

}  // namespace millrace::iceberg
