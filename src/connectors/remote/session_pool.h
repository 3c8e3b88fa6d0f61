#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "connectors/remote/session.h"
#include "platform/thread_pool.h"

namespace millrace::remote {

// For each catalog, whether busy or idle.
inline constexpr std::size_t kConnectionsMax = 8;

// The connections of one catalog. Threads may share it.
//
// The client libraries block, in name look-ups and handshakes too. So each piece of work runs on a
// thread of its own, while the statement waits with its `Patience`. A statement that gives up
// leaves at once; the thread frees its place in the pool, and then cancels the query.
class SessionPool {
 public:
  using MakeSession = std::function<std::unique_ptr<Session>()>;
  // Must own what it uses, since it may outlast its caller.
  using Work = std::function<void(Session&, RowOutlet&)>;

  // `server` names it in errors. `make` does no I/O.
  SessionPool(std::string server, MakeSession make);
  ~SessionPool();

  // Destroying the cursor before its end cancels the work.
  std::unique_ptr<RowCursor> stream(const ScanRequest& request, Work work);

  template <typename Question>
  auto ask(const Patience& patience, const Question& question) {
    const auto answer = std::make_shared<std::invoke_result_t<Question, Session&>>();
    RowBatch none;
    stream({.patience = patience}, [answer, question](Session& session, RowOutlet& /*outlet*/) {
      *answer = question(session);
    })->next(none);
    return std::move(*answer);
  }

 private:
  class Places;

  std::shared_ptr<Places> places_;
  ThreadPool threads_;
};

}  // namespace millrace::remote
