#include "scheduler/worker_pool.h"

#include <mutex>
#include <utility>

#include "core/overloaded.h"
#include "platform/failpoint.h"
#include "platform/pool.h"

namespace millrace {
namespace {

using Outcome = decltype(TaskResult::outcome);

// Short, so that the first chunks start early however slow the keys are to walk.
constexpr Duration kSplitBatchTime = std::chrono::milliseconds(200);

// Call from a catch block. Rethrows what concerns more than the one table.
Setback as_setback(const Error& error, TableId table) {
  if (error.reason() != Reason::kTableBusy && error.reason() != Reason::kStaleSchema) throw;
  return {table, Failure::from(error)};
}

}  // namespace

class WorkerPool::Session {
 public:
  Session(std::shared_ptr<const JobSpec> spec, Connectors& connectors, Clock& clock)
      : spec_(std::move(spec)),
        clock_(clock),
        source_(connectors.make_source(*spec_)),
        destination_(connectors.make_destination(*spec_)) {}

  Outcome run(const Work& work, TaskControl& control,
              const std::function<void()>& written) noexcept {
    try {
      return std::visit(
          Overloaded{[&](const CopyChunk& chunk) { return copy(chunk, control, written); },
                     [&](const auto& what) { return perform(what, control); }},
          work);
    } catch (const std::exception& error) {
      return Failure::from(error);
    }
  }

  void wake_log() {
    const std::lock_guard lock(mutex_);
    if (log_) log_->wake();
  }

  void interrupt() {
    destination_->interrupt();
    source_->interrupt();
    wake_log();
  }

 private:
  Outcome perform(const StartJob& start, TaskControl& control) {
    auto log = LogApplier::start(spec_->options, start, *source_, *destination_, clock_, control);
    const std::lock_guard lock(mutex_);
    log_ = std::move(log);
    return log_->report();
  }

  Outcome perform(const FetchSplits& fetch, TaskControl& control) {
    SplitsOutcome outcome;
    SplitRequest request{.splits_max = fetch.batch_size,
                         .deadline = clock_.now() + kSplitBatchTime};
    for (const FetchSplits::Wanted& wanted : fetch.copies) {
      const FollowedTable& table = *wanted.table;
      request.progress = wanted.progress;
      request.rows_per_split = wanted.rows_per_split;
      try {
        const Scan scan{table.schema, table.find_copy(wanted.generation)->partition};
        SplitBatch batch = cut_splits(*source_, scan, request, clock_);
        request.splits_max -= batch.splits.size();
        outcome.batches.emplace_back(CopyId{table.id, wanted.generation}, std::move(batch));
      } catch (const Error& error) {
        outcome.setback = as_setback(error, table.id);
      }
      control.beat();
      if (outcome.setback || request.splits_max == 0 || clock_.now() >= request.deadline) break;
    }
    return outcome;
  }

  Outcome copy(const CopyChunk& chunk, TaskControl& control, const std::function<void()>& written) {
    try {
      const auto buffer = buffers_.take();
      ChunkOutcome outcome = copy_chunk(chunk, *source_, *destination_, *buffer, control, written);
      log_->note_chunk(*chunk.table, *buffer);
      return outcome;
    } catch (const Error& error) {
      return as_setback(error, chunk.table->id);
    }
  }

  Outcome perform(const ApplyLog& turn, TaskControl& control) {
    if (!log_->is_loading()) {
      buffers_.trim();
      source_->rest();
    }
    return log_->run(turn, control);
  }

  Outcome perform(const KeepLogAlive& /*work*/, TaskControl& /*control*/) {
    log_->keep_alive();
    return Done();
  }

  Outcome perform(const ProbeSource& probe, TaskControl& /*control*/) {
    return source_->log_status(probe.applied);
  }

  Outcome perform(const ReleaseJob& /*work*/, TaskControl& control) {
    source_->drop_log();
    failpoint("job.source-released");
    destination_->hand_over([&] { control.beat(); });
    failpoint("job.destination-released");
    return Done();
  }

  Outcome perform(const PublishCommits& /*work*/, TaskControl& control) {
    destination_->publish(/*at_once=*/true, [&] { control.beat(); });
    return Done();
  }

  std::shared_ptr<const JobSpec> spec_;
  Clock& clock_;
  std::unique_ptr<Source> source_;
  std::unique_ptr<Destination> destination_;
  Pool<RowBatch> buffers_{[] { return std::make_unique<RowBatch>(); }};
  std::mutex mutex_;  // for setting log_ while another thread wakes it
  std::unique_ptr<LogApplier> log_;
};

WorkerPool::WorkerPool(Connectors& connectors, Clock& clock, Executor executor, Deliver deliver)
    : connectors_(connectors),
      clock_(clock),
      executor_(std::move(executor)),
      deliver_(std::move(deliver)) {}

WorkerPool::~WorkerPool() {
  while (!sessions_.empty()) end_session(sessions_.begin()->first);
}

void WorkerPool::start(Task task, std::shared_ptr<TaskControl> control) {
  const TaskResult addressed{task.id, task.job};
  try {
    auto found = sessions_.find(task.session);
    if (found == sessions_.end()) {
      found =
          sessions_.emplace(task.session, std::make_shared<Session>(task.spec, connectors_, clock_))
              .first;
    }
    executor_([session = found->second, work = std::move(task.work), control = std::move(control),
               result = addressed, deliver = deliver_]() mutable {
      result.outcome = session->run(work, *control, [&] {
        deliver({result.task, result.job, ChunkWritten()});
      });
      session.reset();
      deliver(std::move(result));
    });
  } catch (const std::exception& error) {
    deliver_({addressed.task, addressed.job, Failure::from(error)});
  }
}

void WorkerPool::wake_log(SessionId session) {
  if (const auto found = sessions_.find(session); found != sessions_.end()) {
    found->second->wake_log();
  }
}

void WorkerPool::end_session(SessionId session) {
  auto ended = sessions_.extract(session);
  if (!ended) return;
  ended.mapped()->interrupt();
  try {
    // Closing may roll back a large transaction, which the caller must not wait for.
    executor_([last = std::move(ended.mapped())]() mutable { last.reset(); });
  } catch (const std::exception&) {
    // With no thread to be had, it has been closed here.
  }
}

}  // namespace millrace
