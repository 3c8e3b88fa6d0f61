#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "persist/edit.h"
#include "platform/sqlite.h"

namespace millrace {

// Keeps a record derived from edits. After a crash it is given the edits since the last image
// again, so doing one twice must do no harm.
class EditObserver {
 public:
  virtual ~EditObserver() = default;
  // All or nothing; need not be durable.
  virtual void observe(const std::vector<Edit>& edits) = 0;
  virtual void sync() = 0;
};

struct ChunkRow {
  Split split;
  std::optional<LogPosition> watermark;  // once it is copied
};

// The system table with a row for every chunk, past ones too. The edit log keeps only the chunks
// that wait, which is all that recovery needs.
class ChunkTable final : public EditObserver {
 public:
  explicit ChunkTable(std::filesystem::path path);

  void observe(const std::vector<Edit>& edits) override;
  void sync() override;

  // Reads through a connection of its own, so any thread may use one.
  class Reader {
   public:
    explicit Reader(const ChunkTable& table);
    std::vector<ChunkRow> chunks_of(JobId job, TableId table);

   private:
    sqlite::Connection connection_;
    sqlite::Statement select_;
  };

 private:
  void observe(const Edit& edit);

  std::filesystem::path path_;
  sqlite::Connection connection_;
};

}  // namespace millrace
