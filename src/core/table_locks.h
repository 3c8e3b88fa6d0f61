#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "core/schema.h"
#include "core/time.h"

namespace millrace {

// Lets the queries that are reading an embedded table end before its definition changes.
//
// A query also reads a snapshot, which no change disturbs. So it never waits here, and a job that
// has waited long enough can take the query's locks from it and go on. Names ignore letter case.
class TableLocks {
 public:
  // A query's read locks, for as long as this lives.
  class Reader {
   public:
    Reader(TableLocks& locks, const std::vector<TableName>& tables);
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader();

   private:
    TableLocks& locks_;
    std::uint64_t ticket_;
  };

  // Waits for those that read the table now, calling `while_waiting` now and then. Once `patience`
  // is up they lose all their locks, so that each holds up a job only once. Gives how many did.
  std::size_t await_readers(const TableName& table, Duration patience,
                            const std::function<void()>& while_waiting);

 private:
  std::mutex mutex_;
  std::condition_variable released_;
  std::uint64_t next_ticket_ = 0;
  std::map<std::uint64_t, std::set<TableName>> readers_;
};

}  // namespace millrace
