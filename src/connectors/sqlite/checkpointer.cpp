#include "connectors/sqlite/checkpointer.h"

#include <sqlite3.h>

#include <utility>

#include "core/error.h"
#include "platform/log.h"

namespace millrace::embedded {
namespace {

// Of 16 KiB each.
constexpr int kPagesPerCheckpoint = 512;
constexpr int kLogPagesMax = 3072;

// SQLite's own, since closing another descriptor would drop the process's locks on the file.
sqlite3_file* file_of(sqlite::Connection& connection) {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(connection.handle(), "main", SQLITE_FCNTL_FILE_POINTER,
                       static_cast<void*>(&file));
  return file;
}

// SQLite syncs the file only in a checkpoint that catches up, so the others need this.
bool sync_copied_pages(sqlite::Connection& connection) {
  sqlite3_file* file = file_of(connection);
  if (file->pMethods->xSync(file, SQLITE_SYNC_NORMAL) == SQLITE_OK) return true;
  forget_copied_pages(connection);
  return false;
}

void checkpoint_and_sync(const std::filesystem::path& path) {
  sqlite::Connection connection(path, sqlite::Connection::Mode::kReadWrite);
  connection.execute("PRAGMA synchronous = FULL; PRAGMA wal_checkpoint(PASSIVE)");
  if (!sync_copied_pages(connection))
    throw Error(Reason::kStorageError, "cannot sync {}.", path.string());
}

}  // namespace

// The count is nBackfill in the header of the -shm file, as "WAL-mode File Format" lays it out.
void forget_copied_pages(sqlite::Connection& connection) {
  constexpr int kRegionBytes = 32768;
  constexpr std::size_t kCountOffset = 96;
  sqlite3_file* file = file_of(connection);
  volatile void* header = nullptr;
  if (file->pMethods->xShmMap(file, 0, kRegionBytes, 0, &header) != SQLITE_OK || header == nullptr)
    throw Error(Reason::kStorageError, "cannot map the index of a write-ahead log.");
  static_cast<volatile std::uint32_t*>(header)[kCountOffset / sizeof(std::uint32_t)] = 0;
  file->pMethods->xShmBarrier(file);
}

Checkpointer::Checkpointer(std::filesystem::path path, sqlite::Connection& writer)
    : path_(std::move(path)), writer_(writer) {
  const auto hook = [](void* self, sqlite3*, const char*, int pages) {
    static_cast<Checkpointer*>(self)->after_commit(pages);
    return SQLITE_OK;
  };
  sqlite3_wal_hook(writer_.handle(), hook, this);
}

Checkpointer::~Checkpointer() { sqlite3_wal_hook(writer_.handle(), nullptr, nullptr); }

void Checkpointer::after_commit(int pages) noexcept try {
  if (pages < pages_at_last_) pages_at_last_ = 0;
  if (pages - pages_at_last_ < kPagesPerCheckpoint) return;
  is_too_long_ = pages >= kLogPagesMax;
  if (running_.valid() && running_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
    return;
  pages_at_last_ = pages;
  running_ = std::async(std::launch::async, [this] {
    try {
      checkpoint_and_sync(path_);
    } catch (const Error& error) {
      log::warning("a checkpoint failed: {}", error.what());
    }
  });
} catch (const std::exception& error) {
  log::warning("a checkpoint did not start: {}", error.what());
}

void Checkpointer::before_write() {
  if (std::exchange(is_too_long_, false)) checkpoint_now(SQLITE_CHECKPOINT_PASSIVE);
}

bool Checkpointer::empty_log() { return checkpoint_now(SQLITE_CHECKPOINT_TRUNCATE); }

bool Checkpointer::checkpoint_now(int mode) {
  // One checkpoint does not wait for another.
  if (running_.valid()) running_.wait();
  int logged = 0;
  int copied = 0;
  if (sqlite3_wal_checkpoint_v2(writer_.handle(), "main", mode, &logged, &copied) == SQLITE_OK &&
      copied == logged)
    return true;
  sync_copied_pages(writer_);
  return false;
}

}  // namespace millrace::embedded
