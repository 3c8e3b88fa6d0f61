#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "core/row_batch.h"
#include "stats/layout.h"
#include "stats/summary.h"

// Rows are summarized as they are written, or read back later. Both ways give the same, since the
// row id decides which are sampled.
namespace millrace::stats {

class Summarizer {
 public:
  Summarizer(std::size_t columns, std::int64_t stride);

  // True if the row is in the sample: its values must follow.
  bool add_row(std::int64_t rowid);
  void add_value(std::size_t index, ValueView stored);
  ChunkSummary finish(TimeSpan times) &&;

 private:
  void sketch(std::size_t index);

  ChunkSummary chunk_;
  std::vector<std::vector<std::uint32_t>> unsketched_;  // hashes, by column
  std::uint64_t row_hash_ = 0;
  std::uint64_t checksum_ = 0;  // a sum, so the order of the rows does not matter
};

// A text's first 16 bytes, filled up with zeros. Where two differ, their order is the texts'.
using TextStart = std::pair<std::uint64_t, std::uint64_t>;

// Every row's time is looked at. `Text` is a view where the rows stay in memory.
template <typename Text>
class TimeBounds {
 public:
  void add(ValueView value);
  TimeSpan span() const { return {std::string(min_), std::string(max_), rows_}; }

 private:
  Text min_;
  Text max_;
  TextStart min_start_;
  TextStart max_start_;
  std::int64_t rows_ = 0;
};

// Takes the rows of a batch soon after SQLite has, while they are still in the processor's cache.
class BatchSummarizer {
 public:
  // Nothing if the rows lack one of the columns. They must outlive it.
  static std::optional<BatchSummarizer> of(const Layout& layout, const TableSchema& schema,
                                           const RowBatch& rows);

  // `rowids` are those of the batch's first rows. Each call has at least those of the last.
  void catch_up(std::span<const std::int64_t> rowids);
  bool is_complete() const { return added_ == size_; }
  ChunkSummary finish() && { return std::move(summarizer_).finish(times_.span()); }

 private:
  struct Place {
    std::size_t column;  // in the batch
    TypeKind kind;
  };
  BatchSummarizer(const RowBatch& rows, std::vector<Place> places,
                  std::optional<std::size_t> time_column);
  void add_values(std::size_t row);

  const RowBatch* rows_;
  std::size_t size_;
  std::size_t added_ = 0;
  std::vector<Place> places_;
  std::optional<std::size_t> time_column_;
  Summarizer summarizer_;
  TimeBounds<std::string_view> times_;
};

// Of the first kChunkRowsMax rows in `range`.
ChunkSummary summarize_stored(sqlite::Connection& file, std::string_view table,
                              const Layout& layout, RowRange range, std::int64_t stride);

}  // namespace millrace::stats
