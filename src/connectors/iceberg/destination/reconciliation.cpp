#include "connectors/iceberg/destination/reconciliation.h"

#include <algorithm>
#include <set>

#include "connectors/iceberg/destination/sheet_rows.h"
#include "connectors/iceberg/scan.h"
#include "connectors/lake/paths.h"
#include "core/text.h"

namespace millrace::iceberg::destination {
namespace {

// Roughly, by how much Parquet shrinks rows.
constexpr std::int64_t kPacking = 4;

// Where the line of snapshots has been cut by expiry, nothing can be told.
bool descends_from(const Table& table, const Head& head) {
  if (!head.snapshot) return true;
  const SnapshotRecord* at = table.current();
  if (at == nullptr) return false;
  for (std::size_t steps = 0;
       at != nullptr && at->sequence > head.sequence && steps < table.snapshots.size(); ++steps)
    at = table.find_snapshot(at->parent);
  return at == nullptr || at->id == head.snapshot;
}

// Indexes the data files that the sheet has not seen, and lets go of those that the table has lost.
class Reindexer {
 public:
  Reindexer(Turn& turn, Target& target)
      : turn_(turn), target_(target), sheet_(target.rows), codec_(sheet_, target.name) {}

  // Gives the number of rows that repeat a key.
  std::int64_t run(const LoadedTable& table, LiveFiles files) {
    // Another engine's deletes may concern any file.
    const bool wholly =
        !target_.is_indexed || std::ranges::any_of(files.deletes, [&](const ContentFile* file) {
          return file->file_sequence > target_.head.sequence;
        });
    std::set<std::string> unseen;
    for (const ContentFile* file : files.data) unseen.insert(file->path);
    bool has_lost_any = false;
    for (const DataFile& file : list_files(turn_, sheet_)) {
      if (file.unpublished || (!wholly && unseen.erase(file.path) != 0)) continue;
      turn_
          .sql(
              "INSERT OR IGNORE INTO runs SELECT -sheet, prefix, first, last, file, position "
              "FROM doomed WHERE sheet = ? AND file = ? AND prefix IS NOT NULL",
              sheet_.id, file.id)
          .run();
      turn_.sql("DELETE FROM doomed WHERE sheet = ? AND file = ?", sheet_.id, file.id).run();
      forget_file(turn_, file.id);
      has_lost_any = true;
    }
    if (has_lost_any)
      turn_
          .sql("DELETE FROM runs WHERE sheet = ? AND file NOT IN (SELECT id FROM files)", sheet_.id)
          .run();
    std::erase_if(files.data,
                  [&](const ContentFile* file) { return !unseen.contains(file->path); });
    index_files(table, std::move(files));
    turn_.sql("DELETE FROM runs WHERE sheet = ?", -sheet_.id).run();
    return repeats_;
  }

 private:
  struct Progress {
    std::int64_t id = 0;
    std::int64_t next_position = 0;
  };

  void index_files(const LoadedTable& table, LiveFiles files) {
    std::map<const ContentFile*, Progress> progress;
    for (const ContentFile* file : files.data) {
      progress[file].id = store_file(turn_, sheet_,
                                     {.path = file->path,
                                      .place = table->resolve(file->path),
                                      .rows = file->facts.rows,
                                      .weight = file->facts.bytes * kPacking});
    }
    // Fields that no file has cost nothing to read, and leave the key's where they are.
    Fields fields = sheet_.schema.fields;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (!sheet_.key.empty() && std::ranges::count(sheet_.key, i) == 0)
        fields[i] = {.id = -1, .kind = Field::Kind::kBoolean};
    }
    Scan scan(table, std::move(files), std::move(fields), turn_.site().patience());
    for (RowBatch rows; scan.next(rows); turn_.still_working())
      index_rows(rows, scan.positions(), progress.at(&scan.file()));
    for (const auto& [file, done] : progress)
      index_.mark_dead(done.id, done.next_position, file->facts.rows - 1);
  }

  void index_rows(const RowBatch& rows, const std::vector<std::int64_t>& positions,
                  Progress& file) {
    std::vector<Run> runs;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      index_.mark_dead(file.id, std::exchange(file.next_position, positions[row] + 1),
                       positions[row] - 1);
      RowKey key = codec_.key_of(rows[row]);
      if (sheet_.key.empty()) key.number = bag_number(file.id, positions[row]);
      add_to_runs(runs, key, positions[row]);
    }
    for (Run& run : runs) {
      run.file = file.id;
      if (!is_contested(run)) {
        index_.add(run);
        continue;
      }
      for (std::int64_t i = 0; i < run.size(); ++i)
        settle({run.prefix, run.first + i, run.first + i, file.id, run.position + i});
    }
  }

  bool is_contested(const Run& run) {
    if (sheet_.key.empty()) return debts_.find(run.prefix, INT64_MIN, INT64_MAX).has_value();
    return debts_.find(run.prefix, run.first, run.last) ||
           index_.find(run.prefix, run.first, run.last) ||
           turn_.number(
               "SELECT 1 FROM pending WHERE sheet = ? AND prefix = ? AND number BETWEEN ? AND ?",
               sheet_.id, ValueView::bytes(run.prefix), run.first, run.last) != 0;
  }

  // What the job has for a key wins over what another engine has put there.
  void settle(const Run& row) {
    if (!is_contested(row)) return index_.add(row);
    index_.doom(row);
    target_.is_dirty = true;
    if (sheet_.key.empty()) {
      const std::int64_t paid = debts_.find(row.prefix, INT64_MIN, INT64_MAX).value().last;
      debts_.take(row.prefix, paid, paid);
    } else if (!debts_.find(row.prefix, row.first, row.last)) {
      ++repeats_;
      // Only this copy goes. The key lives on, so it must not become a debt.
      turn_
          .sql("UPDATE doomed SET prefix = NULL WHERE sheet = ? AND file = ? AND position = ?",
               sheet_.id, row.file, row.position)
          .run();
    }
  }

  Turn& turn_;
  Target& target_;
  const Sheet& sheet_;
  RowCodec codec_;
  KeyIndex index_{turn_, sheet_.id};
  KeyIndex debts_{turn_, -sheet_.id};  // the keys that were doomed in files that have gone
  std::int64_t repeats_ = 0;
};

}  // namespace

Head head_of(const Table& table) {
  return {table.current_snapshot, table.current() != nullptr ? table.current()->sequence : 0};
}

std::int64_t publications_of(const Table& table) {
  return parse_number<std::int64_t>(table.property(kPublicationProperty)).value_or(0);
}

std::string why_lost(const Target& target, const Table* table, const JobSpec& job) {
  if (target.uuid.empty()) return "";
  if (table == nullptr || table->uuid != target.uuid) return "was dropped or replaced";
  const std::string owner = table->property(kOwnerProperty);
  const std::int64_t publications = publications_of(*table);
  if (!owner.empty() && owner != job.uid)
    return "has been taken over by job " + table->property(kOwnerNameProperty);
  const bool has_landed = publications > target.publications;
  if (has_landed && (publications > target.publications + 1 ||
                     table->property(kAttemptProperty) != target.attempt))
    return "has been written by another run of this job";
  if (publications < target.publications ||
      (!has_landed && !target.replaces_all && !descends_from(*table, target.head))) {
    return "has gone back to an older state";
  }
  // Their ids may be those that the job has given to columns of its own.
  if (table->last_column_id > (has_landed ? target.last_column_id : target.last_table_column_id))
    return "has been given columns by another engine";
  if (!has_landed && !target.missing_file.empty())
    return fmt::format("has lost the file {} before it was committed", target.missing_file);
  return "";
}

void require_not_lost(const Target& target, const Table* table, const JobSpec& job) {
  const std::string why = why_lost(target, table, job);
  if (!why.empty())
    throw Error(Reason::kDestinationRestored, "the table {} {}. {}", target.name.qualified(), why,
                kCopyAgainRemedy);
}

void check_staged_files(Turn& turn, Target& target, const Table* table) {
  target.missing_file.clear();
  std::vector<DataFile> files = list_files(turn, target.rows);
  std::erase_if(files, [](const DataFile& file) { return !file.unpublished; });
  if (table == nullptr || files.empty()) return;
  const std::vector<std::string> listed =
      table->home.storage->list(table->home.folder + "/data", turn.site().patience()).files;
  const std::set<std::string_view> present(listed.begin(), listed.end());
  for (const DataFile& file : files) {
    if (!present.contains(lake::file_name(file.path))) target.missing_file = file.path;
  }
}

void mark_published(Turn& turn, Target& target) {
  const std::int64_t sheet = target.rows.id;
  turn.sql("DELETE FROM doomed WHERE sheet = ?", sheet).run();
  turn.sql("DELETE FROM dead WHERE file IN (SELECT id FROM files WHERE sheet = ? AND dead = rows)",
           sheet)
      .run();
  turn.sql("DELETE FROM files WHERE sheet = ? AND dead = rows", sheet).run();
  turn.sql("UPDATE files SET unpublished = NULL WHERE sheet = ? AND unpublished IS NOT NULL", sheet)
      .run();
  target.head = target.intended;
  target.attempt.clear();
  target.missing_file.clear();
  target.is_dirty = target.is_urgent = target.replaces_all = target.only_compacts = false;
  target.is_indexed = true;
}

std::int64_t reconcile(Turn& turn, Target& target, const LoadedTable& table) {
  if (publications_of(*table) > target.publications) {
    mark_published(turn, target);
    ++target.publications;
  }
  target.last_column_id = std::max(target.last_column_id, table->last_column_id);
  target.last_table_column_id = table->last_column_id;
  std::int64_t repeats = 0;
  if (!target.replaces_all && (!target.is_indexed || head_of(*table) != target.head)) {
    const Patience& patience = turn.site().patience();
    LiveFiles files(*table, read_manifest_list(*table, table->current(), patience), patience);
    if (std::ranges::any_of(files.data,
                            [](const ContentFile* file) { return !file->partition.empty(); })) {
      throw Error(Reason::kDestinationConflict,
                  "another engine has partitioned the table {}, and Millrace writes only "
                  "unpartitioned ones. Drop the table. {}",
                  target.name.qualified(), kCopyAgainRemedy);
    }
    repeats = Reindexer(turn, target).run(table, std::move(files));
    target.is_indexed = true;
  }
  target.head = head_of(*table);
  return repeats;
}

}  // namespace millrace::iceberg::destination
