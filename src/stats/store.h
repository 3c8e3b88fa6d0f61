#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "stats/ledger.h"

namespace millrace::stats {

struct TableHeader {
  std::string name;  // in lower case, as the names of databases are here
  std::int64_t rows = 0;
  std::int64_t definition = 0;  // Layout::checksum; 0 if not known
  bool counted = false;         // `rows` is exact
  bool settled = false;         // no chunk is out of date
  bool loading = false;
  bool operator==(const TableHeader&) const = default;
};

struct TableEdit {
  TableHeader table;
  ChunkEdits chunks;
};

struct StoredTable {
  TableHeader table;
  std::vector<ChunkSummary> chunks;  // without their columns
};

struct StoredDatabase {
  std::string name;
  std::string seal;
  std::vector<StoredTable> tables;
};

// Keeps statistics over a restart, and the sketches out of memory. One thread uses it at a time.
// Each call is atomic, but need not be durable. After kDamaged, open the store anew.
class StatisticsStore {
 public:
  virtual ~StatisticsStore() = default;

  virtual std::vector<StoredDatabase> load() = 0;
  // `seal` is the state of the database's files that the records are true of, or else empty.
  // Nothing is left on the disk of a table that is dropped, or of chunks that are cleared.
  virtual void save(const std::string& database, const std::vector<std::string>& dropped,
                    const std::vector<TableEdit>& edits, const std::string& seal) = 0;
  virtual void purge(const std::string& database) = 0;
  // Merged over all chunks.
  virtual std::vector<ColumnSummary> columns(const std::string& database, const std::string& table,
                                             std::size_t count) = 0;
};

// Creates or migrates the file. Throws kDamaged if it is damaged or of a newer format.
std::unique_ptr<StatisticsStore> open_sqlite_store(const std::filesystem::path& path);

void remove_sqlite_store(const std::filesystem::path& path);
// Renames the file to end in `.damaged`, in place of any earlier one.
void set_sqlite_store_aside(const std::filesystem::path& path);

}  // namespace millrace::stats
