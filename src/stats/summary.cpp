#include "stats/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/text.h"
#include "platform/sqlite_types.h"
#include "stats/value_order.h"

namespace millrace::stats {
namespace {

constexpr std::size_t kBoundBytesMax = 64;

// SplitMix64's finaliser. A mere product would sample at even steps, and so miss runs of a value.
std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31U);
}

void widen_bounds(ColumnSummary& column, ValueView value) {
  if (value.as_string().size() > kBoundBytesMax) {
    const std::string_view start = value.as_string().substr(0, kBoundBytesMax);
    value = value.kind() == ValueKind::kText ? ValueView::text(start) : ValueView::bytes(start);
  }
  if (column.min.view().is_null()) {
    column.min = column.max = Value(value);
  } else if (comes_before(column.max.view(), value)) {
    column.max = Value(value);
  } else if (comes_before(value, column.min.view())) {
    column.min = Value(value);
  }
}

class Summarizer {
 public:
  Summarizer(std::size_t columns, std::int64_t stride)
      : chunk_{.range = {INT64_MAX, INT64_MIN}, .stride = stride} {
    chunk_.columns.resize(columns);
  }

  // True if the row is in the sample: its values must follow.
  bool add_row(std::int64_t rowid) {
    ++chunk_.rows;
    chunk_.range = {std::min(chunk_.range.first, rowid), std::max(chunk_.range.last, rowid)};
    row_hash_ = scramble(static_cast<std::uint64_t>(rowid) + 1);
    checksum_ += row_hash_;
    return (row_hash_ & static_cast<std::uint64_t>(chunk_.stride - 1)) == 0;
  }

  void add_value(std::size_t index, ValueView stored) {
    ColumnSummary& column = chunk_.columns[index];
    if (stored.is_null()) {
      ++column.nulls;
      return;
    }
    ++column.values;
    const std::uint64_t hash = scramble(stored.hash());
    column.sketch.add(static_cast<std::uint32_t>(hash));
    checksum_ += scramble(hash ^ (row_hash_ + index));
    chunk_.bytes += stored.is_string() ? std::ssize(stored.as_string()) : 8;
    widen_bounds(column, stored);
  }

  ChunkSummary finish(TimeSpan times) && {
    checksum_ +=
        scramble(ValueView::text(times.min).hash() + static_cast<std::uint64_t>(times.rows));
    chunk_.checksum = static_cast<std::int64_t>(checksum_ ^ ValueView::text(times.max).hash());
    chunk_.times = std::move(times);
    if (const std::int64_t sampled = sampled_rows(); sampled > 0) {
      chunk_.bytes = chunk_.bytes * chunk_.rows / sampled;
    }
    return std::move(chunk_);
  }

 private:
  std::int64_t sampled_rows() const {
    return chunk_.columns.empty() ? 0 : chunk_.columns[0].values + chunk_.columns[0].nulls;
  }

  ChunkSummary chunk_;
  std::uint64_t row_hash_ = 0;
  std::uint64_t checksum_ = 0;  // a sum, so the order of the rows does not matter
};

// Every row's time is looked at. `Text` is a view where the rows stay in memory.
template <typename Text>
struct TimeBounds {
  Text min;
  Text max;
  std::int64_t rows = 0;

  void add(ValueView value) {
    if (value.kind() != ValueKind::kText) return;
    const std::string_view time = value.as_string();
    if (rows++ == 0) {
      min = max = time;
    } else if (time > max) {
      max = time;
    } else if (time < min) {
      min = time;
    }
  }
  TimeSpan span() const { return {std::string(min), std::string(max), rows}; }
};

}  // namespace

void ColumnSummary::merge(const ColumnSummary& other) {
  values += other.values;
  nulls += other.nulls;
  sketch.merge(other.sketch);
  for (const ValueView bound : {other.min.view(), other.max.view()}) {
    if (!bound.is_null()) widen_bounds(*this, bound);
  }
}

std::optional<ChunkSummary> summarize_batch(const Layout& layout, const TableSchema& schema,
                                            const RowBatch& rows,
                                            std::span<const std::int64_t> rowids) {
  std::vector<std::size_t> places;
  for (const Column& column : layout.columns) {
    const auto place = schema.find_column(column.name);
    if (!place) return std::nullopt;
    places.push_back(*place);
  }
  Summarizer summarizer(places.size(), kSampleStride);
  TimeBounds<std::string_view> times;
  for (std::size_t row = 0; row < rowids.size(); ++row) {
    if (layout.time_column) times.add(rows.at(row, places[*layout.time_column]));
    if (!summarizer.add_row(rowids[row])) continue;
    for (std::size_t i = 0; i < places.size(); ++i) {
      const TypeKind kind = schema.columns[places[i]].type.kind;
      summarizer.add_value(i, sqlite::stored_value(kind, rows.at(row, places[i])));
    }
  }
  return std::move(summarizer).finish(times.span());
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
