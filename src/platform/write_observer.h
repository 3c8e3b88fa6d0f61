#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

#include "core/schema.h"
#include "platform/sqlite.h"

namespace millrace {

class RowBatch;

// What happens to a table without SQLite's update hook saying so.
enum class TableEvent : std::uint8_t {
  kEmptied,   // or made anew
  kReshaped,  // the same rows, with other columns
  kReplaced,  // by a table with other rows
  kDropped,
  kLoading,  // a job has yet to copy some of its rows
  kLoaded,
};

// Watches the one connection that writes a SQLite file. It is made before the connection opens and
// destroyed after it closes, and one thread calls it at a time. This one does nothing.
class WriteObserver {
 public:
  virtual ~WriteObserver() = default;

  // It may take the connection's update hook.
  virtual void opened(sqlite::Connection& /*connection*/) noexcept {}
  virtual void closing() noexcept {}

  // Each transaction has `begun` and `ended`. The calls further down come between the two.
  virtual void begun() noexcept {}
  virtual void committing() noexcept {}
  virtual void ended(bool /*committed*/) noexcept {}

  virtual void note(std::string_view /*table*/, TableEvent /*event*/) noexcept {}
  // These two enclose the writing of all the rows of a copied batch, in their order.
  virtual void before_chunk(std::string_view /*table*/, const TableSchema& /*schema*/,
                            const RowBatch& /*rows*/) noexcept {}
  virtual void after_chunk() noexcept {}
  // Runs `insert`, which throws or adds `count` rows with ids that count up from `first_rowid`.
  virtual void append(std::int64_t /*first_rowid*/, std::size_t /*count*/,
                      const std::function<void()>& insert) {
    insert();
  }
};

// Watches a folder of SQLite files. Threads may share it.
class FolderObserver {
 public:
  virtual ~FolderObserver() = default;
  virtual std::unique_ptr<WriteObserver> observe(const std::filesystem::path& file) = 0;
  virtual void removed(const std::filesystem::path& file) noexcept = 0;
};

}  // namespace millrace
