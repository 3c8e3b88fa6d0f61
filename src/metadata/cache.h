#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/error.h"
#include "core/patience.h"
#include "platform/clock.h"

namespace millrace {

struct CachePolicy {
  // How long an entry lasts after its last use. None: for ever. Zero: nothing is kept or shared.
  std::optional<std::chrono::seconds> ttl;
  // The most that the entries may weigh together. Each weighs 1 unless the cache has a `Weigh`.
  std::int64_t capacity = 0;
};

struct CacheStatistics {
  CachePolicy policy;
  std::int64_t entries = 0;
  std::int64_t weight = 0;
  std::int64_t hits = 0;
  std::int64_t misses = 0;  // with those that waited for another's load
  std::int64_t loads = 0;
  std::int64_t load_failures = 0;
  std::int64_t evictions = 0;  // for room or for age, not by invalidation
};

// All of `Cache` that does not depend on the type of its values.
class UntypedCache {
 public:
  UntypedCache(const Clock& clock, CachePolicy policy);

  // A load in flight still answers those who were waiting for it, but is not kept, and later
  // callers do not join it.
  void invalidate(const std::string& key);
  void invalidate_prefix(std::string_view prefix);
  void invalidate_all() { invalidate_prefix(""); }

  CacheStatistics statistics();

 protected:
  struct Loaded {
    std::shared_ptr<const void> value;
    std::int64_t weight = 1;
  };
  std::shared_ptr<const void> get_if_present(const std::string& key);
  std::shared_ptr<const void> get_or_load(const std::string& key, const Patience& patience,
                                          const std::function<Loaded()>& load);

 private:
  struct Entry {
    std::string key;
    Loaded loaded;
    Instant used;
  };
  // Entries that leave are moved to one of these, to be destroyed once the lock is released:
  // a value may own connections.
  using Entries = std::list<Entry>;

  // It has landed with neither value nor failure if its loader ran out of patience.
  struct Flight {
    std::condition_variable_any changed;
    bool landed = false;
    std::shared_ptr<const void> value;
    std::optional<Failure> failure;
  };

  std::shared_ptr<const void> fly(const std::string& key, Flight& flight, const Patience& patience,
                                  const std::function<Loaded()>& load);
  // These need the lock.
  static void await(Flight& flight, std::unique_lock<std::mutex>& lock, const Patience& patience);
  std::shared_ptr<const void> touch(const std::string& key);
  bool land(const std::string& key, Flight& flight);
  void evict(Entries& gone);
  void remove(Entries::iterator entry, Entries& gone);

  const Clock& clock_;
  std::mutex mutex_;
  CacheStatistics statistics_;
  Entries by_use_;  // least recent first, which is also the order in which they expire
  std::map<std::string_view, Entries::iterator> by_key_;
  std::map<std::string, std::shared_ptr<Flight>, std::less<>> flights_;
};

// Keeps what is costly to load, and lets go of the least recently used. Threads may share it.
template <typename Value>
class Cache final : public UntypedCache {
 public:
  using Pointer = std::shared_ptr<const Value>;
  using Weigh = std::int64_t (*)(const Value&);

  Cache(const Clock& clock, CachePolicy policy, Weigh weigh = nullptr)
      : UntypedCache(clock, policy), weigh_(weigh) {}

  // Of the callers that miss a key together, one runs its `load`, with no lock held. The others
  // wait as long as their own `patience` lasts, and share its value or its failure. If it only
  // timed out or was canceled, one of them loads in its place. `load` never returns null.
  Pointer get(const std::string& key, const Patience& patience,
              const std::function<Pointer()>& load) {
    return std::static_pointer_cast<const Value>(get_or_load(key, patience, [&] {
      Pointer value = load();
      const std::int64_t weight = weigh_ != nullptr ? weigh_(*value) : 1;
      return Loaded{std::move(value), weight};
    }));
  }

  // Null if it is not there, which counts as a miss only at the `get` that follows. For those who
  // load many keys at once, and must first know which.
  Pointer find(const std::string& key) {
    return std::static_pointer_cast<const Value>(get_if_present(key));
  }

 private:
  Weigh weigh_;
};

}  // namespace millrace
