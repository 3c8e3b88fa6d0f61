#include "service/engine/data_folder.h"

#include <utility>

#include "platform/clock.h"
#include "platform/files.h"
#include "service/access/users.h"
#include "service/engine/catalog_statements.h"
#include "service/engine/connectors.h"
#include "service/engine/folder_layout.h"
#include "service/engine/job_statements.h"
#include "service/engine/status_tables.h"
#include "service/engine/stream_reader.h"
#include "stats/keeper.h"
#include "stats/store.h"

namespace millrace {
namespace {

Descriptor lock_folder(const std::filesystem::path& path) {
  if (std::error_code ignored; exists(path / layout::kUnfinishedBackup, ignored)) {
    throw Error(Reason::kDamaged, "{} is a backup that was not finished. Make another.",
                path.string());
  }
  make_folder(path);
  Descriptor lock = try_lock_file(path / layout::kLock);
  if (!lock) {
    throw Error(Reason::kExists,
                "another Millrace process is using the data folder {}. Stop it, or choose another "
                "with --data-dir.",
                path.string());
  }
  return lock;
}

std::shared_ptr<const JobSpec> spec_of(const JobRecord& record) {
  Findings checked_at_create;
  return make_spec(record.uid, record.definition, checked_at_create);
}

// Statistics that are not kept up would keep the values of columns that are dropped meanwhile.
std::unique_ptr<stats::Keeper> open_statistics(const std::filesystem::path& file, bool keep) {
  if (keep) return stats::make_keeper(file, system_clock());
  stats::remove_sqlite_store(file);
  return nullptr;
}

std::shared_ptr<embedded::Store> open_databases(const std::filesystem::path& folder,
                                                stats::Keeper* statistics,
                                                const embedded::OutsideFiles& outside) {
  auto store = std::make_shared<embedded::Store>(folder, statistics, outside);
  if (statistics != nullptr) {
    statistics->load(*store);
    statistics->start();
  }
  return store;
}

access::UserStore user_store(SchedulerThread& thread) {
  return {[&](const User& user) { thread.call([&](Scheduler& s) { s.define_user(user); }); },
          [&](const std::string& name) { thread.call([&](Scheduler& s) { s.drop_user(name); }); }};
}

}  // namespace

struct DataFolder::Parts {
  Parts(const std::filesystem::path& path, const FolderOptions& options)
      : lock(lock_folder(path)),
        meta(open_folder(path / layout::kMeta)),
        chunks(path / layout::kChunkTable),
        statistics(open_statistics(path / layout::kStatistics, options.keep_statistics)),
        databases(
            open_databases(path / layout::kDatabases, statistics.get(), options.outside_files)),
        connectors(databases, *catalogs, path / layout::kSpool, path / layout::kStaging) {}

  Descriptor lock;
  std::unique_ptr<Folder> meta;
  std::unique_ptr<EditLog> edit_log = open_edit_log(*meta);
  ChunkTable chunks;
  JobStore jobs{*edit_log, chunks};
  std::unique_ptr<stats::Keeper> statistics;  // outlives all that writes a database
  std::shared_ptr<embedded::Store> databases;
  // Before the scheduler, whose jobs resume at once.
  std::unique_ptr<CatalogRegistry> catalogs = restore_catalogs(jobs.state());
  access::Users users{jobs.state().users, user_store(scheduler)};
  ConnectorRegistry connectors;
  SchedulerThread scheduler{jobs, connectors, spec_of};
  JobStatements statements{scheduler, connectors, *databases, *catalogs};
  CatalogStatements catalog_statements{scheduler, *catalogs};
  StatusTables status = make_status_tables(scheduler, chunks);
};

DataFolder::DataFolder(const std::filesystem::path& path, const FolderOptions& options)
    : parts_(std::make_unique<Parts>(path, options)) {}
DataFolder::~DataFolder() = default;

access::Users& DataFolder::users() { return parts_->users; }
const DatabaseDirectory& DataFolder::databases() const { return *parts_->databases; }
const EmbeddedStatistics* DataFolder::statistics() const { return parts_->statistics.get(); }
const CatalogRegistry& DataFolder::catalogs() const { return *parts_->catalogs; }
const StatusTables& DataFolder::status_tables() const { return parts_->status; }

void DataFolder::create_database(const std::string& name, bool if_not_exists) {
  if (!parts_->databases->create(name) && !if_not_exists) {
    throw Error(Reason::kExists, "a database named {} already exists.", name);
  }
}

void DataFolder::drop_database(const std::string& name, bool if_exists) {
  parts_->statements.drop_database(name, if_exists);
}

void DataFolder::run_table_statement(const std::string& database, const TableStatement& statement,
                                     const std::stop_token& stop) {
  millrace::run_table_statement(*parts_->databases, database, statement, stop);
}

std::shared_ptr<const TableProvider> DataFolder::read_changes(const Properties& arguments,
                                                              Duration timeout,
                                                              const std::stop_token& stop) const {
  return stream::read_changes(arguments, parts_->connectors.spool(), timeout, stop);
}

Warnings DataFolder::create_catalog(const CatalogDefinition& definition, bool if_not_exists,
                                    const Patience& patience) {
  return parts_->catalog_statements.create(definition, if_not_exists, patience);
}

Warnings DataFolder::alter_catalog(const CatalogDefinition& changes, const Patience& patience) {
  return parts_->catalog_statements.alter(changes, patience);
}

void DataFolder::drop_catalog(const std::string& name, bool if_exists) {
  parts_->catalog_statements.drop(name, if_exists);
}

Warnings DataFolder::create_job(JobDefinition definition, bool if_not_exists,
                                const std::stop_token& stop) {
  return parts_->statements.create(std::move(definition), if_not_exists, stop);
}

JobPreview DataFolder::explain_job(JobDefinition definition, const std::stop_token& stop) {
  return parts_->statements.explain(std::move(definition), stop);
}

Warnings DataFolder::alter_job(const JobDefinition& changes, const std::stop_token& stop) {
  return parts_->statements.alter(changes, stop);
}

std::vector<VerifiedTable> DataFolder::verify_job(const std::string& name, const std::string& table,
                                                  bool repair, const std::stop_token& stop) {
  return parts_->statements.verify(name, table, repair, stop);
}

void DataFolder::resync_job(const std::string& name, const std::string& table) {
  parts_->statements.resync(name, table);
}

FinishedJob DataFolder::finish_job(const std::string& name, const std::stop_token& stop) {
  return parts_->statements.finish(name, stop);
}

void DataFolder::pause_job(const std::string& name) { parts_->statements.pause(name); }

void DataFolder::resume_job(const std::string& name) {
  parts_->scheduler.call([&](Scheduler& s) { s.resume(s.get(name).record->id); });
}

std::vector<std::string> DataFolder::drop_job(const std::string& name, bool if_exists, bool force,
                                              const std::stop_token& stop) {
  return parts_->statements.drop(name, if_exists, force, stop);
}

std::vector<std::string> DataFolder::drop_lost_job(JobDefinition definition, const std::string& uid,
                                                   const std::stop_token& stop) {
  return parts_->statements.drop_lost(std::move(definition), uid, stop);
}

void DataFolder::wait_for_job(const std::string& name, std::optional<Duration> timeout,
                              const std::stop_token& stop) {
  parts_->statements.wait_for(name, timeout, stop);
}

JobDefinition DataFolder::job_definition(const std::string& name) const {
  return without_secrets(
      parts_->scheduler.call([&](const Scheduler& s) { return s.get(name).record->definition; }));
}

}  // namespace millrace
