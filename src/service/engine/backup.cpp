// A backup is what a crash could have left. The edit log is read first and each database or
// staging file later, from one snapshot, so that it is at or ahead of the edit log, as it is after
// a crash. Recovery then believes that file, and repeats the chunks that the edit log has not heard
// of.

#include "service/engine/backup.h"

#include <algorithm>
#include <array>

#include "connectors/sqlite/store.h"
#include "core/text.h"
#include "persist/edit_log.h"
#include "service/engine/folder_layout.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

constexpr int kBackupTriesMax = 3;
constexpr std::array kCopiedParts = {layout::kMeta, layout::kDatabases, layout::kSpool,
                                     layout::kStaging};

// Only its owner can read it.
void make_empty_file(const fs::path& path) {
  open_folder(path.parent_path())->create(path.filename())->sync();
  sync_folder(path.parent_path());
}

// The copy is no easier to read than the original.
void copy_rights(const fs::path& from, const fs::path& to) {
  const fs::perms rights = fs::status(from).permissions();
  if (fs::status(to).permissions() != rights) fs::permissions(to, rights);
}

void make_folder_like(const fs::path& from, const fs::path& to) {
  make_folder(to);
  copy_rights(from, to);
}

// Files come and go meanwhile. One that a position names is complete and does not change.
void copy_spool(const fs::path& from, const fs::path& to) {
  std::error_code gone;
  for (const fs::directory_entry& job : fs::directory_iterator(from / layout::kSpool, gone)) {
    for (const fs::directory_entry& file : fs::directory_iterator(job, gone)) {
      const fs::path folder = to / layout::kSpool / job.path().filename();
      make_folder(folder);
      std::error_code error;
      fs::copy_file(file, folder / file.path().filename(), fs::copy_options::overwrite_existing,
                    error);
      if (!error) {
        sync_file(folder / file.path().filename());
        sync_folder(folder);
      } else if (fs::exists(file)) {
        throw Error(Reason::kStorageError, "cannot copy {}: {}.", file.path().string(),
                    error.message());
      }
    }
  }
}

void copy_sqlite_file(const fs::path& from, const fs::path& to, const fs::path& file) {
  sqlite::Connection connection(from / file, sqlite::Connection::Mode::kReadOnly);
  // The snapshot's position may name spool files that were made just before it, and others that
  // are removed just after.
  copy_spool(from, to);
  connection.execute("BEGIN; SELECT count(*) FROM sqlite_schema");
  copy_spool(from, to);
  make_empty_file(to / file);
  connection.copy_to(to / file);
  copy_rights(from / file, to / file);
}

// If the original commits to a table afterwards, the copy's job sees that there, and stops.
void copy_staging(const fs::path& from, const fs::path& to) {
  std::error_code gone;
  for (const fs::directory_entry& job : fs::directory_iterator(from / layout::kStaging, gone)) {
    const fs::path folder = layout::kStaging / job.path().filename();
    if (!fs::exists(from / folder / layout::kStagingFile)) continue;
    make_folder_like(from / layout::kStaging, to / layout::kStaging);
    make_folder_like(from / folder, to / folder);
    copy_sqlite_file(from, to, folder / layout::kStagingFile);
  }
}

std::size_t copy_files(const fs::path& from, const fs::path& to) {
  for (const char* part : kCopiedParts) fs::remove_all(to / part);
  make_folder_like(from / layout::kMeta, to / layout::kMeta);
  copy_sqlite_file(from, to, layout::kChunkTable);
  copy_staging(from, to);
  const embedded::Store store(from / layout::kDatabases);
  make_folder_like(from / layout::kDatabases, to / layout::kDatabases);
  std::size_t count = 0;
  for (const std::string& name : store.names()) {
    if (const std::optional<fs::path> file = store.find(name)) {
      copy_sqlite_file(from, to, layout::kDatabases / file->filename());
      ++count;
    }
  }
  return count;
}

// A statement's effect on a database must not get into the backup without the statement.
bool has_same_jobs(const StoredState& before, const StoredState& after) {
  return before.next_job_id == after.next_job_id &&
         std::ranges::equal(before.jobs, after.jobs, [](const auto& one, const auto& other) {
           const JobRecord& a = one.second;
           const JobRecord& b = other.second;
           return a.uid == b.uid && a.definition == b.definition && a.finishing == b.finishing &&
                  a.restart_at == b.restart_at && a.commits <= b.commits;
         });
}

void pause_jobs(StoredState& state) {
  for (auto& [id, job] : state.jobs) {
    job.from_backup = job.status != JobStatus::kFinished;
    if (!job.from_backup || job.stopped()) continue;
    job.status = JobStatus::kPaused;
    job.failure = {Reason::kPausedByUser,
                   fmt::format("this data folder is a backup. Once the original is stopped for "
                               "good, run RESUME JOB {}. Until then, do not resume or resync "
                               "the job: both have one slot on the source.",
                               as_typed(job.definition.name))};
  }
}

void refuse_outside_files(const fs::path& folder, const StoredState& state) {
  for (const auto& [id, job] : state.jobs) {
    if (job.status == JobStatus::kFinished || !job.definition.target_catalog.empty()) continue;
    throw Error(Reason::kNotFound,
                "{} lacks the database that job {} writes. To back up the file of millrace sync, "
                "use the .backup command of sqlite3.",
                folder.string(), job.definition.name);
  }
}

StoredState state_of(const fs::path& folder) {
  std::optional<StoredState> state = layout::peek_state(folder);
  if (state && !fs::exists(folder / layout::kUnfinishedBackup)) return *std::move(state);
  throw Error(Reason::kNotFound, "{} is not a data folder. Name the service's with --data-dir.",
              folder.string());
}

BackupReport copy_folder(const fs::path& from, const fs::path& to) {
  for (int tries = 0; tries < kBackupTriesMax; ++tries) {
    StoredState state = state_of(from);
    const std::size_t databases = copy_files(from, to);
    if (!has_same_jobs(state, state_of(from))) continue;
    if (databases == 0) refuse_outside_files(from, state);
    pause_jobs(state);
    const std::unique_ptr<Folder> meta = open_folder(to / layout::kMeta);
    open_edit_log(*meta)->replace(encode(state));
    return {databases, state.jobs.size()};
  }
  throw Error(Reason::kInvalid,
              "jobs were created, changed or dropped during each of {} tries. Run it again.",
              kBackupTriesMax);
}

}  // namespace

BackupReport back_up(const fs::path& from, const fs::path& to) {
  state_of(from);
  std::error_code ignored;
  const bool is_new = !fs::exists(to, ignored);
  if (!is_new && !(fs::is_directory(to) && fs::is_empty(to))) {
    throw Error(Reason::kExists, "{} is not an empty folder. Name a new one.", to.string());
  }
  if (is_new) make_folder(to);
  copy_rights(from, to);
  try {
    make_empty_file(to / layout::kUnfinishedBackup);
    const BackupReport report = copy_folder(from, to);
    fs::remove(to / layout::kUnfinishedBackup);
    sync_folder(to);
    return report;
  } catch (...) {
    for (const char* part : kCopiedParts) fs::remove_all(to / part, ignored);
    fs::remove(to / layout::kUnfinishedBackup, ignored);
    if (is_new) fs::remove(to, ignored);
    throw;
  }
}

}  // namespace millrace
