#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>

#include "connectors/iceberg/directory.h"
#include "core/catalog.h"

namespace millrace::iceberg::destination {

// The table properties by which a job marks what is its own.
inline constexpr std::string_view kOwnerProperty = "millrace.job";
inline constexpr std::string_view kOwnerNameProperty = "millrace.job-name";
inline constexpr std::string_view kPublicationProperty = "millrace.publication";
inline constexpr std::string_view kAttemptProperty = "millrace.attempt";

// The lake, as one run of a job sees it. Threads may share it.
class Site {
 public:
  // What reading and writing a table's data files takes.
  struct Files {
    std::shared_ptr<lake::Storage> storage;
    std::string folder;
    std::string uuid;
    Fields name_mapping;

    std::string new_path(std::string_view ending) const;
  };

  Site(std::shared_ptr<Directory> directory, JobSpec job)
      : directory_(std::move(directory)), job_(std::move(job)) {}

  const JobSpec& job() const { return job_; }
  Directory& directory() const { return *directory_; }
  const Patience& patience() const { return patience_; }
  void interrupt() { stop_.request_stop(); }

  TableName name_of(const FollowedTable& table) const;
  // Always anew. Null if there is none.
  LoadedTable load(const TableName& name);
  // As of the last `load`.
  Files files_of(const TableName& name);

 private:
  std::shared_ptr<Directory> directory_;
  JobSpec job_;
  std::stop_source stop_;
  Patience patience_{stop_.get_token()};
  std::mutex mutex_;
  std::map<TableName, Files> files_;
};

}  // namespace millrace::iceberg::destination
