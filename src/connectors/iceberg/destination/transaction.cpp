#include "connectors/iceberg/destination/transaction.h"

#include "connectors/iceberg/destination/adoption.h"
#include "connectors/iceberg/destination/alteration.h"
#include "connectors/iceberg/destination/audit.h"
#include "connectors/iceberg/destination/layout.h"
#include "connectors/iceberg/destination/reconciliation.h"
#include "connectors/iceberg/destination/row_search.h"
#include "core/encoding.h"

namespace millrace::iceberg::destination {
namespace {

Sheet& sheet_of(Target& target, const FollowedTable& table) {
  return table.shadowed ? target.shadow.value() : target.rows;
}

// Gives the row as it is now; none if there was none.
RowBatch update_row(SheetRows& rows, RowView before, RowView after) {
  RowBatch row(before.width());
  RowBatch key(before.width());
  key.append_row(before);
  rows.fetch({key, {0}},
             [&](std::uint32_t /*index*/, RowView stored) { row = patched(stored, after); });
  if (row.empty()) return row;
  rows.remove(before);
  rows.upsert(row[0]);
  return row;
}

}  // namespace

void give_up(Turn& turn, Target& target) {
  drop_sheet(turn, target, target.shadow);
  drop_sheet(turn, target, target.expected);
  target.table.reset();
  target.is_dirty = target.is_urgent = true;
}

Turn& Transaction::turn() { return turn_ ? *turn_ : turn_.emplace(staging_, while_waiting_); }

Target& Transaction::target_of(const FollowedTable& table) {
  Target* target = turn().find_target(table.id);
  if (target == nullptr)
    throw Error(Reason::kDamaged, "the staging file lacks the table {}. {}", table.target,
                kCopyAgainRemedy);
  return *target;
}

SheetRows Transaction::rows_of(const FollowedTable& table) {
  Target& target = target_of(table);
  return {turn(), target, sheet_of(target, table)};
}

void Transaction::write_to(const FollowedTable& table,
                           const std::function<void(SheetRows&)>& write) {
  SheetRows rows = rows_of(table);
  write(rows);
  if (table.shadowed) return;
  Target& target = target_of(table);
  target.touch();
  if (!target.expected) return;
  SheetRows expected(turn(), target, *target.expected);
  write(expected);
}

void Transaction::create_table(const FollowedTable& table, ExistingTables existing) {
  Target* former = turn().find_target(table.id);
  const Target& target = adopt(turn(), table, existing);
  if (former != nullptr && former != &target) give_up(turn(), *former);
}

void Transaction::create_shadow(const FollowedTable& table) {
  const Target* held = turn().find_target(table.id);
  if (held == nullptr || held->name != turn().site().name_of(table))
    create_table(table, ExistingTables::kRefuse);
  Target& target = target_of(table);
  drop_sheet(turn(), target, target.shadow);
  accept_loss(turn(), target);
  target.shadow = lay_out(table.schema, turn().site().job().definition, target);
  target.shadow->id = turn().new_id();
}

void Transaction::swap_in_shadow(const FollowedTable& table) {
  Target& target = target_of(table);
  replace_rows(turn(), target, std::exchange(target.shadow, std::nullopt).value());
  target.is_urgent = true;
}

void Transaction::drop_shadow(const FollowedTable& table) {
  if (Target* target = turn().find_target(table.id)) drop_sheet(turn(), *target, target->shadow);
}

bool Transaction::alter_table(const FollowedTable& /*before*/, const FollowedTable& after,
                              const std::vector<ColumnOrigin>& origins) {
  return alter_target(turn(), target_of(after), after, origins);
}

KeptColumns Transaction::erase_columns(const FollowedTable& table,
                                       const std::vector<std::string>& names) {
  Target* target = turn().find_target(table.id);
  if (target == nullptr) return {};
  // Someone may have dropped a table that was set aside.
  Site& site = turn().site();
  const bool writable =
      !target->is_frozen && why_lost(*target, site.load(target->name).get(), site.job()).empty();
  if (writable) erase_fields(turn(), *target, names);
  KeptColumns kept;
  for (const std::string& name : names) {
    if (lake::find_field(target->rows.schema.fields, name) == nullptr) continue;
    kept[name] = writable ? "it is in the key, or no column would be left"
                          : "the job no longer writes to that table";
  }
  return kept;
}

void Transaction::forget_table(const FollowedTable& table) {
  if (Target* target = turn().find_target(table.id)) give_up(turn(), *target);
  turn().sql("DELETE FROM followed WHERE id = ?", table.id).run();
}

void Transaction::truncate(const FollowedTable& table) {
  write_to(table, [](SheetRows& rows) { rows.clear(); });
  if (!table.shadowed) target_of(table).replaces_all = true;
}

bool Transaction::remove_within(const FollowedTable& table, const std::vector<Bound>& bounds) {
  const std::optional<RowTest> is_within =
      test_for(bounds, sheet_of(target_of(table), table), table.schema);
  if (!is_within) return false;
  write_to(table, [&](SheetRows& sheet) {
    sheet.scan([&](const RowBatch& rows, const Origin& origin) {
      for (std::size_t row = 0; row < rows.size(); ++row) {
        if ((*is_within)(rows[row])) sheet.remove_at(rows, row, origin);
      }
    });
  });
  return true;
}

void Transaction::upsert(const FollowedTable& table, const RowSelection& rows) {
  const bool had_turn = turn_.has_value();
  Target target = target_of(table);
  if (had_turn || target.expected ||
      !SheetRows::deserve_a_file(target, sheet_of(target, table), rows)) {
    return write_to(table, [&](SheetRows& sheet) { sheet.upsert(rows); });
  }
  Site& site = turn().site();
  turn_.reset();
  FileMaker maker(site, target.name, sheet_of(target, table));
  maker.append(rows.rows, rows.indexes);
  NewFile made = std::move(maker).finish();
  write_to(table, [&](SheetRows& sheet) { sheet.add_file(std::move(made)); });
}

void Transaction::remove(const FollowedTable& table, const RowSelection& rows) {
  write_to(table, [&](SheetRows& sheet) {
    for (const std::uint32_t index : rows.indexes) sheet.remove(rows.rows[index]);
  });
}

void Transaction::update(const FollowedTable& table, RowView before, RowView after) {
  const bool moves =
      patched(before, after)[0].pick(table.schema.key) != before.pick(table.schema.key);
  RowBatch moved;
  write_to(table, [&](SheetRows& sheet) {
    if (moved.empty()) {
      const RowBatch row = update_row(sheet, before, after);
      if (moves) moved = row;
      return;
    }
    // What an audit has under the old key may be a later row, so it takes the table's word.
    sheet.remove(before);
    sheet.upsert(moved[0]);
  });
}

void Transaction::patch(const FollowedTable& table, const RowSelection& rows) {
  write_to(table, [&](SheetRows& sheet) {
    sheet.fetch(rows, [&](std::uint32_t index, RowView stored) {
      sheet.upsert(patched(stored, rows.rows[index])[0]);
    });
  });
}

bool Transaction::contains(const FollowedTable& table, RowView row) {
  return rows_of(table).contains(row);
}

void Transaction::find_rows(const FollowedTable& table, RowView pattern,
                            const std::function<void(const RowBatch&)>& take) {
  // Copies, since `take` may change the table's columns.
  Target target = target_of(table);
  const Sheet& sheet = sheet_of(target, table);
  RowBatch found(pattern.width());
  SheetRows(turn(), target, sheet).scan([&](const RowBatch& rows, const Origin& /*origin*/) {
    found.clear();
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (matches(rows[row], pattern, sheet)) found.append_row(rows[row]);
    }
    if (!found.empty()) take(found);
  });
}

void Transaction::begin_audit(const FollowedTable& table) {
  destination::begin_audit(turn(), target_of(table));
}

void Transaction::audit_rows(const FollowedTable& table, const RowSelection& rows) {
  const Target& target = target_of(table);
  SheetRows(turn(), target, target.expected.value()).upsert(rows);
}

Verdict Transaction::finish_audit(const FollowedTable& table) {
  return destination::finish_audit(turn(), target_of(table), table.is_being_repaired());
}

void Transaction::abandon_audit(const FollowedTable& table) {
  destination::abandon_audit(turn(), target_of(table));
}

void Transaction::store_table(const FollowedTable& table) {
  turn().sql("INSERT OR REPLACE INTO followed VALUES (?, ?)", table.id, encode(table)).run();
  Target* target = turn().find_target(table.id);
  if (target == nullptr) return;
  target->is_followed = is_followed(table.state);
  if (table.state == TableState::kWaiting || table.state == TableState::kCopying)
    target->is_loading = true;
  // With no shadow, no swap will come.
  if (!table.shadowed && takes_changes(table.state)) target->is_frozen = false;
  // Whoever sees that it is LIVE expects to find its rows.
  if (table.state == TableState::kLive && std::exchange(target->is_loading, false)) {
    target->is_urgent = target->was_just_loaded = target->is_dirty;
  }
}

void Transaction::store_position(const LogPosition& position, std::int64_t next_id) {
  turn().sql("UPDATE job SET position = ?, next_id = ?", encode(position), next_id).run();
}

void Transaction::raise_watermark(const LogPosition& watermark) {
  std::optional<LogPosition> highest = turn().job_position("SELECT watermark FROM job");
  raise_to(highest, watermark);
  turn().sql("UPDATE job SET watermark = ?", encode(highest.value())).run();
}

void Transaction::forget_watermark() { turn().sql("UPDATE job SET watermark = NULL").run(); }

std::int64_t Transaction::commit() {
  turn().sql("UPDATE job SET commits = commits + 1").run();
  const std::int64_t commits = turn().number("SELECT commits FROM job");
  turn().commit();
  return commits;
}

}  // namespace millrace::iceberg::destination
