#pragma once

#include <cstddef>

namespace millrace::sql {

// While it lives, SQLite's allocations on this thread fail beyond `bytes` in all.
//
// A short statement can ask for any amount of memory, in its values or while it is being planned.
// SQLite's own heap limit is for the whole process, so it would let one query fail every job.
class MemoryBudget {
 public:
  explicit MemoryBudget(std::size_t bytes);
  ~MemoryBudget();
  MemoryBudget(const MemoryBudget&) = delete;
  MemoryBudget& operator=(const MemoryBudget&) = delete;

 private:
  std::ptrdiff_t left_;
  std::ptrdiff_t* outer_;
};

}  // namespace millrace::sql
