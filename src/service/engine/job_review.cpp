#include "service/engine/job_review.h"

#include "replication/table_plan.h"
#include "service/engine/connectors.h"
#include "service/engine/job_target.h"

namespace millrace {
namespace {

// A mistake in the source's list may be a misspelt ssl_mode, and then no password must be sent.
bool may_connect(const JobSpec& spec) {
  JobDefinition login = spec.definition;
  login.properties.clear();
  login.target.clear();
  std::erase_if(login.source, [](const auto& entry) {
    return entry.first.starts_with("snapshot_") || entry.first == "schema_change_behavior";
  });
  Findings findings;
  make_spec(spec.uid, std::move(login), findings);
  return findings.problems().empty();
}

}  // namespace

bool JobReview::attempt(const std::function<void()>& check) {
  try {
    check();
    return true;
  } catch (const Error& error) {
    if (stop_.stop_requested()) throw;
    findings_.problem("{}", error.what());
    thrown_ = error.reason();
    return false;
  }
}

bool JobReview::check_source() {
  return may_connect(*spec_) && attempt([this] {
           source_.emplace(connectors_.make_source(*spec_), stop_)->check(findings_);
           tables_ = check_tables(spec_->options, source(), findings_);
         });
}

void JobReview::check_clashes(SchedulerThread& scheduler) {
  const JobRecord record = new_record(*spec_, tables_);
  try {
    scheduler.call([&](const Scheduler& jobs) { refuse_clashes(jobs, *spec_, record); });
  } catch (const Error& clash) {
    findings_.problem("{}", clash.what());
  }
}

void JobReview::run(std::string uid, JobDefinition definition, const CatalogRegistry& catalogs,
                    SchedulerThread& scheduler) {
  const bool has_target = attempt([&] { resolve_target(definition, catalogs); });
  attempt([&] { spec_ = make_spec(std::move(uid), std::move(definition), findings_); });
  const bool is_sound = findings_.problems().empty();
  if (spec_ && check_source() && has_target) {
    const std::size_t earlier_problems = findings_.problems().size();
    attempt([this] {
      Killable(connectors_.make_destination(*spec_), stop_)
          ->check(tables_, spec_->options.existing_tables, findings_);
    });
    // The destination may have told of the same clash.
    if (findings_.problems().size() == earlier_problems) check_clashes(scheduler);
  }
  if (is_sound && !thrown_) return;
  const bool stands_alone = thrown_ && findings_.problems().size() == 1;
  findings_.refuse_on_problems(stands_alone ? *thrown_ : Reason::kInvalid);
}

}  // namespace millrace
