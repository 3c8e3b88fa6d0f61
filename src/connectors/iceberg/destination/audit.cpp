#include "connectors/iceberg/destination/audit.h"

#include "connectors/iceberg/destination/adoption.h"
#include "connectors/iceberg/destination/reconciliation.h"
#include "connectors/iceberg/destination/sheet_rows.h"

namespace millrace::iceberg::destination {
namespace {

Sheet sheet_like(Turn& turn, Sheet sheet, bool stays_local) {
  sheet.id = turn.new_id();
  sheet.stays_local = stays_local;
  return sheet;
}

void each_row(SheetRows& sheet, const std::function<void(RowView)>& take) {
  sheet.scan([&](const RowBatch& rows, const Origin& /*origin*/) {
    for (std::size_t row = 0; row < rows.size(); ++row) take(rows[row]);
  });
}

// Leaves in `expected` the rows that the table lacks or has wrong, and in `extra` those that it
// should not have.
class Comparison {
 public:
  Comparison(Turn& turn, Target& target)
      : is_bag_(target.rows.key.empty()),
        extra_sheet_(sheet_like(turn, target.rows, /*stays_local=*/true)),
        table_(turn, target, target.rows),
        expected_(turn, target, target.expected.value()),
        extra_(turn, target, extra_sheet_) {}

  Verdict run(bool repair) {
    verdict_.rows_checked = expected_.pending_count();
    each_row(table_, [&](RowView row) { compare(row); });
    verdict_.missing = expected_.pending_count() - verdict_.different;
    each_row(expected_, [&](RowView row) { note(row); });
    if (repair) {
      each_row(extra_, [&](RowView row) { table_.remove(row); });
      each_row(expected_, [&](RowView row) { table_.upsert(row); });
    }
    extra_.clear();
    return verdict_;
  }

 private:
  void compare(RowView row) {
    RowBatch alone(row.width());
    alone.append_row(row);
    std::optional<bool> is_right;
    expected_.fetch({alone, {0}}, [&](std::uint32_t /*index*/, RowView wanted) {
      is_right = is_bag_ || table_.codec().are_equal(row, wanted);
    });
    if (!is_right) {
      ++verdict_.extra;
      note(row);
      extra_.upsert(row);
    } else if (*is_right) {
      expected_.remove(row);
    } else {
      ++verdict_.different;
    }
  }

  void note(RowView row) {
    if (verdict_.sample_keys.size() < Verdict::kSamplesMax)
      verdict_.sample_keys.push_back(table_.codec().describe(row));
  }

  bool is_bag_;
  Sheet extra_sheet_;
  SheetRows table_;
  SheetRows expected_;
  SheetRows extra_;
  Verdict verdict_;
};

}  // namespace

void begin_audit(Turn& turn, Target& target) {
  abandon_audit(turn, target);
  const bool is_bag = target.rows.key.empty();
  (is_bag ? target.shadow : target.expected) = sheet_like(turn, target.rows, /*stays_local=*/true);
}

Verdict finish_audit(Turn& turn, Target& target, bool repair) {
  if (target.rows.key.empty()) target.expected = std::exchange(target.shadow, std::nullopt);
  std::int64_t repeats = 0;
  // It is the table that is to be judged, not what the index remembers of it.
  if (!target.uuid.empty()) {
    const LoadedTable table = turn.site().load(target.name);
    require_not_lost(target, table.get(), turn.site().job());
    target.is_indexed = false;
    repeats = reconcile(turn, target, table);
  }
  Verdict verdict = Comparison(turn, target).run(repair);
  verdict.extra += repeats;
  abandon_audit(turn, target);
  if (repeats > 0 || (repair && !verdict.sample_keys.empty())) {
    target.touch();
    target.is_urgent = true;
  }
  return verdict;
}

void abandon_audit(Turn& turn, Target& target) {
  drop_sheet(turn, target, target.expected);
  if (target.shadow && target.shadow->stays_local) drop_sheet(turn, target, target.shadow);
}

}  // namespace millrace::iceberg::destination
