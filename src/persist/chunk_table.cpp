#include "persist/chunk_table.h"

#include <utility>

#include "core/encoding.h"
#include "core/overloaded.h"

namespace millrace {
namespace {

constexpr int kChunkTableFormat = 1;

}  // namespace

ChunkTable::ChunkTable(std::filesystem::path path)
    : path_(std::move(path)), connection_(path_, sqlite::Connection::Mode::kCreate) {
  const std::int64_t format = connection_.query_integer("PRAGMA user_version");
  require_known_format(path_.string(), format, kChunkTableFormat);
  connection_.execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
  if (format == kChunkTableFormat) return;
  connection_.execute(fmt::format(R"(
      BEGIN;
      CREATE TABLE chunks (
        job_id INTEGER, table_id INTEGER, generation INTEGER, number INTEGER, part INTEGER,
        key_range TEXT NOT NULL, watermark TEXT,
        PRIMARY KEY (job_id, table_id, generation, number, part)) WITHOUT ROWID;
      PRAGMA user_version = {};
      COMMIT)",
                                  kChunkTableFormat));
}

void ChunkTable::observe(const std::vector<Edit>& edits) {
  connection_.roll_back();
  connection_.execute("BEGIN");
  for (const Edit& edit : edits) observe(edit);
  connection_.execute("COMMIT");
}

void ChunkTable::observe(const Edit& edit) {
  const auto add = [&](const CopyId& copy, const std::vector<Split>& splits) {
    auto insert =
        connection_.prepare("INSERT OR IGNORE INTO chunks VALUES (?, ?, ?, ?, ?, ?, NULL)");
    for (const Split& split : splits) {
      insert
          .with(edit.job, copy.table, copy.generation, split.id.number, split.id.part,
                encode(split.range))
          .run();
    }
  };
  std::visit(Overloaded{
                 [&](const SplitsCut& cut) {
                   if (!cut.audit) add(cut.copy, cut.splits);
                 },
                 [&](const ChunkCopied& chunk) {
                   if (chunk.audit) return;
                   connection_.prepare("REPLACE INTO chunks VALUES (?, ?, ?, ?, ?, ?, ?)")
                       .with(edit.job, chunk.copy.table, chunk.copy.generation,
                             chunk.split.id.number, chunk.split.id.part, encode(chunk.split.range),
                             encode(chunk.watermark))
                       .run();
                   if (chunk.rest) add(chunk.copy, {*chunk.rest});
                 },
                 [&](const TablesChanged& changed) {
                   auto remove = connection_.prepare(
                       "DELETE FROM chunks WHERE job_id = ? AND table_id = ? AND generation < ?");
                   for (const TableId id : changed.removed)
                     remove.with(edit.job, id, INT64_MAX).run();
                   for (const TableSummary& table : changed.tables) {
                     remove.with(edit.job, table.id, table.whole_generation).run();
                   }
                 },
                 [&](const JobDropped&) {
                   connection_.prepare("DELETE FROM chunks WHERE job_id = ?").with(edit.job).run();
                 },
                 [](const auto&) {},
             },
             edit.change);
}

void ChunkTable::sync() {
  // Any commit under FULL syncs the write-ahead log, and so all commits before it.
  connection_.roll_back();
  connection_.execute(fmt::format(
      "PRAGMA synchronous = FULL; PRAGMA user_version = {}; PRAGMA synchronous = NORMAL",
      kChunkTableFormat));
}

ChunkTable::Reader::Reader(const ChunkTable& table)
    : connection_(table.path_, sqlite::Connection::Mode::kReadOnly),
      select_(connection_.prepare("SELECT number, part, key_range, watermark FROM chunks "
                                  "WHERE job_id = ? AND table_id = ? ORDER BY generation, 1, 2")) {}

std::vector<ChunkRow> ChunkTable::Reader::chunks_of(JobId job, TableId table) {
  std::vector<ChunkRow> chunks;
  for (select_.with(job, table); select_.step();) {
    ChunkRow& chunk = chunks.emplace_back();
    chunk.split = {{select_.integer(0), select_.integer(1)}, decode_range(select_.text(2))};
    if (!select_.column(3).is_null()) chunk.watermark = decode_position(select_.text(3));
  }
  return chunks;
}

}  // namespace millrace
