#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <vector>

#include "stats/tally.h"

namespace millrace::stats {

// Moves tallies into the store and merges their columns out of it. Threads may share it.
//
// It absorbs the store's failures. One that is damaged is set aside for an empty one, and one that
// cannot be written is replaced by one in memory until the next start. Surveys then fill it again.
class Archive {
 public:
  explicit Archive(std::filesystem::path path) : path_(std::move(path)) {}

  std::vector<StoredDatabase> load();
  void save(Tally& tally, const std::string& seal = "");
  void purge(const std::string& database);
  // Saves, and renews the profiles of the tables whose chunks have changed.
  void update_profiles(Tally& tally);
  // Whether the store has been replaced since the last call: all tallies must forget their chunks.
  bool take_loss();

 private:
  template <typename Use>
  void with_store(const Use& use);
  void replace_store(const std::exception& cause);
  void save_locked(Tally& tally, const std::string& seal);
  void update_profile(Tally& tally, const std::string& name);

  std::filesystem::path path_;
  std::mutex mutex_;  // taken before a tally's
  std::unique_ptr<StatisticsStore> store_;
  bool lost_ = false;
};

}  // namespace millrace::stats
