#include <array>
#include <cstdio>
#include <utility>

#include "core/error.h"
#include "platform/files.h"
#include "platform/sqlite.h"
#include "stats/store.h"

namespace millrace::stats {
namespace {

// The one at index N takes a file from format N to N + 1. Only ever add to the end.
constexpr auto kMigrations = std::to_array<std::string_view>({R"(
    CREATE TABLE databases (name TEXT PRIMARY KEY, seal TEXT NOT NULL);
    CREATE TABLE tables (
      id INTEGER PRIMARY KEY, database TEXT NOT NULL REFERENCES databases ON DELETE CASCADE,
      name TEXT NOT NULL, row_count INTEGER NOT NULL, definition INTEGER NOT NULL,
      counted INTEGER NOT NULL, settled INTEGER NOT NULL, loading INTEGER NOT NULL,
      UNIQUE (database, name));
    CREATE TABLE chunks (
      id INTEGER PRIMARY KEY, table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
      first_rowid INTEGER NOT NULL, last_rowid INTEGER NOT NULL, row_count INTEGER NOT NULL,
      bytes INTEGER NOT NULL, stride INTEGER NOT NULL, checksum INTEGER NOT NULL,
      min_time TEXT NOT NULL, max_time TEXT NOT NULL, timed_rows INTEGER NOT NULL,
      UNIQUE (table_id, first_rowid));
    CREATE TABLE columns (
      chunk_id INTEGER NOT NULL REFERENCES chunks ON DELETE CASCADE, place INTEGER NOT NULL,
      value_count INTEGER NOT NULL, null_count INTEGER NOT NULL, min, max, sketch BLOB NOT NULL,
      PRIMARY KEY (chunk_id, place));)"});

sqlite::Connection open_migrated(const std::filesystem::path& path) {
  sqlite::Connection file(path, sqlite::Connection::Mode::kCreate);
  const std::int64_t format = file.query_integer("PRAGMA user_version");
  if (format < 0 || format > std::ssize(kMigrations)) {
    throw Error(Reason::kDamaged, "{} has format {}, and this program reads up to {}.",
                path.string(), format, kMigrations.size());
  }
  // Bounds are users' values, so those of a column that is left out must not linger.
  file.execute(R"(
      PRAGMA journal_mode = WAL;
      PRAGMA synchronous = NORMAL;
      PRAGMA foreign_keys = ON;
      PRAGMA secure_delete = ON;
      PRAGMA busy_timeout = 100)");
  for (auto step = static_cast<std::size_t>(format); step < kMigrations.size(); ++step) {
    file.execute(
        fmt::format("BEGIN; {} PRAGMA user_version = {}; COMMIT", kMigrations.at(step), step + 1));
  }
  return file;
}

// Runs a statement that ends in RETURNING id.
std::int64_t returned_id(sqlite::Statement& statement) {
  std::int64_t id = 0;
  while (statement.step()) id = statement.integer(0);
  return id;
}

class SqliteStore final : public StatisticsStore {
 public:
  explicit SqliteStore(sqlite::Connection file) : file_(std::move(file)) {}

  std::vector<StoredDatabase> load() override {
    std::vector<StoredDatabase> databases;
    auto tables = file_.prepare(
        "SELECT id, name, row_count, definition, counted, settled, loading FROM tables "
        "WHERE database = ?");
    for (auto names = file_.prepare("SELECT name, seal FROM databases"); names.step();) {
      StoredDatabase database{names.text(0), names.text(1)};
      for (tables.with(database.name); tables.step();) {
        database.tables.push_back(
            {{tables.text(1), tables.integer(2), tables.integer(3), tables.integer(4) != 0,
              tables.integer(5) != 0, tables.integer(6) != 0},
             load_chunks(tables.integer(0))});
      }
      databases.push_back(std::move(database));
    }
    return databases;
  }

  void save(const std::string& database, const std::vector<std::string>& dropped,
            const std::vector<TableEdit>& edits, const std::string& seal) override {
    bool erased = !dropped.empty();
    file_.execute("BEGIN IMMEDIATE");
    try {
      put_database_.with(database, seal).run();
      for (const std::string& table : dropped) drop_table_.with(database, table).run();
      for (const TableEdit& edit : edits) {
        apply(database, edit);
        erased |= edit.chunks.clear;
      }
      file_.execute("COMMIT");
    } catch (...) {
      file_.roll_back();
      throw;
    }
    if (erased) empty_log();
  }

  void purge(const std::string& database) override {
    file_.prepare("DELETE FROM databases WHERE name = ?").with(database).run();
    empty_log();
  }

  std::vector<ColumnSummary> columns(const std::string& database, const std::string& table,
                                     std::size_t count) override {
    std::vector<ColumnSummary> merged(count);
    sqlite::Statement& row = get_columns_.with(database, table);
    while (row.step()) {
      const auto place = static_cast<std::size_t>(row.integer(0));
      if (place >= count) continue;
      merged[place].merge({row.integer(1), row.integer(2), Value(row.column(3)),
                           Value(row.column(4)),
                           DistinctSketch::decode(row.column(5).as_string())});
    }
    return merged;
  }

 private:
  std::vector<ChunkSummary> load_chunks(std::int64_t table) {
    std::vector<ChunkSummary> chunks;
    sqlite::Statement& row = get_chunks_.with(table);
    while (row.step()) {
      const RowRange range{row.integer(0), row.integer(1)};
      if (range.first > range.last || (!chunks.empty() && chunks.back().range.overlaps(range))) {
        throw Error(Reason::kDamaged, "the chunks of a table overlap.");
      }
      chunks.push_back({range, row.integer(2), row.integer(3), row.integer(4), row.integer(5),
                        TimeSpan{row.text(6), row.text(7), row.integer(8)}});
    }
    return chunks;
  }

  void apply(const std::string& database, const TableEdit& edit) {
    const TableHeader& table = edit.table;
    const auto flag = [](bool value) { return static_cast<std::int64_t>(value); };
    const std::int64_t id =
        returned_id(put_table_.with(database, table.name, table.rows, table.definition,
                                    flag(table.counted), flag(table.settled), flag(table.loading)));
    if (edit.chunks.clear) remove_chunks_.with(id, INT64_MIN, INT64_MAX).run();
    for (const std::int64_t first : edit.chunks.removed) {
      remove_chunks_.with(id, first, first).run();
    }
    for (const ChunkSummary& chunk : edit.chunks.added) add_chunk(id, chunk);
  }

  void add_chunk(std::int64_t table, const ChunkSummary& chunk) {
    const std::int64_t id = returned_id(add_chunk_.with(
        table, chunk.range.first, chunk.range.last, chunk.rows, chunk.bytes, chunk.stride,
        chunk.checksum, chunk.times.min, chunk.times.max, chunk.times.rows));
    std::int64_t place = 0;
    for (const ColumnSummary& column : chunk.columns) {
      const std::string sketch = column.sketch.encode();
      add_column_
          .with(id, place++, column.values, column.nulls, column.min.view(), column.max.view(),
                ValueView::bytes(sketch))
          .run();
    }
  }

  void empty_log() { file_.execute("PRAGMA wal_checkpoint(TRUNCATE)"); }

  sqlite::Connection file_;
  sqlite::Statement put_database_ = file_.prepare(
      "INSERT INTO databases VALUES (?, ?) ON CONFLICT DO UPDATE SET seal = excluded.seal");
  sqlite::Statement put_table_ = file_.prepare(
      "INSERT INTO tables VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (database, name) DO "
      "UPDATE "
      "SET (row_count, definition, counted, settled, loading) = (?3, ?4, ?5, ?6, ?7) RETURNING id");
  sqlite::Statement drop_table_ =
      file_.prepare("DELETE FROM tables WHERE database = ? AND name = ?");
  sqlite::Statement add_chunk_ =
      file_.prepare("INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id");
  sqlite::Statement remove_chunks_ =
      file_.prepare("DELETE FROM chunks WHERE table_id = ? AND first_rowid BETWEEN ? AND ?");
  sqlite::Statement get_chunks_ = file_.prepare(
      "SELECT first_rowid, last_rowid, row_count, bytes, stride, checksum, min_time, max_time, "
      "timed_rows FROM chunks WHERE table_id = ? ORDER BY first_rowid");
  sqlite::Statement add_column_ = file_.prepare("INSERT INTO columns VALUES (?, ?, ?, ?, ?, ?, ?)");
  sqlite::Statement get_columns_ = file_.prepare(
      "SELECT place, value_count, null_count, min, max, sketch FROM tables "
      "JOIN chunks ON table_id = tables.id JOIN columns ON chunk_id = chunks.id "
      "WHERE database = ? AND name = ?");
};

}  // namespace

std::unique_ptr<StatisticsStore> open_sqlite_store(const std::filesystem::path& path) {
  sqlite::Connection file = open_migrated(path);
  try {
    return std::make_unique<SqliteStore>(std::move(file));
  } catch (const Error& error) {
    // Its tables are not those of its format.
    throw Error(Reason::kDamaged, "{}", error.what());
  }
}

void remove_sqlite_store(const std::filesystem::path& path) {
  std::error_code ignored;
  for (const char* ending : {"", "-wal", "-shm"}) {
    std::filesystem::remove(path.string() + ending, ignored);
  }
}

void set_sqlite_store_aside(const std::filesystem::path& path) {
  if (std::rename(path.c_str(), (path.string() + ".damaged").c_str()) != 0) {
    throw_file_error("rename", path);
  }
  remove_sqlite_store(path);
}

}  // namespace millrace::stats
