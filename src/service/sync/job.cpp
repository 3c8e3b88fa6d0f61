#include "service/sync/job.h"

#include <utility>

#include "core/endpoint.h"
#include "core/text.h"
#include "metadata/catalog_registry.h"
#include "platform/clock.h"
#include "service/engine/folder_layout.h"
#include "service/engine/session.h"
#include "sql/answer.h"

namespace millrace::sync {
namespace {

constexpr Duration kCatalogPatience = std::chrono::seconds(30);

std::optional<JobDefinition> stored_job(const Plan& plan, bool folder_was_named) {
  const StoredState state = layout::peek_state(plan.folder).value_or(StoredState());
  const bool has_foreign_job = std::ranges::any_of(state.jobs, [&](const auto& entry) {
    return !entry.second.definition.name.starts_with(kJobNameStart) ||
           entry.second.definition.comment.empty();
  });
  if (has_foreign_job || !state.users.empty()) {
    throw Error(Reason::kInvalid, "{} is a service's data folder. Give sync one of its own.",
                plan.folder.string());
  }
  if (state.jobs.empty()) return std::nullopt;
  const JobDefinition& job = state.jobs.begin()->second.definition;
  if (job.name != plan.job.name || job.source_kind != plan.job.source_kind) {
    throw Error(Reason::kInvalid,
                "{} is for a copy of the {} database {}. Check SOURCE_URL and TARGET.",
                plan.folder.string(), job.source_kind, job.name.substr(kJobNameStart.size()));
  }
  // The usual folder is named after its target, and can be moved with it.
  if (folder_was_named && job.comment != plan.job.comment) {
    throw Error(Reason::kInvalid, "{} is for the copy in {}. Give each target its own --data-dir.",
                plan.folder.string(), job.comment);
  }
  return job;
}

// What ALTER must be given. A key that is left out keeps its value, and an empty one is removed.
Properties news_in(Properties given, const Properties& stored) {
  std::erase_if(given, [&](const auto& entry) {
    const auto known = stored.find(entry.first);
    return entry.second == (known == stored.end() ? "" : known->second);
  });
  return given;
}

JobDefinition changes_to(const JobDefinition& stored, const JobDefinition& given) {
  JobDefinition changes = given;
  changes.comment = stored.comment;
  changes.source = news_in(given.source, stored.source);
  const auto names_password = [](const JobDefinition& job) {
    return job.source.contains("password") || job.source.contains("password_file");
  };
  // Either key would win over the password in a URL. Clearing this one clears both.
  const std::string& url = given.source.at("url");
  if (mask_url(url) != url && !names_password(given) && names_password(stored)) {
    changes.source["password_file"] = "";
  }
  changes.source.erase("offset");  // it said where the first run began
  changes.properties = news_in(given.properties, stored.properties);
  changes.target = news_in(given.target, stored.target);
  return changes;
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
  // Another run may have ended between the first look and the lock.
  stored_ = stored_job(plan_, folder_was_named);
}

SyncJob::~SyncJob() {
  session_.reset();
  folder_.reset();
  if (stored_ || folder_was_named_) return;
  std::error_code ignored;
  for (const char* part : {layout::kMeta, layout::kSpool, layout::kStaging, layout::kLock}) {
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

std::optional<std::string> SyncJob::lost_job() {
  const JobDefinition& job = plan_.job;
  const std::string catalog = plan_.catalog ? plan_.catalog->name : "internal";
  try {
    const sql::Answer found = ask(*session_,
                                  fmt::format("SELECT job FROM {}.{}._millrace_jobs WHERE name = ?",
                                              catalog, quote(job.target_database, '`')),
                                  {Value::text(job.name)});
    if (!found.rows.empty()) return found.rows.front().text(0);
  } catch (const Error& error) {
    if (error.reason() != Reason::kNotFound) throw;
  }
  return std::nullopt;
}

void SyncJob::refuse_lost_job() const {
  throw Error(Reason::kExists,
              "an earlier sync of this database writes to the target, but its state is not in {}. "
              "Name its folder with --data-dir. If that is lost, --drop --force ends it.",
              plan_.folder.string());
}

std::optional<std::vector<std::string>> SyncJob::drop_lost(bool force,
                                                           const std::stop_token& stop) {
  define_catalog(stop);
  const std::optional<std::string> uid = lost_job();
  if (!uid) return std::nullopt;
  if (!force) refuse_lost_job();
  return folder_->drop_lost_job(plan_.job, *uid, stop);
}

Warnings SyncJob::start(bool resync, const std::stop_token& stop) {
  const std::string& name = plan_.job.name;
  if (stored_ && status().finished) return {};
  Warnings warnings = define_catalog(stop);
  const auto note = [&](const Warnings& more) {
    warnings.insert(warnings.end(), more.begin(), more.end());
  };
  if (!stored_) {
    if (lost_job()) refuse_lost_job();
    note(folder_->create_job(plan_.job, /*if_not_exists=*/false, stop));
    stored_ = plan_.job;
    return warnings;
  }
  const JobDefinition changes = changes_to(*stored_, plan_.job);
  if (!changes.properties.empty() || !changes.source.empty() || !changes.target.empty()) {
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
      folder_->alter_job(changes_to(*stored_, plan_.job), stop);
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
