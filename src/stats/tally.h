#pragma once

#include <condition_variable>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/statistics.h"
#include "core/time.h"
#include "platform/clock.h"
#include "platform/write_observer.h"
#include "stats/layout.h"
#include "stats/store.h"

namespace millrace::stats {

// A table is at rest once it has not been written for this long.
inline constexpr Duration kRestTime = std::chrono::seconds(1);

// What one transaction did to one table.
struct TableChange {
  // kEmptied, kReshaped, kReplaced or kDropped. It comes before all that follows.
  std::optional<TableEvent> upheaval;
  std::optional<bool> loading;
  std::int64_t added_rows = 0;  // less those removed
  std::vector<ChunkSummary> chunks;
  std::vector<Touch> touches;  // of the rows in no such chunk
};

using TableChanges = std::map<std::string, TableChange>;  // by name, in lower case

// What is known of one table now.
struct TableTally {
  std::optional<std::int64_t> rows;
  bool counted = false;  // `rows` is exact as of the last commit
  bool loading = false;
  bool committing = false;  // readers may already see rows that `rows` lacks
  // The sum of all `added_rows`. A count of an older snapshot is brought up to date by it.
  std::int64_t balance = 0;
  // Changes whenever a read of the table that began earlier becomes worthless.
  std::int64_t era = 0;
  Instant written = Instant::min();
  std::shared_ptr<const Layout> layout;
  std::int64_t definition = 0;  // the checksum of the layout that the chunks have
  Ledger ledger;
  bool balanced = true;  // the chunks' rows have been compared with `rows` since it was written

  std::optional<TableHeader> saved;
  StatisticsPtr profile;  // of the chunks, as they were last merged
  bool profile_due = true;
  Instant next_profile = Instant::min();
  StatisticsPtr answer;  // the profile, with the rows and confidence last asked for

  bool at_rest(Instant now) const { return written <= now - kRestTime; }
  void forget_chunks();
};

// The tables of one embedded database. Its writer, the keeper's thread and queries meet here.
//
// Counts are exact because they follow the destination, not the source: SQLite reports each row
// that a statement inserts or deletes, so a change that is replayed over a newer chunk adds
// nothing. What that cannot see puts the counts in doubt, and they are taken again from the file.
class Tally {
 public:
  // All that the mutex guards. It is never held while a table is read.
  struct State {
    std::map<std::string, TableTally> tables;
    std::vector<std::string> dropped;  // but still in the store
    bool listed = false;               // `tables` has all that the file has
    bool removed = false;
    std::int64_t commits = 0;  // rises before each commit and after it, so it is odd during one
    std::int64_t eras = 0;
    Instant written = Instant::min();

    TableTally& table(const std::string& name);
    void drop(const std::string& name);
  };

  // `on_change` is called without the mutex; with true if stored values must be erased now.
  Tally(std::filesystem::path file, const Clock& clock,
        std::function<void(Tally&, bool erase)> on_change);

  const std::filesystem::path& file() const { return file_; }
  const std::string& name() const { return name_; }
  const Clock& clock() const { return clock_; }

  template <typename Function>
  auto with_state(const Function& function) {
    const std::lock_guard lock(mutex_);
    return function(state_);
  }

  // Counts are trusted only if the files are as they were sealed.
  void restore(StoredDatabase stored);
  // Empty unless our connections are closed, and no one else has written since.
  std::string seal();
  StatisticsPtr find(std::string_view table);

  // For each connection of ours that can change the files: one that only reads does so by closing.
  void connection_opens();
  // For the writer, once it can tell others' commits by itself, and before it writes.
  void connection_opened();
  void connection_closing();
  // The files as they are now are our own work.
  void renew_stamp();
  void connection_closed();

  void written_by_others();
  void transaction_begun();
  void committing(const TableChanges& changes);
  // Without `changes`, what is in the file is not known.
  void transaction_ended(std::optional<TableChanges> changes);

  // Waits a little for a moment between two commits, and gives `State::commits`.
  std::int64_t await_pause();

 private:
  // The size and time of each file, by which another program's writes show.
  struct Stamp {
    std::string main;
    std::string log;
  };
  Stamp read_stamp() const;
  // So many of our open connections have yet to change anything.
  bool notice_other_writers(int idle_connections = 0);
  void check_files_and_raise(int& counter);
  void doubt();
  void apply(const std::string& name, TableChange& change);

  std::filesystem::path file_;
  std::string name_;
  const Clock& clock_;
  std::function<void(Tally&, bool)> on_change_;

  std::mutex mutex_;
  std::condition_variable commit_ended_;
  State state_;
  Stamp stamp_ = read_stamp();
  int connections_ = 0;
  int changing_files_ = 0;  // those in a transaction, or closing
};

}  // namespace millrace::stats
