// DROP JOB: lets go of both ends, and only then forgets the job.

#include "core/text.h"
#include "platform/failpoint.h"
#include "service/engine/connectors.h"
#include "service/engine/job_statements.h"
#include "service/engine/job_target.h"
#include "service/engine/killable.h"

namespace millrace {
namespace {

// A server that is frozen gives no error for FORCE to pass over.
constexpr Duration kForcedCleanUpMax = std::chrono::seconds(60);

// At another server there would be nothing to drop, and the real slot would stay for ever.
void drop_own_log(Source& source, const std::optional<LogPosition>& position) {
  source.drop_log();
  if (!position || source.drop_log_sql().empty()) return;
  if (source.log_end().server == position->server) return;
  throw Error(Reason::kHistoryDiverged,
              "the address now leads to another server than the one that has its slot. Point it "
              "back with ALTER JOB.");
}

}  // namespace

std::vector<std::string> JobStatements::drop(const std::string& name, bool if_exists, bool force,
                                             const std::stop_token& stop) {
  JobRecord record;
  const auto spec = scheduler_.call([&](Scheduler& scheduler) -> std::shared_ptr<const JobSpec> {
    if (if_exists && scheduler.find(name) == nullptr) return nullptr;
    const Job& job = scheduler.get(name);
    record = *job.record;
    return job.spec;
  });
  if (!spec) return {};

  std::vector<std::string> left_behind;
  while_suspended(record.id, [&] {
    if (record.from_backup) {
      left_behind = leave_to_original(*spec, force);
    } else if (record.status != JobStatus::kFinished) {
      // A FINISHED job has let go of both ends, and its catalog may be gone by now.
      left_behind = let_go(*spec, record.position, force, stop);
    }
    scheduler_.call([&](Scheduler& scheduler) { scheduler.drop(record.id); });
    connectors_.remove_files(*spec);
  });
  return left_behind;
}

std::vector<std::string> JobStatements::drop_lost(JobDefinition definition, const std::string& uid,
                                                  const std::stop_token& stop) {
  resolve_target(definition, catalogs_);
  Findings findings;
  const auto spec = make_spec(uid, std::move(definition), findings);
  findings.refuse_on_problems();
  return let_go(*spec, std::nullopt, /*force=*/true, stop);
}

std::vector<std::string> JobStatements::leave_to_original(const JobSpec& spec, bool force) {
  if (!force) {
    throw Error(Reason::kInvalid,
                "job {0} is from a backup, and the original may still be using its slot. DROP JOB "
                "{0} FORCE removes it from this data folder alone.",
                as_typed(spec.definition.name));
  }
  if (spec.definition.target_catalog.empty()) connectors_.make_destination(spec)->release();
  return connectors_.make_source(spec)->drop_log_sql();
}

std::vector<std::string> JobStatements::let_go(const JobSpec& spec,
                                               const std::optional<LogPosition>& position,
                                               bool force, const std::stop_token& stop) {
  const Killable source(connectors_.make_source(spec), stop);
  const auto watch = [&](const auto& end) {
    return force ? end.limit_to(kForcedCleanUpMax) : std::jthread();
  };
  const auto cleans_up = [&](std::string_view where, const auto& work) {
    try {
      work();
      failpoint("job.partly-dropped");
      return true;
    } catch (const Error& error) {
      if (stop.stop_requested()) throw;
      if (force) return false;
      throw Error(error.reason(),
                  "job {0} was not dropped, because it could not clean up {1}: {2} To drop it "
                  "anyway, run DROP JOB {0} FORCE.",
                  as_typed(spec.definition.name), where, error.what());
    }
  };
  // Making it fails without the lake module, say.
  std::optional<Killable<Destination>> destination;
  try {
    destination.emplace(connectors_.make_destination(spec), stop);
  } catch (const Error&) {
    if (!force) throw;
  }
  const bool source_is_clean = cleans_up("on the source", [&] {
    const std::jthread limit = watch(source);
    drop_own_log(*source, position);
  });
  if (destination) {
    cleans_up("in the destination", [&] {
      const std::jthread limit = watch(*destination);
      (*destination)->release();
    });
  }
  return source_is_clean ? std::vector<std::string>() : source->drop_log_sql();
}

}  // namespace millrace
