#include "service/stream/transaction.h"

#include <algorithm>
#include <utility>

#include "connectors/sqlite/catalog.h"
#include "connectors/sqlite/progress_tables.h"
#include "connectors/sqlite/transaction.h"
#include "core/text.h"
#include "platform/sqlite_types.h"
#include "service/stream/new_rows.h"
#include "service/stream/retype.h"
#include "service/stream/state.h"
#include "service/stream/target.h"
#include "service/stream/target_audit.h"

namespace millrace::stream {
namespace {

// A bag takes no change before it has been read, so in this state all its writes are that read's.
bool is_first_read(const FollowedTable& table) {
  return table.is_bag() && table.state == TableState::kCopying;
}

std::vector<ValueView> stored_row(const TableSchema& schema, RowView row) {
  std::vector<ValueView> values(schema.columns.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = sqlite::stored_value(schema.columns[i].type.kind, row[i]);
  }
  return values;
}

Key stored_key(const TableSchema& schema, RowView row) {
  Key key;
  key.reserve(schema.key.size());
  for (const std::size_t i : schema.key) {
    key.emplace_back(sqlite::stored_value(schema.columns[i].type.kind, row[i]));
  }
  return key;
}

// An expression may give something else for the same value in another type.
bool retypes_input(const FollowedTable& before, const FollowedTable& after,
                   const std::vector<ColumnOrigin>& origins, const Plan& plan) {
  return std::ranges::any_of(plan.sources(), [&](std::size_t i) {
    const auto was = before.schema.find_column(origins[i].was);
    return was && sqlite::declared_type(before.schema.columns[*was].type) !=
                      sqlite::declared_type(after.schema.columns[i].type);
  });
}

// It does if a column that it read has gone, and left its name to another.
bool reads_other_column(const FollowedTable& before, const std::vector<ColumnOrigin>& origins,
                        const Plan& plan) {
  const auto former = plan.telling_columns(lineage_of(before));
  return std::ranges::any_of(plan.sources(),
                             [&](std::size_t i) { return former.at(i) != origins[i].was; });
}

Verdict with_faults_of(const Verdict& other, Verdict verdict) {
  verdict.missing += other.missing;
  verdict.extra += other.extra;
  verdict.different += other.different;
  for (const std::string& key : other.sample_keys) {
    if (verdict.sample_keys.size() < Verdict::kSamplesMax) verdict.sample_keys.push_back(key);
  }
  return verdict;
}

// While the table is shadowed the target is left alone; it catches up at the swap.
class DerivingTransaction final : public DestinationTransaction {
 public:
  DerivingTransaction(std::unique_ptr<DestinationTransaction> mirror, const JobSpec& job,
                      std::optional<Plan>& plan)
      : mirror_(std::move(mirror)),
        turn_(dynamic_cast<embedded::EmbeddedTransaction&>(*mirror_).turn()),
        job_(job),
        plan_(plan) {}

  void create_table(const FollowedTable& table, ExistingTables existing) override {
    try {
      check_target(&connection(), job_, table, existing);
    } catch (const Error& error) {
      if (policy_of(error.reason()).passing) throw;
      throw Error(Reason::kDestinationConflict, "{}", error.what());
    }
    mirror_->create_table(table, ExistingTables::kReplace);
    store_state(connection(), job_, Plan::find_inputs(job_.definition, table));
    store_lineage(connection(), job_, table);
    plan_.reset();
    Target target = target_of(table);
    target.create_if_missing();
    store_exact_columns(connection(), job_, exact_columns(plan_for(table), table.schema));
    if (existing == ExistingTables::kReplace) target.clear();
    if (target.is_keyed()) target.rebuild(/*prune=*/false);
  }

  void create_shadow(const FollowedTable& table) override {
    plan_for(table);
    mirror_->create_shadow(table);
  }

  void swap_in_shadow(const FollowedTable& table) override {
    follow_types(table, /*keep_rows=*/plan_for(table).key().empty());
    rewrite(table, [&] {
      mirror_->swap_in_shadow(table);
      return true;
    });
    store_lineage(connection(), job_, table);
  }

  bool alter_table(const FollowedTable& before, const FollowedTable& after,
                   const std::vector<ColumnOrigin>& origins) override {
    plan_for(after);
    if (!mirror_->alter_table(before, after, origins)) return false;
    if (!before.shadowed) store_lineage(connection(), job_, after);
    if (after.shadowed) return true;
    if (follow_types(after, /*keep_rows=*/true) ||
        retypes_input(before, after, origins, plan_for(after)) ||
        reads_other_column(before, origins, plan_for(after))) {
      if (Target target = target_of(after); target.is_keyed()) target.rebuild(after.whole);
    }
    return true;
  }

  KeptColumns erase_columns(const FollowedTable& table,
                            const std::vector<std::string>& names) override {
    plan_for(table);
    return mirror_->erase_columns(table, names);
  }

  bool may_hold_impossible_date(const FollowedTable& table) override {
    return mirror_->may_hold_impossible_date(table);
  }

  void forget_table(const FollowedTable& table) override {
    mirror_->forget_table(table);
    if (table.has_target) drop_state(connection(), job_);
  }

  void truncate(const FollowedTable& table) override {
    mirror_->truncate(table);
    if (table.shadowed) return;
    Target target = target_of(table);
    if (is_first_read(table)) {
      // The read begins, or is given up. The source has lost no row, so merged ones stay.
      if (const auto mark = std::exchange(read_began_at_, std::nullopt)) target.withdraw(*mark);
    } else if (target.is_keyed()) {
      target.clear();
      target.rebuild(/*prune=*/false);
    }
  }

  bool remove_within(const FollowedTable& table, const std::vector<Bound>& bounds) override {
    if (table.shadowed) return mirror_->remove_within(table, bounds);
    Target target = target_of(table);
    // The bounds mean nothing to the target's rows that the mirror never had.
    if ((target.is_keyed() && !table.whole) || !mirror_->remove_within(table, bounds)) return false;
    if (target.is_keyed()) target.rebuild(/*prune=*/true);
    return true;
  }

  void upsert(const FollowedTable& table, const RowSelection& rows) override {
    if (table.shadowed) return mirror_->upsert(table, rows);
    if (table.is_bag()) return add_to_bag(table, rows);
    Target target = target_of(table);
    if (target.is_keyed()) mirror_->upsert(table, rows);
    // Until the table is LIVE, a chunk and the log may each bring the same version of a row.
    const bool may_repeat = !target.is_keyed() && table.state != TableState::kLive;
    for (const std::uint32_t index : rows.indexes) {
      const std::vector<ValueView> row = stored_row(table.schema, rows.rows[index]);
      if (!may_repeat || !target.mirror_has(row)) target.put(row);
    }
    if (!target.is_keyed()) mirror_->upsert(table, rows);
  }

  void remove(const FollowedTable& table, const RowSelection& rows) override {
    if (table.shadowed || plan_for(table).key().empty()) return mirror_->remove(table, rows);
    if (table.is_bag()) return remove_from_bag(table, rows);
    mirror_->remove(table, rows);
    Target target = target_of(table);
    for (const std::uint32_t index : rows.indexes) {
      target.retract(stored_key(table.schema, rows.rows[index]));
    }
  }

  void update(const FollowedTable& table, RowView before, RowView after) override {
    if (table.shadowed) return mirror_->update(table, before, after);
    Target target = target_of(table);
    const Key old_key = stored_key(table.schema, before);
    const Key new_key = stored_key(table.schema, after);
    const std::vector<Value> old_row = target.read_mirror(old_key);
    const std::vector<Value> overwritten =
        old_key == new_key ? old_row : target.read_mirror(new_key);
    mirror_->update(table, before, after);
    if (target.is_keyed() && old_key != new_key) target.retract(old_key);
    if (old_row.empty()) return;
    const std::vector<Value> row = target.read_mirror(new_key);
    const bool counts = target.is_keyed() || table.state == TableState::kLive || row != overwritten;
    if (counts && !row.empty()) target.put(views_of(row));
  }

  Verdict finish_audit(const FollowedTable& table) override {
    // Before the mirror is repaired, or a row that both lack would count twice.
    Verdict of_target;
    if (Target target = target_of(table); target.is_keyed())
      of_target = compare_target(connection(), job_.definition.stream.value().table,
                                 plan_for(table), target, table.whole);
    Verdict verdict;
    const auto finish = [&] {
      verdict = with_faults_of(of_target, mirror_->finish_audit(table));
      return !verdict.is_equal();
    };
    if (table.is_being_repaired()) {
      rewrite(table, finish);
    } else {
      finish();
    }
    return verdict;
  }

  void drop_shadow(const FollowedTable& table) override { mirror_->drop_shadow(table); }
  bool contains(const FollowedTable& table, RowView row) override {
    return mirror_->contains(table, row);
  }
  void find_rows(const FollowedTable& table, RowView pattern,
                 const std::function<void(const RowBatch&)>& take) override {
    mirror_->find_rows(table, pattern, take);
  }
  void begin_audit(const FollowedTable& table) override { mirror_->begin_audit(table); }
  void audit_rows(const FollowedTable& table, const RowSelection& rows) override {
    mirror_->audit_rows(table, rows);
  }
  void abandon_audit(const FollowedTable& table) override { mirror_->abandon_audit(table); }
  std::map<TableId, std::string> take_notes() override { return mirror_->take_notes(); }
  void store_table(const FollowedTable& table) override { mirror_->store_table(table); }
  void store_position(const LogPosition& position, std::int64_t next_id) override {
    mirror_->store_position(position, next_id);
  }
  void raise_watermark(const LogPosition& watermark) override {
    mirror_->raise_watermark(watermark);
  }
  void forget_watermark() override { mirror_->forget_watermark(); }
  std::int64_t commit() override { return mirror_->commit(); }

 private:
  sqlite::Connection& connection() { return turn_.connection(); }

  Plan& plan_for(const FollowedTable& table) {
    if (plan_ && plan_->is_for(table)) return *plan_;
    return plan_.emplace(job_.definition, table, stored_inputs(connection(), job_), &connection());
  }
  Target target_of(const FollowedTable& table) { return {turn_, job_, table, plan_for(table)}; }

  // Returns whether the target had to change.
  bool follow_types(const FollowedTable& table, bool keep_rows) {
    const bool changed =
        retype_target(connection(), job_.definition.stream.value().table, plan_for(table),
                      table.schema, stored_exact_columns(connection(), job_), keep_rows);
    if (!changed) return false;
    plan_.reset();
    turn_.observer().note(job_.definition.stream.value().table, TableEvent::kReplaced);
    return true;
  }

  // A bag's read and its log never bring the same row, so an equal one is another row.
  void add_to_bag(const FollowedTable& table, const RowSelection& rows) {
    Target target = target_of(table);
    if (is_first_read(table) && !read_began_at_) read_began_at_ = target.mark();
    mirror_->upsert(table, rows);
    for (const std::uint32_t index : rows.indexes) {
      target.put(stored_row(table.schema, rows.rows[index]));
    }
  }

  void remove_from_bag(const FollowedTable& table, const RowSelection& rows) {
    Target target = target_of(table);
    for (const std::uint32_t index : rows.indexes) {
      // A row that was never copied must not take out another that gives the same result.
      if (!mirror_->contains(table, rows.rows[index])) continue;
      mirror_->remove(table, {rows.rows, {index}});
      target.retract(target.source_key(stored_row(table.schema, rows.rows[index])));
    }
  }

  // Follows a change to any of the mirror's rows. `change` says whether there was one.
  void rewrite(const FollowedTable& table, const std::function<bool()>& change) {
    Target target = target_of(table);
    if (!target.is_keyed()) {
      put_new_rows(connection(), table, plan_for(table), stored_lineage(connection(), job_, table),
                   target, change);
    } else if (change()) {
      target.rebuild(/*prune=*/true);
    }
  }

  std::unique_ptr<DestinationTransaction> mirror_;
  embedded::Database::Turn& turn_;
  const JobSpec& job_;
  std::optional<Plan>& plan_;
  std::optional<std::int64_t> read_began_at_;  // the target's mark, once a first read has rows
};

}  // namespace

void check_target(sqlite::Connection* connection, const JobSpec& job, const FollowedTable& mirror,
                  ExistingTables existing) {
  const Plan plan(job.definition, mirror, Plan::find_inputs(job.definition, mirror), connection);
  const std::string& table = job.definition.stream.value().table;
  if (connection == nullptr || has_state(*connection, job)) return;
  if (const std::string writer = embedded::owner_of(*connection, table); !writer.empty()) {
    throw Error(Reason::kInvalid,
                "job {} already writes the table {}. Drop that job, or choose another table.",
                writer, table);
  }
  if (existing == ExistingTables::kRefuse && embedded::has_table(*connection, table) &&
      embedded::holds_rows(*connection, table)) {
    throw Error(Reason::kInvalid,
                R"(the table {} already holds rows. Give cdc_stream "existing_tables" = "replace" )"
                R"(or "merge".)",
                table);
  }
}

std::unique_ptr<DestinationTransaction> derive_from(std::unique_ptr<DestinationTransaction> mirror,
                                                    const JobSpec& job, std::optional<Plan>& plan) {
  return std::make_unique<DerivingTransaction>(std::move(mirror), job, plan);
}

}  // namespace millrace::stream
