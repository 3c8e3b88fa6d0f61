#include "connectors/iceberg/destination/key_index.h"

#include <algorithm>

namespace millrace::iceberg::destination {
namespace {

Run cut_to(Run run, std::int64_t first, std::int64_t last) {
  if (first > run.first) run.position += first - std::exchange(run.first, first);
  run.last = std::min(run.last, last);
  return run;
}

}  // namespace

void add_to_runs(std::vector<Run>& runs, const RowKey& key, std::int64_t position) {
  Run* run = runs.empty() ? nullptr : &runs.back();
  if (run != nullptr && run->last < key.number && run->last == key.number - 1 &&
      run->position + run->size() == position && run->prefix == key.prefix) {
    ++run->last;
  } else {
    runs.push_back({key.prefix, key.number, key.number, 0, position});
  }
}

std::optional<Run> KeyIndex::find_whole(const std::string& prefix, std::int64_t first,
                                        std::int64_t last) {
  sqlite::Statement& row = turn_.sql(
      "SELECT first, last, file, position FROM runs WHERE sheet = ? AND prefix = ? AND first <= ? "
      "ORDER BY first DESC LIMIT 1",
      sheet_, ValueView::bytes(prefix), last);
  std::optional<Run> run;
  if (row.step() && row.integer(1) >= first)
    run = {prefix, row.integer(0), row.integer(1), row.integer(2), row.integer(3)};
  row.reset();
  return run;
}

std::optional<Run> KeyIndex::find(const std::string& prefix, std::int64_t first,
                                  std::int64_t last) {
  const std::optional<Run> run = find_whole(prefix, first, last);
  return run ? std::optional(cut_to(*run, first, last)) : std::nullopt;
}

void KeyIndex::add(const Run& run) {
  turn_
      .sql("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?)", sheet_,
           ValueView::bytes(run.prefix), run.first, run.last, run.file, run.position)
      .run();
}

std::optional<Run> KeyIndex::take(const std::string& prefix, std::int64_t first,
                                  std::int64_t last) {
  const std::optional<Run> run = find_whole(prefix, first, last);
  if (!run) return std::nullopt;
  if (run->first < first) {
    add(cut_to(*run, run->first, first - 1));
  } else {
    turn_
        .sql("DELETE FROM runs WHERE sheet = ? AND prefix = ? AND first = ?", sheet_,
             ValueView::bytes(prefix), run->first)
        .run();
  }
  if (run->last > last) add(cut_to(*run, last + 1, run->last));
  return cut_to(*run, first, last);
}

void KeyIndex::doom(const Run& run) {
  turn_
      .sql("INSERT INTO doomed VALUES (?, ?, ?, ?, ?, ?)", sheet_, ValueView::bytes(run.prefix),
           run.first, run.last, run.file, run.position)
      .run();
  mark_dead(run.file, run.position, run.position + run.size() - 1);
}

void KeyIndex::mark_dead(std::int64_t file, std::int64_t first_position,
                         std::int64_t last_position) {
  if (first_position > last_position) return;
  turn_.sql("INSERT INTO dead VALUES (?, ?, ?)", file, first_position, last_position).run();
  turn_
      .sql("UPDATE files SET dead = dead + ? WHERE id = ?", last_position - first_position + 1,
           file)
      .run();
}

std::vector<bool> KeyIndex::liveness(std::int64_t file, std::int64_t rows) {
  std::vector<bool> live(rows, true);
  for (sqlite::Statement& dead = turn_.sql("SELECT first, last FROM dead WHERE file = ?", file);
       dead.step();) {
    for (std::int64_t position = dead.integer(0), last = dead.integer(1); position <= last;
         ++position)
      live.at(position) = false;
  }
  return live;
}

}  // namespace millrace::iceberg::destination
