#pragma once

#include <filesystem>
#include <memory>

#include "core/database_directory.h"
#include "core/statistics.h"
#include "platform/clock.h"
#include "platform/write_observer.h"

namespace millrace::stats {

// Keeps the statistics of a folder of embedded databases. See docs/statistics.md.
class Keeper : public EmbeddedStatistics, public FolderObserver {
 public:
  // Takes up what the store has. Call it once, before a database is opened for writing.
  virtual void load(const DatabaseDirectory& directory) = 0;
  // Has a thread call `tend` whenever there is work, until the keeper is destroyed.
  virtual void start() = 0;
  // Does a share of the counting, surveying and storing that is due. True if some is left.
  virtual bool tend() = 0;
};

// Close the writers before destroying it, so that the next start need not count again.
std::unique_ptr<Keeper> make_keeper(std::filesystem::path store, const Clock& clock);

}  // namespace millrace::stats
