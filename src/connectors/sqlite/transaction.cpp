#include "connectors/sqlite/transaction.h"

#include <algorithm>
#include <utility>

#include "connectors/sqlite/alteration.h"
#include "connectors/sqlite/audit.h"
#include "connectors/sqlite/bag.h"
#include "connectors/sqlite/row_search.h"
#include "connectors/sqlite/row_writer.h"
#include "connectors/sqlite/shadow.h"
#include "connectors/sqlite/target_table.h"
#include "core/encoding.h"
#include "core/text.h"
#include "platform/log.h"
#include "platform/sqlite_types.h"

namespace millrace::embedded {
namespace {

// The log waits meanwhile, and so do the database's other jobs.
constexpr Duration kReaderPatience = std::chrono::seconds(5);

// The target that the job holds for this table; empty if none.
std::string held_target(sqlite::Connection& connection, const std::string& job, TableId table) {
  auto held = connection.prepare("SELECT target FROM _millrace_tables WHERE job = ? AND id = ?");
  return held.with(job, table).step() ? held.text(0) : "";
}

}  // namespace

JobRow read_claimed_row(sqlite::Statement& row, const Claim& claim) {
  const Standing known{claim.epoch, claim.commits};
  if (!row.with(claim.job).step()) throw_restored();
  JobRow stored{{row.integer(0), row.integer(1)}, position_in(row, 2)};
  row.reset();
  require_standing(known, stored.standing);
  return stored;
}

std::optional<LogPosition> position_in(const sqlite::Statement& row, int column) {
  if (row.column(column).is_null()) return std::nullopt;
  return decode_position(row.text(column));
}

void note_state(Database::Turn& turn, const FollowedTable& table) {
  if (!table.has_target) return;
  const bool loading = is_loading(table.state) && !table.shadowed;
  turn.observer().note(table.target, loading ? TableEvent::kLoading : TableEvent::kLoaded);
}

EmbeddedTransaction::EmbeddedTransaction(Database& database, Claim& claim,
                                         const std::function<void()>& while_waiting, Sync sync)
    : claim_(claim),
      while_waiting_(while_waiting),
      turn_(database, claim.interrupted, while_waiting, sync) {
  sqlite::Statement& job = turn_.cached(kJobRowSql);
  const JobRow stored = read_claimed_row(job, claim_);
  commits_ = stored.standing.commits;
  watermark_ = stored.watermark;
}

void EmbeddedTransaction::create_table(const FollowedTable& table, ExistingTables existing) {
  const std::string obstacle = obstacle_to(&turn_.connection(), table, existing);
  if (!obstacle.empty()) throw Error(Reason::kDestinationConflict, "{}", obstacle);
  make_table(turn_.connection(), table, existing);
  if (!holds_rows(turn_.connection(), table.target)) {
    turn_.observer().note(table.target, TableEvent::kEmptied);
  }
  FollowedTable owned = table;
  owned.has_target = true;
  store_table(owned);
}

void EmbeddedTransaction::create_shadow(const FollowedTable& table) {
  sqlite::Connection& connection = turn_.connection();
  const std::string obstacle =
      equals_ignoring_case(held_target(connection, claim_.job, table.id), table.target)
          ? obstacle_in_names(table)
          : obstacle_to(&connection, table, ExistingTables::kRefuse);
  if (!obstacle.empty()) throw Error(Reason::kDestinationConflict, "{}", obstacle);
  drop_shadow(table);
  make_empty_table(connection, SideTables(claim_.job, table.id).shadow, table.schema);
}

void EmbeddedTransaction::swap_in_shadow(const FollowedTable& table) {
  await_readers(table);
  sqlite::Connection& connection = turn_.connection();
  const bool erases = std::ranges::any_of(table.outdated_columns, &OutdatedColumn::is_left_out);
  const ScopedPragma zeroing(connection, "secure_delete", erases ? "ON" : "FAST", "FAST");
  erased_values_ |= erases;
  replace_with_shadow(connection, table.target, SideTables(claim_.job, table.id).shadow);
  turn_.observer().note(table.target, TableEvent::kReplaced);
  std::set<std::string> names;
  for (const Column& column : table.schema.columns) {
    if (column.type.kind == TypeKind::kDecimal &&
        claim_.text_decimals[table.id].contains(column.name) &&
        holds_text(connection, table.target, column.name)) {
      names.insert(column.name);
    }
  }
  set_text_decimals(table.id, std::move(names));
}

void EmbeddedTransaction::drop_shadow(const FollowedTable& table) {
  drop_table(turn_.connection(), SideTables(claim_.job, table.id).shadow);
}

bool EmbeddedTransaction::alter_table(const FollowedTable& before, const FollowedTable& after,
                                      const std::vector<ColumnOrigin>& origins) {
  if (!before.shadowed) await_readers(before);
  sqlite::Connection& connection = turn_.connection();
  std::vector<std::string> tables{rows_of(before)};
  const SideTables side(claim_.job, before.id);
  if (before.has_keyed_audit() && has_table(connection, side.expected))
    tables.push_back(side.expected);
  if (!alter_columns(connection, tables, before, after, origins)) return false;
  erased_values_ |= !dropped_columns(before.schema, origins).empty();
  if (!before.shadowed) turn_.observer().note(after.target, TableEvent::kReshaped);

  std::set<std::string> names;
  for (std::size_t i = 0; i < origins.size(); ++i) {
    const Column& column = after.schema.columns[i];
    if (column.type.kind != TypeKind::kDecimal) continue;
    if (origins[i].was.empty()
            ? sqlite::stored_value(column.type.kind, origins[i].backfill.view()).is_string()
            : claim_.text_decimals[after.id].contains(origins[i].was)) {
      names.insert(column.name);
    }
  }
  set_text_decimals(after.id, std::move(names));
  return true;
}

KeptColumns EmbeddedTransaction::erase_columns(const FollowedTable& table,
                                               const std::vector<std::string>& names) {
  const std::string target = held_target(turn_.connection(), claim_.job, table.id);
  const Erasure erasure = embedded::erase_columns(turn_.connection(), target, names);
  erased_values_ |= erasure.some_went;
  if (erasure.some_went) turn_.observer().note(target, TableEvent::kReshaped);
  return erasure.kept;
}

void EmbeddedTransaction::forget_table(const FollowedTable& table) {
  const std::string target = held_target(turn_.connection(), claim_.job, table.id);
  drop_accessories(turn_.connection(), SideTables(claim_.job, table.id), target);
  if (!target.empty()) turn_.observer().note(target, TableEvent::kLoaded);
  turn_.cached("DELETE FROM _millrace_tables WHERE job = ? AND id = ?")
      .with(claim_.job, table.id)
      .run();
  set_text_decimals(table.id, {});
  claim_.notes_changed.erase(table.id);
}

void EmbeddedTransaction::truncate(const FollowedTable& table) {
  turn_.connection().execute("DELETE FROM " + quote(rows_of(table)));
  turn_.observer().note(rows_of(table), TableEvent::kEmptied);
  if (table.has_keyed_audit()) KeyedAudit(turn_, table, claim_.job).truncated();
}

bool EmbeddedTransaction::remove_within(const FollowedTable& table,
                                        const std::vector<Bound>& bounds) {
  const std::string name = rows_of(table);
  const auto condition = condition_for(turn_.connection(), name, table.schema, bounds);
  if (!condition) return false;
  if (table.has_keyed_audit()) KeyedAudit(turn_, table, claim_.job).removing(*condition);
  condition->run(turn_.connection(), "DELETE FROM " + quote(name));
  return true;
}

void EmbeddedTransaction::upsert(const FollowedTable& table, const RowSelection& rows) {
  RowWriter writer(turn_, table, rows_of(table));
  const bool is_chunk = is_loading(table.state) && rows.indexes.size() == rows.rows.size() &&
                        std::ranges::is_sorted(rows.indexes);
  if (is_chunk) turn_.observer().before_chunk(rows_of(table), table.schema, rows.rows);
  writer.upsert(rows);
  if (is_chunk) turn_.observer().after_chunk();
  add_text_decimals(table, writer.text_decimals());
  if (table.has_keyed_audit()) KeyedAudit(turn_, table, claim_.job).upserted(rows);
}

void EmbeddedTransaction::remove(const FollowedTable& table, const RowSelection& rows) {
  RowWriter(turn_, table, rows_of(table)).remove(rows);
  if (table.has_keyed_audit()) KeyedAudit(turn_, table, claim_.job).removed(rows);
}

void EmbeddedTransaction::update(const FollowedTable& table, RowView before, RowView after) {
  RowWriter writer(turn_, table, rows_of(table));
  writer.update(before, after);
  add_text_decimals(table, writer.text_decimals());
  if (table.has_keyed_audit()) KeyedAudit(turn_, table, claim_.job).updated(before, after);
}

bool EmbeddedTransaction::contains(const FollowedTable& table, RowView row) {
  return RowWriter(turn_, table, rows_of(table)).contains(row);
}

bool EmbeddedTransaction::may_hold_impossible_date(const FollowedTable& table) {
  return std::ranges::any_of(table.schema.columns, [&](const Column& column) {
    return column.has_local_date() &&
           holds_impossible_date(turn_.connection(), rows_of(table), column);
  });
}

void EmbeddedTransaction::find_rows(const FollowedTable& table, RowView pattern,
                                    const std::function<void(const RowBatch&)>& take) {
  find_matching_rows(turn_, rows_of(table), table.schema, pattern, take);
}

void EmbeddedTransaction::begin_audit(const FollowedTable& table) {
  abandon_audit(table);
  if (table.is_bag()) return create_shadow(table);
  KeyedAudit(turn_, table, claim_.job).begin();
}

void EmbeddedTransaction::audit_rows(const FollowedTable& table, const RowSelection& rows) {
  const std::set<std::size_t> text_decimals = KeyedAudit(turn_, table, claim_.job).compare(rows);
  if (table.is_being_repaired()) add_text_decimals(table, text_decimals);
}

Verdict EmbeddedTransaction::finish_audit(const FollowedTable& table) {
  Verdict verdict = table.is_bag()
                        ? compare_bags(turn_.connection(), table, SideTables(claim_.job, table.id))
                        : KeyedAudit(turn_, table, claim_.job).finish();
  abandon_audit(table);
  return verdict;
}

void EmbeddedTransaction::abandon_audit(const FollowedTable& table) {
  const SideTables side(claim_.job, table.id);
  drop_table(turn_.connection(), side.seen);
  drop_table(turn_.connection(), side.expected);
  if (table.is_bag()) drop_shadow(table);
}

std::map<TableId, std::string> EmbeddedTransaction::take_notes() {
  std::map<TableId, std::string> notes;
  for (const TableId id : std::exchange(claim_.notes_changed, {})) {
    const auto names = join_each(claim_.text_decimals[id], ", ", std::identity());
    notes[id] = names.empty()
                    ? ""
                    : fmt::format(
                          "Some values of {} are stored as text, since a SQLite number cannot "
                          "hold them exactly. Use decimal_sum and decimal_cmp.",
                          names);
  }
  return notes;
}

void EmbeddedTransaction::store_table(const FollowedTable& table) {
  note_state(turn_, table);
  turn_
      .cached(
          "INSERT INTO _millrace_tables VALUES (?, ?, ?, ?) ON CONFLICT (job, id) "
          "DO UPDATE SET target = excluded.target, definition = excluded.definition")
      .with(claim_.job, table.id, table.has_target ? ValueView::text(table.target) : ValueView(),
            encode(table))
      .run();
}

void EmbeddedTransaction::store_position(const LogPosition& position, std::int64_t next_id) {
  turn_.cached("UPDATE _millrace_jobs SET position = ?, next_id = ? WHERE job = ?")
      .with(encode(position), next_id, claim_.job)
      .run();
}

void EmbeddedTransaction::raise_watermark(const LogPosition& watermark) {
  if (watermark_ && watermark_->covers(watermark)) return;
  watermark_ = watermark;
  turn_.cached("UPDATE _millrace_jobs SET watermark = ? WHERE job = ?")
      .with(encode(watermark), claim_.job)
      .run();
}

void EmbeddedTransaction::forget_watermark() {
  watermark_.reset();
  turn_.cached("UPDATE _millrace_jobs SET watermark = NULL WHERE job = ?").with(claim_.job).run();
}

std::int64_t EmbeddedTransaction::commit_chunk(const std::function<void()>& written) {
  if (claim_.interrupted) throw Error(Reason::kCanceled, "the work was canceled.");
  turn_.cached("UPDATE _millrace_jobs SET commits = ? WHERE job = ?")
      .with(commits_ + 1, claim_.job)
      .run();
  turn_.commit(written);
  // Chunks may get here in any order.
  for (std::int64_t known = claim_.commits; known <= commits_;)
    claim_.commits.compare_exchange_weak(known, commits_ + 1);
  if (erased_values_) {
    // A long read can prevent this. The old pages then stay until later writes cover them.
    turn_.empty_log();
  }
  return commits_ + 1;
}

std::string EmbeddedTransaction::rows_of(const FollowedTable& table) const {
  return table.shadowed ? SideTables(claim_.job, table.id).shadow : table.target;
}

void EmbeddedTransaction::await_readers(const FollowedTable& table) {
  const std::size_t passed =
      claim_.locks->await_readers({claim_.database, table.target}, kReaderPatience, [&] {
        if (claim_.interrupted) throw Error(Reason::kCanceled, "the work was canceled.");
        while_waiting_();
      });
  if (passed == 0) return;
  log::info(
      "{}.{} changes without waiting longer for {} of its queries, which go on reading it as it "
      "was",
      claim_.database, table.target, passed);
}

void EmbeddedTransaction::add_text_decimals(const FollowedTable& table,
                                            const std::set<std::size_t>& columns) {
  if (columns.empty()) return;
  std::set<std::string> names = claim_.text_decimals[table.id];
  for (const std::size_t column : columns) names.insert(table.schema.columns[column].name);
  set_text_decimals(table.id, std::move(names));
}

void EmbeddedTransaction::set_text_decimals(TableId table, std::set<std::string> names) {
  if (names == claim_.text_decimals[table]) return;
  turn_.cached("DELETE FROM _millrace_text_decimals WHERE job = ? AND table_id = ?")
      .with(claim_.job, table)
      .run();
  for (const std::string& name : names) {
    turn_.cached("INSERT INTO _millrace_text_decimals VALUES (?, ?, ?)")
        .with(claim_.job, table, name)
        .run();
  }
  claim_.text_decimals[table] = std::move(names);
  claim_.notes_changed.insert(table);
}

}  // namespace millrace::embedded
