#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>

#include "connectors/postgres/backlog.h"
#include "connectors/postgres/link.h"
#include "core/log_reader.h"
#include "platform/read_ahead.h"

namespace millrace::postgres {

// The replication protocol: messages from the slot, and status reports back.
//
// A client that reports a flush position can be chosen as the synchronous standby, for instance by
// `synchronous_standby_names = '*'`. Commits would then wait for us while we wait for them to
// become visible, and would count a copy as a standby. Where the setting could match us, we report
// no flush position, and advance the slot by closing the stream for a moment instead.
class WalStream {
 public:
  struct Message {
    std::string_view data;  // from pgoutput; lasts until the next read. Empty in a keep-alive
    Lsn sent = 0;           // in a keep-alive: all before it has been decoded and sent
  };

  // Transactions from before `start` may come first, and one may come twice.
  WalStream(Link& link, Lsn start, LogDelivery delivery);

  // Nothing if the time runs out or the wait is woken.
  std::optional<Message> read(Duration patience);
  void wake() { messages_.wake(); }
  void keep_alive();

  // These two may start the stream again at `resume_at`, which must be between transactions.
  void acknowledge(Lsn stored, Lsn resume_at);
  void restart(Lsn resume_at);

 private:
  void open(Lsn start);
  void close();
  void receive_backlog();
  void receive();
  Message parse(std::string_view bytes);
  void report(bool ask_for_reply);
  bool could_be_chosen_as_standby();

  Link& link_;
  std::unique_ptr<Backlog> backlog_;  // while the stream is open, it is the receiving thread's
  std::unique_ptr<CopyConnection> connection_;
  std::mutex connection_mutex_;  // once the stream is open, one thread receives and another sends
  SocketWaiter waiter_;
  std::atomic<bool> has_heard_ = false;  // bytes have come, if not yet a whole message
  std::size_t recent_bytes_ = 0;
  Instant recent_since_;
  std::size_t messages_read_ = 0;
  bool withholds_flush_ = false;
  Lsn acknowledged_ = 0;
  Lsn last_sent_ = 0;
  Instant reported_at_;
  Instant advanced_at_;
  std::optional<Instant> silent_since_;
  ReadAhead messages_;
};

// Whether this value of synchronous_standby_names could pick a client of that name.
bool may_pick_standby(std::string_view setting, std::string_view name);

}  // namespace millrace::postgres
