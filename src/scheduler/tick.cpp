#include "scheduler/tick.h"

#include <algorithm>
#include <utility>

namespace millrace {
namespace {

using namespace std::chrono_literals;

constexpr Duration kKeepAliveInterval = 5s;
// Unused time under the rate limit is saved up to this much.
constexpr Duration kRateCreditMax = 250ms;
// A throttled round starts only with this much saved, so that it is worth interrupting the log.
constexpr Duration kRateCreditPerRound = 100ms;

constexpr std::int64_t kChunkBytesMax = std::int64_t{16} << 20U;
constexpr std::int64_t kChunkBytesMin = std::int64_t{256} << 10U;
constexpr std::int64_t kAllChunksBytesMax = std::int64_t{64} << 20U;

class Planner {
 public:
  Planner(const Job& job, Instant now, std::int64_t copying_jobs)
      : job_(job),
        record_(*job.record),
        session_(job.session),
        options_(job.spec->options),
        now_(now),
        chunk_bytes_(std::clamp(
            kAllChunksBytesMax / options_.parallelism / std::max<std::int64_t>(copying_jobs, 1),
            kChunkBytesMin, kChunkBytesMax)) {}

  Plan plan() && {
    for (const auto& [id, task] : session_.tasks) {
      plan_.stalled = is_due(task.last_progress + kStallTimeout) || plan_.stalled;
    }
    if (plan_.stalled || job_.suspended || record_.status == JobStatus::kFinished) return plan_;
    if (session_.phase == JobSession::Phase::kIdle && !record_.stopped() && is_due(job_.retry_at)) {
      plan_.work.push_back(record_.finishing ? Work(ReleaseJob()) : start_job());
      return plan_;
    }
    // With no probe meanwhile, whose failure would end the session.
    if (job_.owes_publication) {
      if (job_.abandoned_tasks == 0 && session_.tasks.empty())
        plan_.work.emplace_back(PublishCommits());
      return std::move(plan_);
    }
    if (session_.phase == JobSession::Phase::kRunning) {
      plan_.finish = options_.start == StartMode::kSnapshot && !record_.is_loading() &&
                     !record_.awaits_resync() && record_.needing_resync() == nullptr &&
                     pending_sync() == 0;
      if (plan_.finish) return plan_;
      plan_splits();
      plan_round();
    }
    plan_probe();
    return std::move(plan_);
  }

 private:
  // If it is not, makes sure of a tick when it is.
  bool is_due(Instant time) {
    if (time > now_) plan_.wake_at = std::min(plan_.wake_at, time);
    return time <= now_;
  }

  bool is_readable(TableId table) {
    // A chunk could bring rows of a partition whose changes are still being dropped.
    if (session_.tables.at(table)->awaits_admission()) return false;
    const auto postponed = session_.postponed.find(table);
    return postponed == session_.postponed.end() || is_due(postponed->second.until);
  }

  // Small enough for the buffer, and for about a second under the rate limit.
  std::int64_t rows_per_chunk(const FollowedTable& table) const {
    std::int64_t rows = std::min(options_.split_size, options_.rows_per_second.value_or(INT64_MAX));
    if (const auto limit = job_.row_limits.find(table.id); limit != job_.row_limits.end()) {
      rows = std::min(rows, limit->second);
    } else if (table.estimate.rows > 0 && table.estimate.bytes > chunk_bytes_) {
      // Until a chunk has overflowed, the source's estimate says how wide the rows are.
      const std::int64_t row_bytes = table.estimate.bytes / table.estimate.rows + 1;
      rows = std::min(rows, chunk_bytes_ / row_bytes * 3 / 4);
    }
    return std::max<std::int64_t>(rows, 1);
  }

  void plan_splits() {
    if (job_.find_running<FetchSplits>() != nullptr) return;
    FetchSplits fetch{.batch_size = kSplitBatchSize};
    std::size_t waiting = 0;
    for (const CopyId& id : session_.copies) {
      if (!is_readable(id.table)) continue;
      const CopyRecord& copy = *record_.find_copy(id);
      waiting += copy.waiting.size();
      if (waiting >= kSplitsAheadMax || fetch.copies.size() == kSplitBatchSize) break;
      if (copy.progress.done) continue;
      const TablePtr& table = session_.tables.at(id.table);
      fetch.copies.push_back({table, id.generation, copy.progress, rows_per_chunk(*table)});
    }
    if (!fetch.copies.empty()) plan_.work.emplace_back(std::move(fetch));
  }

  bool is_in_flight(const CopyId& copy, const SplitId& split) const {
    return std::ranges::any_of(session_.tasks, [&](const auto& entry) {
      const auto* chunk = std::get_if<CopyChunk>(&entry.second.work);
      return chunk != nullptr && chunk->generation == copy.generation && chunk->split.id == split;
    });
  }

  // Up to `count` chunks that could start now.
  std::vector<CopyChunk> ready_chunks(std::int64_t count) {
    std::vector<CopyChunk> chunks;
    Instant allowed_at = job_.next_chunk_at;
    for (const CopyId& id : session_.copies) {
      if (!is_readable(id.table)) continue;
      for (const auto& [split, range] : record_.find_copy(id)->waiting) {
        if (is_in_flight(id, split)) continue;
        const bool starts_round = !session_.round_ends && chunks.empty();
        if (std::ssize(chunks) >= count ||
            (options_.rows_per_second &&
             !is_due(allowed_at + (starts_round ? kRateCreditPerRound : 0s)))) {
          return chunks;
        }
        const TablePtr& table = session_.tables.at(id.table);
        const ChunkLimits limits{rows_per_chunk(*table), static_cast<std::size_t>(chunk_bytes_)};
        chunks.push_back({table, id.generation, {split, range}, limits});
        allowed_at = after_reading(options_, allowed_at, now_, limits.rows);
      }
    }
    return chunks;
  }

  void plan_round() {
    const std::int64_t in_flight = std::ranges::count_if(session_.tasks, [](const auto& entry) {
      return std::holds_alternative<CopyChunk>(entry.second.work);
    });
    // Only one place is given up, or a slow disk would let chunks and their buffers pile up.
    const bool one_is_written =
        std::ranges::any_of(session_.tasks, [](const auto& entry) { return entry.second.written; });
    std::vector<CopyChunk> chunks =
        ready_chunks(options_.parallelism - in_flight + (one_is_written ? 1 : 0));
    const RunningTask* turn = job_.find_running<ApplyLog>();
    const bool hold_log = options_.rules.hold_the_log;
    if (turn != nullptr) {
      const bool has_news = std::get<ApplyLog>(turn->work).sync_request < pending_sync();
      plan_.yield_log = !turn->asked_to_yield && (!chunks.empty() || has_news);
      if (hold_log) return;
    }
    const bool copying = session_.had_log_turn && !chunks.empty() &&
                         (!session_.round_ends || now_ < *session_.round_ends);
    if (copying) {
      for (CopyChunk& chunk : chunks) plan_.work.emplace_back(std::move(chunk));
    }
    if (turn != nullptr || job_.find_running<KeepLogAlive>() != nullptr) return;
    if (hold_log && (copying || in_flight > 0)) {
      if (is_due(session_.log_attended + kKeepAliveInterval))
        plan_.work.emplace_back(KeepLogAlive());
      return;
    }
    plan_.work.emplace_back(log_turn());
    plan_.yield_log = !chunks.empty() || !session_.had_log_turn;
  }

  StartJob start_job() const {
    Restart restart = Restart::kNone;
    if (record_.restart_at) restart = record_.restart_at->empty() ? Restart::kCopy : Restart::kMove;
    return {record_.commits, record_.highest_id + 1, restart, record_.approved_changes};
  }

  ApplyLog log_turn() const {
    ApplyLog turn{record_.position, session_.finished_copies, pending_sync(), {}, job_.audits};
    for (const auto& [id, table] : record_.tables) {
      if (table.resync_requested > table.summary.resync_request)
        turn.resyncs[id] = table.resync_requested;
    }
    return turn;
  }

  std::int64_t pending_sync() const {
    return job_.sync_requested > job_.sync_done ? job_.sync_requested : 0;
  }

  void plan_probe() {
    if (record_.position && !record_.finishing && session_.phase != JobSession::Phase::kStarting &&
        job_.find_running<ProbeSource>() == nullptr && is_due(job_.next_probe_at)) {
      plan_.work.emplace_back(ProbeSource{*record_.position});
    }
  }

  const Job& job_;
  const JobRecord& record_;
  const JobSession& session_;
  const JobOptions& options_;
  const Instant now_;
  const std::int64_t chunk_bytes_;
  Plan plan_;
};

}  // namespace

Plan tick(const Job& job, Instant now, std::int64_t copying_jobs) {
  return Planner(job, now, copying_jobs).plan();
}

Instant after_reading(const JobOptions& options, Instant next_chunk_at, Instant now,
                      std::int64_t rows) {
  if (!options.rows_per_second) return next_chunk_at;
  const double seconds = static_cast<double>(rows) / static_cast<double>(*options.rows_per_second);
  return std::max(next_chunk_at, now - kRateCreditMax) + from_seconds(seconds);
}

}  // namespace millrace
