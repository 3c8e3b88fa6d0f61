#include "sql/memory_budget.h"

#include <sqlite3.h>

#include <utility>

namespace millrace::sql {
namespace {

sqlite3_mem_methods plain_allocator;
thread_local std::ptrdiff_t* bytes_left = nullptr;

std::ptrdiff_t block_size(void* block) {
  return block == nullptr ? 0 : plain_allocator.xSize(block);
}

void* budgeted_malloc(int size) {
  if (bytes_left == nullptr) return plain_allocator.xMalloc(size);
  void* block = size > *bytes_left ? nullptr : plain_allocator.xMalloc(size);
  *bytes_left -= block_size(block);
  return block;
}

void* budgeted_realloc(void* block, int size) {
  if (bytes_left == nullptr) return plain_allocator.xRealloc(block, size);
  const std::ptrdiff_t before = block_size(block);
  void* moved = size - before > *bytes_left ? nullptr : plain_allocator.xRealloc(block, size);
  if (moved != nullptr) *bytes_left -= block_size(moved) - before;
  return moved;
}

void budgeted_free(void* block) {
  if (bytes_left != nullptr) *bytes_left += block_size(block);
  plain_allocator.xFree(block);
}

int install_allocator() noexcept {
  sqlite3_config(SQLITE_CONFIG_GETMALLOC, &plain_allocator);
  sqlite3_mem_methods budgeted = plain_allocator;
  budgeted.xMalloc = budgeted_malloc;
  budgeted.xRealloc = budgeted_realloc;
  budgeted.xFree = budgeted_free;
  return sqlite3_config(SQLITE_CONFIG_MALLOC, &budgeted);
}

// SQLite accepts an allocator only before its first use, so this runs before main.
[[maybe_unused]] const int kAllocatorInstalled = install_allocator();

}  // namespace

MemoryBudget::MemoryBudget(std::size_t bytes)
    : left_(static_cast<std::ptrdiff_t>(bytes)), outer_(std::exchange(bytes_left, &left_)) {}

MemoryBudget::~MemoryBudget() { bytes_left = outer_; }

}  // namespace millrace::sql
