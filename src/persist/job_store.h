#pragma once

#include <string>
#include <vector>

#include "persist/chunk_table.h"
#include "persist/edit.h"
#include "persist/edit_log.h"

namespace millrace {

// What the log adds up to. Writes nothing, so another process may be appending meanwhile.
StoredState read_state(EditLog& log);

// The records of jobs, catalogs and users, and the edit log that makes them durable. For one
// thread. References to a job's record last until it is dropped.
class JobStore {
 public:
  JobStore(EditLog& log, EditObserver& observer);

  const StoredState& state() const { return state_; }

  // For what has happened already: takes effect now, and is durable after the next `flush`.
  void record(Edit edit);
  // For a user's statement: takes effect only if it could be made durable.
  void commit(Edit edit);
  // If it fails, nothing is forgotten: a later call tries again.
  void flush();
  // Whether a flush would store anything but copied chunks, which may wait to be grouped.
  bool has_urgent_edits() const { return urgent_; }

 private:
  void remember_for_observer(Edit edit);
  void tell_observer();
  void write_image();

  EditLog& log_;
  EditObserver& observer_;
  StoredState state_;
  std::vector<std::string> unlogged_;
  std::vector<Edit> unobserved_;
  bool dirty_ = false;
  bool urgent_ = false;
};

}  // namespace millrace
