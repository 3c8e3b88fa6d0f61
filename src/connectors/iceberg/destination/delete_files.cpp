#include "connectors/iceberg/destination/delete_files.h"

#include <algorithm>
#include <map>

#include "connectors/iceberg/deletes.h"
#include "connectors/lake/paths.h"

namespace millrace::iceberg::destination {
namespace {

constexpr std::int64_t kWeightOfDelete = 48;
// When data files go, delete files of up to so many rows are cleared of them.
constexpr std::int64_t kDeletesWorthClearing = 65'536;

// Sorted as Iceberg wants them, by path and then by position. It takes a bit for each row of a
// data file that has any.
class Positions {
 public:
  explicit Positions(const std::vector<DataFile>& kept) {
    for (const DataFile& file : kept) {
      by_id_[file.id] = &file;
      by_identity_[lake::path_identity(file.path)] = &file;
    }
  }

  void add(std::int64_t file, std::int64_t first, std::int64_t count) {
    const auto found = by_id_.find(file);
    if (found == by_id_.end()) return;
    std::vector<bool>& bits = deleted_[found->second->path];
    bits.resize(found->second->rows);
    for (std::int64_t at = std::max<std::int64_t>(first, 0);
         at < std::min(first + count, found->second->rows); ++at)
      bits[at] = true;
  }

  void add(RowView row) {
    if (row[0].as_string() != last_path_) {
      last_path_ = row[0].as_string();
      const auto found = by_identity_.find(lake::path_identity(last_path_));
      last_file_ = found == by_identity_.end() ? 0 : found->second->id;
    }
    add(last_file_, row[1].as_integer(), 1);
  }

  void each_batch(const std::function<void(const RowBatch&)>& take) const {
    constexpr std::size_t kBatchRows = 2048;
    RowBatch rows(2);
    for (const auto& [path, bits] : deleted_) {
      for (std::int64_t at = 0; at < std::ssize(bits); ++at) {
        if (!bits[at]) continue;
        rows.append(ValueView::text(path));
        rows.append(ValueView::integer(at));
        if (rows.size() < kBatchRows) continue;
        take(rows);
        rows.clear();
      }
    }
    if (!rows.empty()) take(rows);
  }

 private:
  std::map<std::int64_t, const DataFile*> by_id_;
  std::map<std::string, const DataFile*> by_identity_;
  std::map<std::string, std::vector<bool>> deleted_;
  std::string last_path_;
  std::int64_t last_file_ = 0;
};

std::vector<const ContentFile*> files_to_merge(const LiveFiles& live, NextSnapshot& next) {
  std::int64_t oldest_data = INT64_MAX;
  for (const ContentFile* file : live.data) {
    if (!next.removed.contains(file)) oldest_data = std::min(oldest_data, file->sequence);
  }
  const bool clears = !next.removed.empty() && next.keeps_rows;
  std::vector<const ContentFile*> candidates;
  std::vector<std::int64_t> weights;
  std::vector<const ContentFile*> chosen;
  for (const ContentFile* file : live.deletes) {
    if (file->sequence < oldest_data) {
      next.removed.insert(file);
    } else if (file->content == Content::kPositionDeletes && clears &&
               file->facts.rows <= kDeletesWorthClearing) {
      chosen.push_back(file);
    } else if (file->content == Content::kPositionDeletes) {
      candidates.push_back(file);
      weights.push_back(file->facts.rows * kWeightOfDelete);
    }
  }
  for (const std::size_t index : crowded_tier(weights)) chosen.push_back(candidates[index]);
  return chosen;
}

}  // namespace

void write_delete_files(Turn& turn, const Target& target, const Table& table, const LiveFiles& live,
                        const std::vector<DataFile>& kept, NextSnapshot& next) {
  const Patience& patience = turn.site().patience();
  Positions positions(kept);
  bool has_news = !next.added.empty() || !next.removed.empty();
  for (sqlite::Statement& doomed = turn.sql(
           "SELECT file, position, last - first + 1 FROM doomed WHERE sheet = ?", target.rows.id);
       doomed.step();) {
    positions.add(doomed.integer(0), doomed.integer(1), doomed.integer(2));
    has_news = true;
  }
  if (!has_news) return;
  for (const ContentFile* file : files_to_merge(live, next)) {
    read_delete_file(table, *file, position_delete_fields(), patience,
                     [&](RowView row) { positions.add(row); });
    next.removed.insert(file);
    turn.still_working();
  }

  const Site::Files files = turn.site().files_of(target.name);
  std::optional<lake::ParquetWriter> writer;
  const auto finish = [&] {
    if (!writer) return;
    const std::string path = files.new_path("-deletes");
    next.added.push_back(
        {Content::kPositionDeletes, path, std::move(*writer).write(*files.storage, path)});
    writer.reset();
  };
  positions.each_batch([&](const RowBatch& rows) {
    // Whole paths for bounds let a reader tell which data files it concerns.
    if (!writer) writer.emplace(position_delete_fields(), patience, SIZE_MAX);
    writer->append(rows);
    if (writer->is_full()) finish();
    turn.still_working();
  });
  finish();
}

}  // namespace millrace::iceberg::destination
