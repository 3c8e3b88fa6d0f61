#include "service/sync/job.h"

#include <utility>

#include "metadata/catalog_registry.h"
#include "platform/clock.h"
#include "service/engine/folder_layout.h"
#include "service/engine/session.h"

namespace millrace::sync {
namespace {

constexpr Duration kCatalogPatience = std::chrono::seconds(30);

std::optional<JobDefinition> stored_job(const Plan& plan, bool folder_was_named) {
  const StoredState state = layout::peek_state(plan.folder).value_or(StoredState());
  const bool has_foreign_job = std::ranges::any_of(state.jobs, [&](const auto& entry) {
    return entry.second.definition.name != plan.job.name || entry.second.definition.comment.empty();
  });
  if (has_foreign_job || !state.users.empty()) {
    throw Error(Reason::kInvalid, "{} is a service's data folder. Give sync one of its own.",
                plan.folder.string());
  }
  if (state.jobs.empty()) return std::nullopt;
  const JobDefinition& job = state.jobs.begin()->second.definition;
  // The usual folder is named after its target, and can be moved with it.
  if (folder_was_named && job.comment != plan.job.comment) {
    throw Error(Reason::kInvalid, "{} is for the copy in {}. Give each target its own --data-dir.",
                plan.folder.string(), job.comment);
  }
  return job;
}

// ALTER removes a key that it is given with no value.
Properties changes_between(const Properties& before, Properties after) {
  for (const auto& [key, value] : before) after.try_emplace(key);
  if (after.contains("password") && after["password"].empty() && after.contains("password_file")) {
    after.erase("password");
  }
  return after;
}

}  // namespace

SyncJob::SyncJob(Plan plan, bool folder_was_named)
    : plan_(std::move(plan)),
      folder_was_named_(folder_was_named),
      stored_(stored_job(plan_, folder_was_named)),
      file_was_missing_(!plan_.file.empty() && !std::filesystem::exists(plan_.file)) {
  FolderOptions options{.keep_statistics = false};
  if (!plan_.file.empty()) options.outside_files[plan_.job.target_database] = plan_.file;
  session_ = open_own_session(folder_.emplace(plan_.folder, options));
}

SyncJob::~SyncJob() {
  session_.reset();
  folder_.reset();
  if (stored_ || folder_was_named_) return;
  std::error_code ignored;
  for (const char* part : {layout::kMeta, layout::kSpool, layout::kLock}) {
    remove_all(plan_.folder / part, ignored);
  }
  // These two only if they are empty.
  remove(plan_.folder / layout::kDatabases, ignored);
  remove(plan_.folder, ignored);
}

Warnings SyncJob::define_catalog(const std::stop_token& stop) {
  if (!plan_.catalog) return {};
  const Patience patience{stop, system_clock().now() + kCatalogPatience};
  const auto known = folder_->catalogs().find(plan_.catalog->name);
  if (!known) return folder_->create_catalog(*plan_.catalog, false, patience);
  if (known->definition() == *plan_.catalog) return {};
  return folder_->alter_catalog(*plan_.catalog, patience);
}

Warnings SyncJob::start(bool resync, const std::stop_token& stop) {
  const std::string& name = plan_.job.name;
  if (stored_ && status().finished) return {};
  Warnings warnings = define_catalog(stop);
  const auto note = [&](const Warnings& more) {
    warnings.insert(warnings.end(), more.begin(), more.end());
  };
  if (!stored_) {
    note(folder_->create_job(plan_.job, /*if_not_exists=*/false, stop));
    stored_ = plan_.job;
    return warnings;
  }
  JobDefinition changes = plan_.job;
  changes.comment = stored_->comment;
  if (changes != *stored_) {
    changes.properties = changes_between(stored_->properties, changes.properties);
    changes.source = changes_between(stored_->source, changes.source);
    changes.target = changes_between(stored_->target, changes.target);
    // It said where the first run began.
    changes.source.erase("offset");
    note(folder_->alter_job(changes, stop));
  }
  if (file_was_missing_) note({"the file is gone, so all tables are copied again."});
  if (resync || file_was_missing_) {
    folder_->resync_job(name, "");
  } else {
    folder_->resume_job(name);
  }
  return warnings;
}

Status SyncJob::status() { return read_status(*session_); }

FinishedJob SyncJob::finish(const std::stop_token& stop) {
  return folder_->finish_job(plan_.job.name, stop);
}

std::vector<std::string> SyncJob::drop(bool force, const std::stop_token& stop) {
  const auto attempt = [&] { return folder_->drop_job(plan_.job.name, true, force, stop); };
  std::vector<std::string> left_behind;
  try {
    left_behind = attempt();
  } catch (const Error& error) {
    // The command line may have a newer password or host than the one that is stored.
    try {
      define_catalog(stop);
      JobDefinition changes = plan_.job;
      changes.source.erase("offset");
      folder_->alter_job(changes, stop);
    } catch (const Error&) {
      Failure::from(error).raise();
    }
    left_behind = attempt();
  }
  stored_.reset();
  if (plan_.catalog) folder_->drop_catalog(plan_.catalog->name, /*if_exists=*/true);
  return left_behind;
}

}  // namespace millrace::sync
