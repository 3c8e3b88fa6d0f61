#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "connectors/postgres/link.h"

namespace millrace::postgres {

// What waits in the slot, fetched by one query that leaves the slot where it is.
//
// A stream costs the server a system call for every record and every message, which is more than
// the decoding. A query costs neither, but the server gathers its whole answer before it sends any,
// in a temporary file. So it suits only a backlog of moderate size.
class Backlog {
 public:
  // Null if the stream should do the work: the backlog is short or very long, the server is old, or
  // the query failed or was slow. Either way the slot is free again.
  static std::unique_ptr<Backlog> fetch(Link& link, Lsn start);

  Backlog(Link& link, Lsn end);

  // It has every transaction whose commit record starts before this, from the slot's position on.
  Lsn end() const { return end_; }
  // The next message of pgoutput, which lasts until the next call. Nothing if none has arrived, or
  // after the last.
  std::optional<std::string_view> poll();
  bool is_exhausted() const { return is_exhausted_; }
  int socket() const { return connection_.socket(); }

 private:
  void gather(Link& link);

  const Lsn end_;
  CopyConnection connection_;
  std::optional<std::string_view> first_;
  bool is_exhausted_ = false;
};

}  // namespace millrace::postgres
