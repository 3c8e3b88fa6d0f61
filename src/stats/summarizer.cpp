#include "stats/summarizer.h"

#include <endian.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "core/text.h"
#include "platform/sqlite_types.h"

namespace millrace::stats {
namespace {

constexpr std::size_t kUnsketchedMax = kChunkRowsMax / kSampleStride;

// SplitMix64's finaliser. A mere product would sample at even steps, and so miss runs of a value.
std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31U);
}

TextStart start_of(std::string_view text) {
  std::array<std::uint64_t, 2> words{};
  if (text.size() >= sizeof words) {
    std::memcpy(words.data(), text.data(), sizeof words);
  } else if (!text.empty()) {
    std::memcpy(words.data(), text.data(), text.size());
  }
  return {be64toh(words[0]), be64toh(words[1])};
}

}  // namespace

template <typename Text>
void TimeBounds<Text>::add(ValueView value) {
  if (value.kind() != ValueKind::kText) return;
  const std::string_view time = value.as_string();
  const TextStart start = start_of(time);
  const bool is_first = rows_++ == 0;
  // That settles most rows, and costs far less than calling memcmp.
  if (min_start_ < start && start < max_start_) return;
  if (is_first || time > max_) {
    max_ = time;
    max_start_ = start;
  }
  if (is_first || time < min_) {
    min_ = time;
    min_start_ = start;
  }
}

Summarizer::Summarizer(std::size_t columns, std::int64_t stride)
    : chunk_{.range = {INT64_MAX, INT64_MIN}, .stride = stride}, unsketched_(columns) {
  chunk_.columns.resize(columns);
}

bool Summarizer::add_row(std::int64_t rowid) {
  ++chunk_.rows;
  chunk_.range = {std::min(chunk_.range.first, rowid), std::max(chunk_.range.last, rowid)};
  row_hash_ = scramble(static_cast<std::uint64_t>(rowid) + 1);
  checksum_ += row_hash_;
  return (row_hash_ & static_cast<std::uint64_t>(chunk_.stride - 1)) == 0;
}

void Summarizer::add_value(std::size_t index, ValueView stored) {
  ColumnSummary& column = chunk_.columns[index];
  if (stored.is_null()) {
    ++column.nulls;
    return;
  }
  ++column.values;
  const std::uint64_t hash = scramble(stored.hash());
  unsketched_[index].push_back(static_cast<std::uint32_t>(hash));
  if (unsketched_[index].size() == kUnsketchedMax) sketch(index);
  checksum_ += scramble(hash ^ (row_hash_ + index));
  chunk_.bytes += stored.is_string() ? std::ssize(stored.as_string()) : 8;
  column.widen_bounds(stored);
}

void Summarizer::sketch(std::size_t index) {
  chunk_.columns[index].sketch.add(unsketched_[index]);
  unsketched_[index].clear();
}

ChunkSummary Summarizer::finish(TimeSpan times) && {
  for (std::size_t i = 0; i < unsketched_.size(); ++i) sketch(i);
  checksum_ += scramble(ValueView::text(times.min).hash() + static_cast<std::uint64_t>(times.rows));
  chunk_.checksum = static_cast<std::int64_t>(checksum_ ^ ValueView::text(times.max).hash());
  chunk_.times = std::move(times);
  const std::int64_t sampled =
      chunk_.columns.empty() ? 0 : chunk_.columns[0].values + chunk_.columns[0].nulls;
  if (sampled > 0) chunk_.bytes = chunk_.bytes * chunk_.rows / sampled;
  return std::move(chunk_);
}

std::optional<BatchSummarizer> BatchSummarizer::of(const Layout& layout, const TableSchema& schema,
                                                   const RowBatch& rows) {
  std::vector<Place> places;
  for (const Column& column : layout.columns) {
    const auto place = schema.find_column(column.name);
    if (!place) return std::nullopt;
    places.push_back({*place, schema.columns[*place].type.kind});
  }
  return BatchSummarizer(rows, std::move(places), layout.time_column);
}

BatchSummarizer::BatchSummarizer(const RowBatch& rows, std::vector<Place> places,
                                 std::optional<std::size_t> time_column)
    : rows_(&rows),
      size_(rows.size()),
      places_(std::move(places)),
      time_column_(time_column),
      summarizer_(places_.size(), kSampleStride) {}

[[gnu::flatten]] void BatchSummarizer::catch_up(std::span<const std::int64_t> rowids) {
  const std::size_t first = std::exchange(added_, rowids.size());
  const std::size_t end = std::min(added_, size_);
  if (time_column_) {
    const std::size_t column = places_[*time_column_].column;
    // Times tend to rise. Taken backwards, they then move the upper bound only once.
    for (std::size_t row = end; row > first; --row) times_.add(rows_->at(row - 1, column));
  }
  for (std::size_t row = first; row < end; ++row) {
    if (summarizer_.add_row(rowids[row])) add_values(row);
  }
}

[[gnu::flatten, gnu::noinline]] void BatchSummarizer::add_values(std::size_t row) {
  for (std::size_t i = 0; i < places_.size(); ++i) {
    summarizer_.add_value(i,
                          sqlite::stored_value(places_[i].kind, rows_->at(row, places_[i].column)));
  }
}

ChunkSummary summarize_stored(sqlite::Connection& file, std::string_view table,
                              const Layout& layout, RowRange range, std::int64_t stride) {
  // In double quotes, a column that has just gone would be taken for a string.
  const auto name_of = [](const Column& column) { return quote(column.name, '`'); };
  auto all = file.prepare(fmt::format(
      "SELECT {0}, {1} FROM {2} NOT INDEXED WHERE {0} BETWEEN ? AND ? ORDER BY {0} LIMIT ?",
      layout.rowid, layout.time_column ? name_of(layout.columns[*layout.time_column]) : "NULL",
      quote(table)));
  auto sampled = file.prepare(fmt::format("SELECT {} FROM {} WHERE {} = ?",
                                          join_each(layout.columns, ", ", name_of), quote(table),
                                          layout.rowid));
  Summarizer summarizer(layout.columns.size(), stride);
  TimeBounds<std::string> times;
  for (all.with(range.first, range.last, kChunkRowsMax); all.step();) {
    const std::int64_t rowid = all.integer(0);
    times.add(all.column(1));
    if (!summarizer.add_row(rowid) || !sampled.with(rowid).step()) continue;
    for (std::size_t i = 0; i < layout.columns.size(); ++i) {
      summarizer.add_value(i, sampled.column(static_cast<int>(i)));
    }
  }
  return std::move(summarizer).finish(times.span());
}

}  // namespace millrace::stats
