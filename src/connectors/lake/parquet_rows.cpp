#include "connectors/lake/parquet_rows.h"

#include <fmt/core.h>

#include "connectors/lake/storage.h"

namespace millrace::lake {

ParquetRows::ParquetRows(duck::Session& session, const std::string& sql, Fields fields,
                         Options options)
    : session_(session), fields_(std::move(fields)), options_(std::move(options)) {
  session_.set_task("read " + options_.path);
  session_.start(sql);
}

bool ParquetRows::next(RowBatch& rows) {
  rows.reset(std::max<std::size_t>(fields_.size(), 1));
  positions_.clear();
  while (rows.empty()) {
    const duck::Chunk chunk = session_.next();
    if (!chunk) break;
    convert(chunk, rows);
  }
  if (options_.rows && (rows.empty() ? position_ != *options_.rows : position_ > *options_.rows)) {
    throw_damaged(options_.path, fmt::format("it does not have the {} rows that its table records",
                                             *options_.rows));
  }
  return !rows.empty();
}

void ParquetRows::convert(const duck::Chunk& chunk, RowBatch& rows) {
  std::vector<duck::Column> columns;
  std::vector<ValueView> in_place_of_null(fields_.size());
  columns.reserve(fields_.size());
  for (const Field& field : fields_)
    columns.emplace_back(duckdb_data_chunk_get_vector(chunk.get(), columns.size()), field);
  for (const auto& [place, value] : options_.constants) in_place_of_null[place] = value.view();
  const std::size_t count = duckdb_data_chunk_get_size(chunk.get());
  for (std::size_t row = 0; row < count; ++row, ++position_) {
    if (!options_.wants(position_)) continue;
    positions_.push_back(position_);
    if (columns.empty()) rows.append({});
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (columns[i].is_null(row)) {
        rows.append(in_place_of_null[i]);
      } else if (is_list_of_cells(fields_[i])) {
        rows.append(
            ValueView::text(columns[i].list_as_json(row, fields_[i].children[0], printer_)));
      } else {
        const Cell cell = columns[i].get(row);
        rows.append(fields_[i].has_nanoseconds() ? ValueView::text(cell.bytes)
                                                 : printer_.print(fields_[i], cell));
      }
    }
  }
}

}  // namespace millrace::lake
