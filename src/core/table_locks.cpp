#include "core/table_locks.h"

#include <algorithm>

#include "core/text.h"

namespace millrace {
namespace {

constexpr Duration kLockPollInterval = std::chrono::milliseconds(200);

TableName folded(const TableName& name) { return {to_lower(name.schema), to_lower(name.table)}; }

}  // namespace

TableLocks::Reader::Reader(TableLocks& locks, const std::vector<TableName>& tables)
    : locks_(locks) {
  std::set<TableName> names;
  for (const TableName& table : tables) names.insert(folded(table));
  const std::lock_guard lock(locks_.mutex_);
  ticket_ = locks_.next_ticket_++;
  locks_.readers_.emplace(ticket_, std::move(names));
}

TableLocks::Reader::~Reader() {
  const std::lock_guard lock(locks_.mutex_);
  locks_.readers_.erase(ticket_);
  locks_.released_.notify_all();
}

std::size_t TableLocks::await_readers(const TableName& table, Duration patience,
                                      const std::function<void()>& while_waiting) {
  const Instant deadline = std::chrono::steady_clock::now() + patience;
  const TableName name = folded(table);
  std::unique_lock lock(mutex_);
  const auto is_in_the_way = [&name, later = next_ticket_](const auto& reader) {
    return reader.first < later && reader.second.contains(name);
  };
  const auto is_free = [&] { return std::ranges::none_of(readers_, is_in_the_way); };
  for (;;) {
    const Instant until = std::min(deadline, std::chrono::steady_clock::now() + kLockPollInterval);
    if (released_.wait_until(lock, until, is_free)) return 0;
    if (until == deadline) return std::erase_if(readers_, is_in_the_way);
    lock.unlock();
    while_waiting();
    lock.lock();
  }
}

}  // namespace millrace
