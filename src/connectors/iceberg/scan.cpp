#include "connectors/iceberg/scan.h"

#include <algorithm>

namespace millrace::iceberg {

DataFileRows::DataFileRows(lake::duck::Session& session, lake::Storage& storage,
                           const ContentFile& file, std::string path, const Fields& fields,
                           const Fields& name_mapping, const Patience& patience,
                           std::function<bool(std::int64_t)> wants)
    : parquet_(session, storage, std::move(path), patience) {
  if (!parquet_.has_ids()) {
    if (name_mapping.empty())
      lake::throw_unreadable(parquet_.path(), "columns with neither field ids nor a name mapping");
    parquet_.identify_by_name(name_mapping);
  }
  lake::ParquetRows::Options options{parquet_.path(), file.facts.rows, std::move(wants)};
  lake::CellPrinter printer;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const auto constant = file.constants.find(fields[i].id);
    if (constant == file.constants.end() || parquet_.has(fields[i])) continue;
    const std::optional<lake::Cell> cell = lake::deserialized(fields[i], constant->second);
    if (!cell)
      lake::throw_damaged(parquet_.path(), "its partition has no value for " + fields[i].name);
    options.constants[i] = Value(printer.print(fields[i], *cell));
  }
  rows_.emplace(session, parquet_.select(fields), fields, std::move(options));
}

Scan::Scan(LoadedTable table, LiveFiles files, Fields fields, Patience patience)
    : table_(std::move(table)),
      files_(std::move(files)),
      fields_(std::move(fields)),
      patience_(std::move(patience)) {
  for (const ContentFile* file : files_.data) {
    if (!file->unreadable.empty()) lake::throw_unreadable(file->path, file->unreadable);
  }
  std::ranges::stable_sort(files_.data, [](const ContentFile* a, const ContentFile* b) {
    return std::tie(a->partition, a->sequence) < std::tie(b->partition, b->sequence);
  });
}

void Scan::open_next() {
  if (!session_) session_.emplace("", patience_);
  if (!position_deletes_) position_deletes_.emplace(*table_, files_, patience_);
  const ContentFile& data = *files_.data.at(opened_++);
  Fields read = fields_;
  tests_equality_ = equality_deletes_.turn_to(data, read);
  reader_.emplace(*session_, *table_->home.storage, data, table_->resolve(data.path), read,
                  table_->name_mapping, patience_,
                  [deleted = position_deletes_->take(data)](std::int64_t position) {
                    return position >= std::ssize(deleted) || !deleted[position];
                  });
}

// False at the end of the file. Otherwise `rows` may still be empty.
bool Scan::read_some(RowBatch& rows) {
  if (!reader_ || !reader_->next(tests_equality_ ? untested_ : rows)) return false;
  positions_ = reader_->positions();
  if (!tests_equality_) return true;
  for (std::size_t row = 0; row < untested_.size(); ++row) {
    if (equality_deletes_.removes(untested_[row])) continue;
    positions_[rows.size()] = positions_[row];
    for (std::size_t i = 0; i < fields_.size(); ++i) rows.append(untested_.at(row, i));
    if (fields_.empty()) rows.append({});
  }
  positions_.resize(rows.size());
  return true;
}

bool Scan::next(RowBatch& rows) {
  rows.reset(std::max<std::size_t>(fields_.size(), 1));
  while (rows.empty()) {
    if (read_some(rows)) continue;
    reader_.reset();
    if (opened_ == files_.data.size()) return false;
    open_next();
  }
  return true;
}

}  // namespace millrace::iceberg
