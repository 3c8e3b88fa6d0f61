#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "core/connector.h"
#include "metadata/catalog_registry.h"
#include "scheduler/scheduler_thread.h"
#include "service/engine/killable.h"

namespace millrace {

// The checks of CREATE JOB. One that fails holds up only those that need its result, so that a
// refusal lists all that can be known. None of them changes anything.
class JobReview {
 public:
  JobReview(Connectors& connectors, std::stop_token stop, Findings& findings)
      : connectors_(connectors), stop_(std::move(stop)), findings_(findings) {}

  // Throws, with every problem, unless the properties are sound and both ends answer. Otherwise
  // leaves the problems in the findings.
  void run(std::string uid, JobDefinition definition, const CatalogRegistry& catalogs,
           SchedulerThread& scheduler);

  const JobSpec& spec() const { return *spec_; }
  Source& source() const { return *source_.value(); }
  std::vector<FollowedTable>& tables() { return tables_; }

 private:
  // False if it threw, which becomes a problem.
  bool attempt(const std::function<void()>& check);
  bool check_source();
  void check_clashes(SchedulerThread& scheduler);

  Connectors& connectors_;
  std::stop_token stop_;
  Findings& findings_;
  std::shared_ptr<const JobSpec> spec_;
  // It stays connected, by which a destination can tell that it is the same database.
  std::optional<Killable<Source>> source_;
  std::vector<FollowedTable> tables_;
  std::optional<Reason> thrown_;
};

}  // namespace millrace
