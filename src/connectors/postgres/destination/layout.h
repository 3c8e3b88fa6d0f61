#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "connectors/postgres/destination/column_types.h"
#include "connectors/postgres/destination/session.h"

namespace millrace::postgres::destination {

// A unique index or an exclusion constraint.
struct UniqueIndex {
  std::string name;
  bool primary = false;
  // In the index's order. Empty unless it is on plain columns, whole, valid and checked at once.
  std::vector<std::string> columns;
};

// A table as the destination has it. What is said of it is true also if a partition has it.
struct Layout {
  std::string oid;
  bool is_table = false;  // and not a view or the like
  bool owned = false;
  bool writable = false;
  bool filtered_by_policy = false;
  bool has_foreign_keys = false;  // to it or from it
  bool has_triggers = false;
  bool sets_off_cascades = false;  // a foreign key acts on other rows when one of these goes
  bool unlogged = false;
  bool has_heirs = false;                     // other than partitions
  bool has_unique_partition_indexes = false;  // that are no part of one of `unique_indexes`
  std::string version;                        // changes with its columns, indexes and triggers
  std::vector<StoredColumn> columns;
  std::vector<UniqueIndex> unique_indexes;
  // Those that a job made for itself, other than unique ones, each with its plain columns.
  std::map<std::string, std::vector<std::string>> own_indexes;

  const StoredColumn* find(std::string_view column) const;
  const UniqueIndex* primary_key() const;
  // The index that can tell rows apart by exactly the key of `schema`.
  const UniqueIndex* key_index(const TableSchema& schema) const;
};

// Nothing if there is no such relation.
std::optional<Layout> read_layout(Session& session, const TableName& name);

// The layouts that one run of a job has seen. Threads may share it, since each transaction pins
// a table before it writes there.
class Layouts {
 public:
  // Throws kDestinationConflict if the table is gone.
  std::shared_ptr<const Layout> get(Session& session, const TableName& name);
  // Keeps others from altering the table until the transaction ends, and notices if they have.
  void pin(Session& session, const TableName& name);
  // Null unless it has been read.
  std::shared_ptr<const Layout> peek(const TableName& name);
  void forget(const TableName& name);
  void clear();

 private:
  std::mutex mutex_;
  std::map<TableName, std::shared_ptr<const Layout>> known_;
};

}  // namespace millrace::postgres::destination
