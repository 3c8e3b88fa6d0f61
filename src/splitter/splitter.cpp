#include "splitter/splitter.h"

#include <optional>
#include <utility>

namespace millrace {
namespace {

// Arithmetic makes up to this many times more splits than the rows would fill.
constexpr double kKeysPerRowMax = 4;

bool is_dense(const IntegerKeys& keys, std::int64_t rows_per_split) {
  const double span = static_cast<double>(keys.max) - static_cast<double>(keys.min);
  return span < static_cast<double>(rows_per_split) ||
         span <= kKeysPerRowMax * static_cast<double>(keys.estimated_rows);
}

// Nothing if the split takes the rest of the table.
std::optional<Key> end_by_arithmetic(const IntegerKeys& keys, const std::optional<Key>& start,
                                     std::int64_t rows) {
  std::int64_t end = keys.min;
  std::int64_t step = rows - 1;
  if (start && start->front().view().as_integer() >= keys.min) {
    end = start->front().view().as_integer();
    step = rows;
  }
  if (__builtin_add_overflow(end, step, &end) || end >= keys.max) return std::nullopt;
  return Key{Value::integer(end)};
}

}  // namespace

SplitBatch cut_splits(Source& source, const Scan& scan, const SplitRequest& request,
                      const Clock& clock) {
  const std::optional<IntegerKeys> keys = source.integer_keys(scan);
  const bool dense = keys && is_dense(*keys, request.rows_per_split);
  SplitBatch batch{.progress = request.progress};
  SplitProgress& progress = batch.progress;
  do {
    std::optional<Key> end =
        dense ? end_by_arithmetic(*keys, progress.next_start, request.rows_per_split)
              : source.nth_key(scan, progress.next_start, request.rows_per_split);
    batch.splits.push_back({{progress.next_id++}, {progress.next_start, end}});
    progress.done = !end;
    progress.next_start = std::move(end);
  } while (!progress.done && batch.splits.size() < request.splits_max &&
           (dense || clock.now() < request.deadline));
  return batch;
}

}  // namespace millrace
