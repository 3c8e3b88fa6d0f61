#include "stats/ledger.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace millrace::stats {
namespace {

constexpr std::int64_t kSmallChunkRows = kChunkRowsMax / 4;

// A tenth of the rows, but never more than a chunk's worth.
bool is_much(std::int64_t changes, std::int64_t rows) {
  return changes > 0 && changes >= std::min(rows / 10, kChunkRowsMax);
}

}  // namespace

Ledger::Entries::iterator Ledger::reaching(std::int64_t rowid) {
  const auto above = entries_.upper_bound(rowid);
  if (above == entries_.begin()) return above;
  return std::prev(above)->second.chunk.range.last >= rowid ? std::prev(above) : above;
}

void Ledger::restore(ChunkSummary chunk) {
  const std::int64_t first = chunk.range.first;
  entries_[first] = {.chunk = std::move(chunk), .saved = true};
}

void Ledger::insert(ChunkSummary chunk, std::int64_t changes) {
  const std::int64_t first = chunk.range.first;
  entries_[first] = {std::move(chunk), changes};
  ++unsaved_;
}

void Ledger::add(ChunkSummary chunk) {
  const auto next = reaching(chunk.range.first);
  const bool overlaps = (next != entries_.end() && next->first <= chunk.range.last) ||
                        (survey_ && survey_->range.overlaps(chunk.range));
  if (overlaps || unsaved_ >= kUnsavedChunksMax) return touch({chunk.range, chunk.rows});
  insert(std::move(chunk), 0);
}

void Ledger::touch(const Touch& touch) {
  const bool surveyed = survey_ && survey_->range.overlaps(touch.range);
  if (surveyed) survey_->changes += touch.changes;
  const auto begin = reaching(touch.range.first);
  const auto end = entries_.upper_bound(touch.range.last);
  const std::int64_t chunks = std::distance(begin, end);
  for (auto entry = begin; entry != end; ++entry) {
    entry->second.changes += (touch.changes + chunks - 1) / chunks;
  }
  const bool within_one = chunks == 1 && begin->first <= touch.range.first &&
                          touch.range.last <= begin->second.chunk.range.last;
  // A survey may leave its chunk narrower than it is now.
  if (!within_one || surveyed) add_strays(touch);
}

void Ledger::add_strays(const Touch& touch) {
  const Touch before = strays_.value_or(Touch{touch.range});
  strays_ = {{std::min(before.range.first, touch.range.first),
              std::max(before.range.last, touch.range.last)},
             before.changes + touch.changes};
}

void Ledger::doubt() {
  for (auto& [first, entry] : entries_) entry.changes = kChunkRowsMax;
  strays_ = {{}, kChunkRowsMax};
  survey_.reset();
}

void Ledger::clear() {
  const bool had_chunks = cleared_ || !entries_.empty() || !removed_.empty();
  *this = {};
  cleared_ = had_chunks;
}

// The lowest gap between chunks that strays may be in. Those above it stay.
std::optional<RowRange> Ledger::take_stray_gap() {
  while (strays_) {
    const RowRange strays = strays_->range;
    const auto next = reaching(strays.first);
    const bool in_gap = next == entries_.end() || next->first > strays.first;
    std::int64_t last = INT64_MAX;
    if (next != entries_.end()) last = in_gap ? next->first - 1 : next->second.chunk.range.last;
    if (last < strays.last) {
      strays_->range.first = last + 1;
    } else {
      strays_.reset();
    }
    if (in_gap) return RowRange{strays.first, last};
  }
  return std::nullopt;
}

// Or a trickle of inserts would make a chunk of each.
RowRange Ledger::with_small_neighbours(RowRange range) {
  const auto is_small = [](const auto& entry) { return entry.second.chunk.rows < kSmallChunkRows; };
  const auto inside = entries_.lower_bound(range.first);
  if (inside != entries_.begin() && is_small(*std::prev(inside))) {
    range.first = std::prev(inside)->first;
  }
  const auto above = entries_.upper_bound(range.last);
  if (above != entries_.end() && is_small(*above)) range.last = above->second.chunk.range.last;
  return range;
}

std::optional<RowRange> Ledger::begin_survey(std::int64_t table_rows, bool at_rest) {
  std::optional<RowRange> range;
  if (strays_ && (at_rest || is_much(strays_->changes, table_rows))) range = take_stray_gap();
  if (range) {
    range = with_small_neighbours(*range);
  } else {
    const auto stale = std::ranges::find_if(entries_, [&](const auto& keyed) {
      const Entry& entry = keyed.second;
      return is_much(entry.changes, at_rest ? 0 : entry.chunk.rows) ||
             (at_rest && entry.chunk.stride != stride_for(table_rows));
    });
    if (stale == entries_.end()) return std::nullopt;
    range = stale->second.chunk.range;
  }
  survey_ = Touch{*range};
  return range;
}

void Ledger::erase_within(RowRange range) {
  auto entry = entries_.lower_bound(range.first);
  while (entry != entries_.end() && entry->first <= range.last) {
    if (entry->second.saved) {
      removed_.push_back(entry->first);
    } else {
      --unsaved_;
    }
    entry = entries_.erase(entry);
  }
}

void Ledger::end_survey(ChunkSummary chunk) {
  const std::optional<Touch> survey = std::exchange(survey_, std::nullopt);
  if (!survey) return;
  if (chunk.rows == kChunkRowsMax && chunk.range.last < survey->range.last) {
    add_strays({{chunk.range.last + 1, survey->range.last}, kChunkRowsMax});
  }
  const auto begin = entries_.lower_bound(survey->range.first);
  if (std::distance(begin, entries_.upper_bound(survey->range.last)) == 1) {
    const ChunkSummary& known = begin->second.chunk;
    if (known.checksum == chunk.checksum && known.stride == chunk.stride) {
      begin->second.changes = survey->changes;
      return;
    }
  }
  erase_within(survey->range);
  if (chunk.rows > 0) insert(std::move(chunk), survey->changes);
}

bool Ledger::is_settled(std::int64_t table_rows) const {
  return !strays_ && !survey_ && std::ranges::all_of(entries_, [&](const auto& keyed) {
    return keyed.second.changes == 0 && keyed.second.chunk.stride == stride_for(table_rows);
  });
}

ChunkEdits Ledger::take_edits() {
  ChunkEdits edits{std::exchange(cleared_, false), std::exchange(removed_, {})};
  for (auto& [first, entry] : entries_) {
    if (std::exchange(entry.saved, true)) continue;
    std::vector<ColumnSummary> columns = std::exchange(entry.chunk.columns, {});
    edits.added.emplace_back(entry.chunk).columns = std::move(columns);
  }
  unsaved_ = 0;
  return edits;
}

std::int64_t Ledger::rows() const {
  std::int64_t sum = 0;
  for (const auto& [first, entry] : entries_) sum += entry.chunk.rows;
  return sum;
}

std::int64_t Ledger::bytes() const {
  std::int64_t sum = 0;
  for (const auto& [first, entry] : entries_) sum += entry.chunk.bytes;
  return sum;
}

std::vector<TimeSpan> Ledger::time_spans(std::size_t count) const {
  const std::size_t chunks_per_span = (entries_.size() + count - 1) / count;
  std::vector<TimeSpan> spans;
  std::size_t seen = 0;
  for (const auto& [first, entry] : entries_) {
    const TimeSpan& times = entry.chunk.times;
    if (times.rows == 0) continue;
    if (seen++ % chunks_per_span == 0) {
      spans.push_back(times);
      continue;
    }
    TimeSpan& span = spans.back();
    span = {std::min(span.min, times.min), std::max(span.max, times.max), span.rows + times.rows};
  }
  return spans;
}

}  // namespace millrace::stats
