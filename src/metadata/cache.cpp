#include "metadata/cache.h"

namespace millrace {
namespace {

// Whether a failure tells of the one who asked, and nothing of the thing asked for.
bool is_loaders_own(const Failure& failure, const Patience& patience) {
  return failure.reason == Reason::kCanceled || failure.reason == Reason::kTimeout ||
         patience.stop.stop_requested() || Instant::clock::now() >= patience.deadline;
}

}  // namespace

UntypedCache::UntypedCache(const Clock& clock, CachePolicy policy)
    : clock_(clock), statistics_{.policy = policy} {}

std::shared_ptr<const void> UntypedCache::get_if_present(const std::string& key) {
  Entries gone;
  const std::lock_guard lock(mutex_);
  evict(gone);
  auto value = touch(key);
  if (value) ++statistics_.hits;
  return value;
}

std::shared_ptr<const void> UntypedCache::get_or_load(const std::string& key,
                                                      const Patience& patience,
                                                      const std::function<Loaded()>& load) {
  Entries gone;
  std::unique_lock lock(mutex_);
  evict(gone);
  if (auto value = touch(key)) {
    ++statistics_.hits;
    return value;
  }
  ++statistics_.misses;
  for (auto found = flights_.find(key); found != flights_.end(); found = flights_.find(key)) {
    const std::shared_ptr<Flight> flight = found->second;
    await(*flight, lock, patience);
    if (flight->failure) flight->failure->raise();
    if (auto value = flight->value ? flight->value : touch(key)) return value;
  }
  const auto flight = std::make_shared<Flight>();
  // With no cache, a load that began before the call would be too old an answer.
  if (statistics_.policy.ttl != std::chrono::seconds(0)) flights_.emplace(key, flight);
  lock.unlock();
  return fly(key, *flight, patience, load);
}

std::shared_ptr<const void> UntypedCache::fly(const std::string& key, Flight& flight,
                                              const Patience& patience,
                                              const std::function<Loaded()>& load) {
  Loaded loaded;
  try {
    loaded = load();
  } catch (const std::exception& error) {
    const std::lock_guard lock(mutex_);
    ++statistics_.load_failures;
    land(key, flight);
    if (Failure failure = Failure::from(error); !is_loaders_own(failure, patience)) {
      flight.failure = std::move(failure);
    }
    throw;
  }
  Entries gone;
  const std::lock_guard lock(mutex_);
  ++statistics_.loads;
  flight.value = loaded.value;
  // What could never fit is not worth evicting all the rest for.
  if (land(key, flight) && loaded.weight <= statistics_.policy.capacity) {
    const auto entry = by_use_.insert(by_use_.end(), {key, loaded, clock_.now()});
    by_key_.emplace(entry->key, entry);
    statistics_.weight += loaded.weight;
    evict(gone);
  }
  return loaded.value;
}

void UntypedCache::await(Flight& flight, std::unique_lock<std::mutex>& lock,
                         const Patience& patience) {
  const auto has_landed = [&] { return flight.landed; };
  if (flight.changed.wait_until(lock, patience.stop, patience.deadline, has_landed)) return;
  if (patience.stop.stop_requested()) throw Error(Reason::kCanceled, "the statement was canceled.");
  throw Error(Reason::kTimeout,
              "time ran out while waiting for metadata that was being loaded. Check the server "
              "that it comes from, or raise query_timeout.");
}

std::shared_ptr<const void> UntypedCache::touch(const std::string& key) {
  const auto found = by_key_.find(key);
  if (found == by_key_.end()) return nullptr;
  by_use_.splice(by_use_.end(), by_use_, found->second);
  found->second->used = clock_.now();
  return found->second->loaded.value;
}

// False if the key was invalidated while the flight was under way.
bool UntypedCache::land(const std::string& key, Flight& flight) {
  flight.landed = true;
  flight.changed.notify_all();
  const auto found = flights_.find(key);
  if (found == flights_.end() || found->second.get() != &flight) return false;
  flights_.erase(found);
  return true;
}

void UntypedCache::evict(Entries& gone) {
  const CachePolicy& policy = statistics_.policy;
  const Instant now = clock_.now();
  const auto has_expired = [&](const Entry& entry) {
    return policy.ttl && std::chrono::floor<std::chrono::seconds>(now - entry.used) >= *policy.ttl;
  };
  while (!by_use_.empty() &&
         (statistics_.weight > policy.capacity || has_expired(by_use_.front()))) {
    remove(by_use_.begin(), gone);
    ++statistics_.evictions;
  }
}

void UntypedCache::remove(Entries::iterator entry, Entries& gone) {
  statistics_.weight -= entry->loaded.weight;
  by_key_.erase(entry->key);
  gone.splice(gone.end(), by_use_, entry);
}

void UntypedCache::invalidate(const std::string& key) {
  Entries gone;
  const std::lock_guard lock(mutex_);
  flights_.erase(key);
  if (const auto found = by_key_.find(key); found != by_key_.end()) remove(found->second, gone);
}

void UntypedCache::invalidate_prefix(std::string_view prefix) {
  Entries gone;
  const std::lock_guard lock(mutex_);
  for (auto at = flights_.lower_bound(prefix);
       at != flights_.end() && at->first.starts_with(prefix);) {
    at = flights_.erase(at);
  }
  for (auto at = by_key_.lower_bound(prefix);
       at != by_key_.end() && at->first.starts_with(prefix);) {
    remove((at++)->second, gone);
  }
}

CacheStatistics UntypedCache::statistics() {
  Entries gone;
  const std::lock_guard lock(mutex_);
  evict(gone);
  statistics_.entries = std::ssize(by_use_);
  return statistics_;
}

}  // namespace millrace
