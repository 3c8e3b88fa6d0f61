#include "connectors/iceberg/destination/staging.h"

#include "connectors/lake/impatience.h"
#include "core/encoding.h"
#include "platform/files.h"

namespace millrace::iceberg::destination {
namespace {

constexpr int kStagingFormat = 1;
constexpr const char* kStagingFile = "staging.sqlite";

constexpr std::string_view kStagingTables = R"(
    CREATE TABLE IF NOT EXISTS job (one INTEGER PRIMARY KEY, epoch, commits, next_id, last_own_id, position, watermark);
    CREATE TABLE IF NOT EXISTS followed (id INTEGER PRIMARY KEY, definition);
    CREATE TABLE IF NOT EXISTS targets (space, name, table_id, is_dirty, state, PRIMARY KEY (space, name));
    CREATE INDEX IF NOT EXISTS targets_by_table ON targets (table_id);
    CREATE TABLE IF NOT EXISTS pending (sheet, prefix, number, row);
    CREATE UNIQUE INDEX IF NOT EXISTS pending_by_key ON pending (sheet, prefix, number);
    CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, sheet, path, place, rows, dead, weight, unpublished);
    CREATE INDEX IF NOT EXISTS files_by_sheet ON files (sheet);
    CREATE TABLE IF NOT EXISTS runs (sheet, prefix, first, last, file, position, PRIMARY KEY (sheet, prefix, first)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS doomed (sheet, prefix, first, last, file, position, PRIMARY KEY (sheet, file, position)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS dead (file, first, last, PRIMARY KEY (file, first)) WITHOUT ROWID;)";

}  // namespace

bool Staging::exists() const { return std::filesystem::exists(folder_ / kStagingFile); }

void Staging::open() {
  statements_.clear();
  make_folder(folder_);
  std::filesystem::permissions(folder_, std::filesystem::perms::owner_all);
  sqlite::Connection& file =
      connection_.emplace(folder_ / kStagingFile, sqlite::Connection::Mode::kCreate);
  require_known_format((folder_ / kStagingFile).string(), file.query_integer("PRAGMA user_version"),
                       kStagingFormat);
  file.execute(
      R"(PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = FAST;
                  PRAGMA cache_size = -32768; PRAGMA journal_size_limit = 67108864)");
  file.execute(fmt::format("BEGIN IMMEDIATE; {} PRAGMA user_version = {}; COMMIT", kStagingTables,
                           kStagingFormat));
  sync_folder(folder_);
}

StoredProgress Staging::claim() {
  {
    const std::lock_guard lock(mutex_);
    open();
    sqlite::Connection& file = connection_.value();
    file.execute("BEGIN IMMEDIATE");
    try {
      // Only with the file locked: a session that was ended must not displace the one after it.
      lake::require_patience(site_.patience(), "the lake");
      file.execute(
          "INSERT INTO job VALUES (1, 1, 0, 1, 0, NULL, NULL) ON CONFLICT DO UPDATE SET epoch = "
          "epoch + 1");
      epoch_ = file.query_integer("SELECT epoch FROM job");
      file.execute("COMMIT");
    } catch (...) {
      file.roll_back();
      throw;
    }
  }
  Turn turn(*this, [] {});
  StoredProgress progress{
      turn.number("SELECT commits FROM job"), turn.job_position("SELECT position FROM job"),
      turn.job_position("SELECT watermark FROM job"), turn.number("SELECT next_id FROM job")};
  for (sqlite::Statement& tables = turn.sql("SELECT definition FROM followed"); tables.step();) {
    progress.tables.push_back(decode_table(tables.text(0)));
  }
  return progress;
}

void Staging::remove() {
  const std::lock_guard lock(mutex_);
  statements_.clear();
  connection_.reset();
  std::filesystem::remove_all(folder_);
}

Turn::Turn(Staging& staging, std::function<void()> working)
    : staging_(staging), working_(std::move(working)), lock_(staging.mutex_, std::defer_lock) {
  // By the calendar's clock, since ThreadSanitizer does not see a lock that is taken by the other.
  while (!lock_.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(200)))
    still_working();
  if (!staging_.connection_) throw_displaced();
  sql("BEGIN IMMEDIATE").run();
  try {
    if (number("SELECT epoch FROM job") != staging_.epoch_) throw_displaced();
    staging_.connection_->set_while_working(working_);
  } catch (...) {
    roll_back();
    throw;
  }
}

Turn::~Turn() {
  if (lock_) roll_back();
}

void Turn::roll_back() {
  for (auto& [text, statement] : staging_.statements_) statement.reset();
  if (!staging_.connection_) return;
  staging_.connection_->set_while_working({});
  staging_.connection_->roll_back();
}

void Turn::still_working() {
  lake::require_patience(site().patience(), "the lake");
  working_();
}

sqlite::Statement& Turn::prepared(const char* literal) {
  const auto found = staging_.statements_.find(literal);
  if (found != staging_.statements_.end()) return found->second;
  return staging_.statements_.emplace(literal, staging_.connection_.value().prepare(literal))
      .first->second;
}

Target* Turn::find_target(const TableName& name) {
  if (const auto held = targets_.find(name); held != targets_.end()) return &held->second.now;
  sqlite::Statement& row =
      sql("SELECT state FROM targets WHERE space = ? AND name = ?", name.schema, name.table);
  if (!row.step()) return nullptr;
  const Target target = decode_target(row.text(0));
  row.reset();
  return &(targets_[name] = {target, target}).now;
}

Target* Turn::find_target(TableId table) {
  for (auto& [name, held] : targets_) {
    if (held.now.table == table) return &held.now;
  }
  sqlite::Statement& row = sql("SELECT space, name FROM targets WHERE table_id = ?", table);
  if (!row.step()) return nullptr;
  const TableName name{row.text(0), row.text(1)};
  row.reset();
  return targets_.contains(name) ? nullptr : find_target(name);
}

Target& Turn::add_target(Target target) {
  Held& held = targets_[target.name];
  return held.now = std::move(target);
}

void Turn::remove_target(const TableName& name) {
  sql("DELETE FROM targets WHERE space = ? AND name = ?", name.schema, name.table).run();
  targets_.erase(TableName(name));
}

std::vector<TableName> Turn::target_names(bool only_dirty) {
  std::vector<TableName> names;
  for (sqlite::Statement& rows = sql("SELECT space, name FROM targets WHERE is_dirty >= ?",
                                     std::int64_t{only_dirty ? 1 : 0});
       rows.step();) {
    names.push_back({rows.text(0), rows.text(1)});
  }
  return names;
}

std::int64_t Turn::new_id() {
  sql("UPDATE job SET last_own_id = last_own_id + 1").run();
  return number("SELECT last_own_id FROM job");
}

std::optional<LogPosition> Turn::job_position(const char* literal) {
  sqlite::Statement& row = sql(literal);
  const std::string text = row.step() ? row.text(0) : "";
  row.reset();
  return text.empty() ? std::nullopt : std::optional(decode_position(text));
}

void Turn::commit() {
  lake::require_patience(site().patience(), "the lake");
  Instant due = staging_.due();
  const std::chrono::seconds interval(site().job().options.max_interval_seconds);
  for (const auto& [name, held] : targets_) {
    const Target& target = held.now;
    if (held.stored == target) continue;
    sql("INSERT OR REPLACE INTO targets VALUES (?, ?, ?, ?, ?)", name.schema, name.table,
        target.table ? ValueView::integer(*target.table) : ValueView(),
        std::int64_t{target.is_dirty ? 1 : 0}, encode_target(target))
        .run();
    if (target.is_dirty)
      due = std::min(due, system_clock().now() + (target.is_urgent ? Duration() : interval));
  }
  for (auto& [text, statement] : staging_.statements_) statement.reset();
  sql("COMMIT").run();
  staging_.connection_->set_while_working({});
  staging_.set_due(due);
  lock_.unlock();
}

}  // namespace millrace::iceberg::destination
