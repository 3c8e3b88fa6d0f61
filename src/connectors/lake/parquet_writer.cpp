#include "connectors/lake/parquet_writer.h"

#include <cmath>

#include "core/text.h"

namespace millrace::lake {
namespace {

constexpr std::size_t kUnpackedFileBytes = std::size_t{48} << 20U;

// DuckDB cannot tell apart names that differ only in case, and renames the later. The ids decide.
std::string table_definition(const Fields& fields, std::string& ids) {
  std::vector<std::string> names;
  std::vector<std::string> columns;
  for (const Field& field : fields) {
    std::string name = field.name;
    while (std::ranges::count(names, to_lower(name)) != 0) name += '_';
    names.push_back(to_lower(name));
    columns.push_back(fmt::format("{} {}{}", quote(name), duck::type_name(field),
                                  field.required ? " NOT NULL" : ""));
    ids += fmt::format("{}{}: {}", ids.empty() ? "" : ", ", quote(name, '\''),
                       field.is_nested() ? fmt::format("{{__duckdb_field_id: {}, element: {}}}",
                                                       field.id, field.children.at(0).id)
                                         : std::to_string(field.id));
  }
  return join(columns);
}

std::string cut_below(std::string bound, std::size_t size, bool is_text) {
  if (bound.size() <= size) return bound;
  bound.resize(size);
  while (is_text && !is_utf8(bound)) bound.pop_back();
  return bound;
}

// Raising an ASCII byte keeps text valid. With none to raise, there is no bound.
std::optional<std::string> cut_above(std::string bound, std::size_t size) {
  if (bound.size() <= size) return bound;
  bound.resize(size);
  while (!bound.empty() && static_cast<unsigned char>(bound.back()) >= 0x7f) bound.pop_back();
  if (bound.empty()) return std::nullopt;
  ++bound.back();
  return bound;
}

}  // namespace

ParquetWriter::ParquetWriter(Fields fields, const Patience& patience, std::size_t bound_bytes)
    : fields_(std::move(fields)),
      patience_(patience),
      bound_bytes_(bound_bytes),
      session_("gather rows for Parquet", patience),
      tallies_(fields_.size()) {
  session_.run(fmt::format("CREATE TEMP TABLE rows ({})", table_definition(fields_, ids_)));
  duckdb_appender appender = nullptr;
  const duckdb_state state =
      duckdb_appender_create_ext(session_.handle(), "temp", "main", "rows", &appender);
  appender_.reset(appender);
  if (state != DuckDBSuccess) session_.fail(duckdb_appender_error(appender));
  std::vector<duckdb_logical_type> types(fields_.size());
  for (std::size_t i = 0; i < types.size(); ++i)
    types[i] = duckdb_appender_column_type(appender, i);
  chunk_.reset(duckdb_create_data_chunk(types.data(), types.size()));
  for (duckdb_logical_type& type : types) duckdb_destroy_logical_type(&type);
  if (!chunk_) throw std::bad_alloc();
}

bool ParquetWriter::is_full() const { return bytes_ >= kUnpackedFileBytes; }

bool ParquetWriter::append(const RowBatch& rows) { return append(rows, rows.indexes()); }

bool ParquetWriter::append(const RowBatch& rows, std::span<const std::uint32_t> indexes) {
  while (!indexes.empty()) {
    const auto part = indexes.first(std::min<std::size_t>(indexes.size(), duckdb_vector_size()));
    indexes = indexes.subspan(part.size());
    duckdb_data_chunk_reset(chunk_.get());
    for (std::size_t column = 0; column < fields_.size(); ++column) {
      duckdb_vector vector = duckdb_data_chunk_get_vector(chunk_.get(), column);
      if (!(fields_[column].is_nested() ? fill_list(vector, column, rows, part)
                                        : fill(vector, column, rows, part)))
        return false;
      if (fields_[column].required && tallies_[column].nulls > 0) return false;
    }
    duckdb_data_chunk_set_size(chunk_.get(), part.size());
    if (duckdb_append_data_chunk(appender_.get(), chunk_.get()) != DuckDBSuccess)
      session_.fail(duckdb_appender_error(appender_.get()));
    rows_ += std::ssize(part);
    bytes_ += part.size() * fields_.size() * RowBatch::kBytesPerValue;
  }
  return true;
}

[[gnu::flatten]] bool ParquetWriter::fill(duckdb_vector vector, std::size_t column,
                                          const RowBatch& rows,
                                          std::span<const std::uint32_t> indexes) {
  const Field& field = fields_[column];
  duck::Column out(vector, field);
  std::optional<std::pair<Cell, Cell>> bounds;
  Cell cell;
  for (std::size_t row = 0; row < indexes.size(); ++row) {
    const ValueView value = rows.at(indexes[row], column);
    if (value.is_null()) {
      out.set_null(row);
      ++tallies_[column].nulls;
      continue;
    }
    if (!to_cell(field, value, cell)) return false;
    out.set(row, cell);
    bytes_ += cell.bytes.size();
    if (std::isnan(cell.real)) {
      ++tallies_[column].nans;
    } else if (!bounds) {
      bounds.emplace(cell, cell);
    } else if (bounds->second.comes_before(cell)) {
      bounds->second = cell;
    } else if (cell.comes_before(bounds->first)) {
      bounds->first = cell;
    }
  }
  if (bounds) widen(column, bounds->first, bounds->second);
  return true;
}

bool ParquetWriter::fill_list(duckdb_vector vector, std::size_t column, const RowBatch& rows,
                              std::span<const std::uint32_t> indexes) {
  const Field& element = fields_[column].children.at(0);
  RowBatch elements;
  auto* entries = static_cast<duckdb_list_entry*>(duckdb_vector_get_data(vector));
  for (std::size_t row = 0; row < indexes.size(); ++row) {
    const ValueView value = rows.at(indexes[row], column);
    const std::size_t first = elements.size();
    if (value.is_null()) {
      duck::Column(vector, fields_[column]).set_null(row);
      ++tallies_[column].nulls;
    } else if (!each_element(fields_[column], value, [&](ValueView one) {
                 elements.append(one);
                 return true;
               })) {
      return false;
    }
    entries[row] = {first, elements.size() - first};
  }
  if (duckdb_list_vector_reserve(vector, elements.size()) != DuckDBSuccess) throw std::bad_alloc();
  duckdb_vector child = duckdb_list_vector_get_child(vector);
  duck::Column out(child, element);
  Cell cell;
  for (std::size_t i = 0; i < elements.size(); ++i) {
    if (elements.at(i, 0).is_null()) {
      out.set_null(i);
    } else if (!to_cell(element, elements.at(i, 0), cell)) {
      return false;
    } else if (element.kind == Field::Kind::kString || element.kind == Field::Kind::kBinary) {
      duckdb_vector_assign_string_element_len(child, i, cell.bytes.data(), cell.bytes.size());
    } else {
      out.set(i, cell);
    }
  }
  duckdb_list_vector_set_size(vector, elements.size());
  bytes_ += elements.memory_bytes();
  return true;
}

void ParquetWriter::widen(std::size_t column, const Cell& lowest, const Cell& highest) {
  const Field& field = fields_[column];
  Tally& tally = tallies_[column];
  // Iceberg puts -0 before 0, which compare as equal here.
  Cell low = lowest;
  Cell high = highest;
  if (low.real == 0) low.real = -0.0;
  if (high.real == 0) high.real = 0;
  if (!tally.lower || low.comes_before(deserialized(field, *tally.lower).value()))
    tally.lower = serialized(field, low);
  if (!tally.upper || deserialized(field, *tally.upper).value().comes_before(high))
    tally.upper = serialized(field, high);
}

ColumnFacts ParquetWriter::facts_of(std::size_t column) const {
  const Field& field = fields_[column];
  const Tally& tally = tallies_[column];
  ColumnFacts facts{.id = field.id, .values = rows_, .nulls = tally.nulls};
  if (field.kind == Field::Kind::kFloat || field.kind == Field::Kind::kDouble)
    facts.nans = tally.nans;
  // Readers disagree on the order of UUIDs.
  if (!tally.lower || !tally.upper || field.kind == Field::Kind::kUuid) return facts;
  facts.lower = cut_below(*tally.lower, bound_bytes_, field.kind == Field::Kind::kString);
  facts.upper = cut_above(*tally.upper, bound_bytes_);
  return facts;
}

FileFacts ParquetWriter::write(Storage& storage, const std::string& path) && {
  session_.set_task("write " + path);
  if (duckdb_appender_close(appender_.get()) != DuckDBSuccess)
    session_.fail(duckdb_appender_error(appender_.get()));
  const auto copy_into = [&](const Descriptor& file) {
    session_.run(
        fmt::format("COPY rows TO {} (FORMAT parquet, USE_TMP_FILE false, COMPRESSION zstd, "
                    "COMPRESSION_LEVEL 1, "
                    "DICTIONARY_SIZE_LIMIT 2048, WRITE_BLOOM_FILTER false, FIELD_IDS {{{}}})",
                    duck::path_of(file), ids_));
  };
  FileFacts facts{rows_, storage.write(path, copy_into, patience_)};
  for (std::size_t column = 0; column < fields_.size(); ++column) {
    if (!fields_[column].is_nested()) facts.columns.push_back(facts_of(column));
  }
  return facts;
}

}  // namespace millrace::lake
