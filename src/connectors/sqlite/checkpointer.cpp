#include "connectors/sqlite/checkpointer.h"

#include <sqlite3.h>

#include <utility>

#include "platform/log.h"

namespace millrace::embedded {
namespace {

// Of 16 KiB each.
constexpr int kPagesPerCheckpoint = 512;
constexpr int kLogPagesMax = 3072;

constexpr const char* kCheckpointSql = "PRAGMA synchronous = FULL; PRAGMA wal_checkpoint(PASSIVE)";

}  // namespace

Checkpointer::Checkpointer(std::filesystem::path path, sqlite::Connection& writer)
    : path_(std::move(path)), writer_(writer) {
  const auto hook = [](void* self, sqlite3*, const char*, int pages) {
    static_cast<Checkpointer*>(self)->after_commit(pages);
    return SQLITE_OK;
  };
  sqlite3_wal_hook(writer_.handle(), hook, this);
}

Checkpointer::~Checkpointer() { sqlite3_wal_hook(writer_.handle(), nullptr, nullptr); }

void Checkpointer::after_commit(int pages) noexcept {
  if (pages < pages_at_last_) pages_at_last_ = 0;
  if (pages - pages_at_last_ < kPagesPerCheckpoint) return;
  const bool too_long = pages >= kLogPagesMax;
  try {
    if (running_.valid()) {
      if (!too_long && running_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
        return;
      running_.get();
    }
    pages_at_last_ = pages;
    if (too_long) {
      sqlite3_wal_checkpoint(writer_.handle(), "main");
    } else {
      running_ = std::async(std::launch::async, [this] {
        sqlite::Connection(path_, sqlite::Connection::Mode::kReadWrite).execute(kCheckpointSql);
      });
    }
  } catch (const std::exception& error) {
    log::warning("a checkpoint failed: {}", error.what());
  }
}

}  // namespace millrace::embedded
