#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "core/job_options.h"
#include "core/source.h"

namespace millrace {

// A kind of source. None of its functions does I/O.
struct SourceConnector {
  std::string_view kind;  // the word after FROM, in lower case
  SourceSyntax syntax;
  // Whether its catalog tells a column from one that has taken its name.
  bool shows_renames = false;
  // Reports what is wrong with the properties that only this connector understands.
  void (*check_properties)(const JobSpec& job, Findings& findings);
  // `spool` is a folder for this job alone, which need not exist yet and lasts until the job ends.
  std::unique_ptr<Source> (*make_source)(const JobSpec& job, const std::filesystem::path& spool);
  // The position's public form: the members of a JSON object.
  Properties (*describe)(const LogPosition& position);
  // What keeps the log for the job on the source; empty if nothing does.
  std::string (*slot_name)(const JobSpec& job);
};

// Makes the two ends of a job.
class Connectors {
 public:
  virtual ~Connectors() = default;
  virtual std::unique_ptr<Source> make_source(const JobSpec& job) = 0;
  virtual std::unique_ptr<Destination> make_destination(const JobSpec& job) = 0;
};

}  // namespace millrace
