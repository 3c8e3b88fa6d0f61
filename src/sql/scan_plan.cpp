#include "sql/scan_plan.h"

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "core/text.h"

namespace millrace::sql {
namespace {

// A provider does not tell its size, so it is taken to be large: SQLite then prefers to stream it
// in the outer loop, and to index the embedded tables inside.
constexpr double kAssumedRows = 1e6;
constexpr double kEqualSelectivity = 1e-4;
constexpr double kBoundSelectivity = 0.25;
constexpr double kConstantSelectivity = 0.5;
// Above a half, or SQLite would make a scan for each side of an OR.
constexpr double kFilteredCost = 0.6;

// Each run reads its lists anew to see if they changed. After so many values, that costs more than
// fetching the rows without them.
constexpr std::size_t kListValuesReadMax = 10'000'000;

}  // namespace

ScanPlan::ScanPlan(const TableProvider& table, std::vector<std::size_t> columns,
                   std::vector<Term> terms)
    : table_(table), columns_(std::move(columns)) {
  for (Term& term : terms) slots_.push_back({std::move(term)});
}

std::size_t ScanPlan::place_of(std::size_t column) const {
  const auto found = std::ranges::lower_bound(columns_, column);
  if (found == columns_.end() || *found != column) {
    throw Error(Reason::kInternal, "the column {} was not fetched.", table_.columns()[column].name);
  }
  return found - columns_.begin();
}

// Of the terms that may come from an outer loop, and so be answered by the spool's index.
double ScanPlan::join_selectivity() const {
  double bounds = 1;
  for (const Slot& slot : slots_) {
    const Term& term = slot.term;
    if (term.literal || term.is_list) continue;
    if (term.test == Filter::Test::kAmong) return kEqualSelectivity;
    if (term.is_lower_bound() || term.is_upper_bound()) bounds = kBoundSelectivity;
  }
  return bounds;
}

double ScanPlan::estimated_rows() const {
  return kAssumedRows * join_selectivity() * (slots_.empty() ? 1 : kConstantSelectivity);
}

// Every term lowers it a little, so that SQLite offers as many as it can.
double ScanPlan::estimated_cost() const {
  const double share = kFilteredCost + (1 - kFilteredCost) / static_cast<double>(slots_.size() + 1);
  return kAssumedRows * join_selectivity() * share;
}

std::vector<std::string> ScanPlan::explain() const {
  std::vector<std::string> pushed;
  std::vector<std::string> later;
  for (const Slot& slot : slots_) {
    const Term& term = slot.term;
    if (!term.literal) {
      later.push_back(term_text(term, column_of(term)));
    } else if (const auto filter = filter_for(term, column_of(term), *term.literal)) {
      if (std::string sql = table_.pushed_down(*filter); !sql.empty()) pushed.push_back(sql);
    }
  }
  const std::string names =
      join_each(columns_, ", ", [&](std::size_t column) { return table_.columns()[column].name; });
  std::vector<std::string> lines = {
      "columns: " + (names.empty() ? "none" : names),
      "pushed down: " + (pushed.empty() ? "nothing" : join(pushed, " AND "))};
  if (!later.empty()) lines.push_back("pushed down or looked up when run: " + join(later, " AND "));
  return lines;
}

std::unique_ptr<RowCursor> ScanPlan::run(std::span<sqlite3_value*> arguments, OpenScans& scans) {
  std::vector<Operand> operands(slots_.size(), Operand{.too_long = true});
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const Term& term = slots_[i].term;
    if (slots_[i].use == Use::kIgnored) continue;
    operands[i] = read_operand(term, column_of(term), arguments[i]);
    if (matches_nothing(term, operands[i])) return nullptr;
  }
  for (std::size_t i = 0; i < slots_.size(); ++i) take_operand(slots_[i], std::move(operands[i]));
  if (!std::exchange(has_run_, true)) return fetch(scans);
  if (!spool_) {
    Spool::Layout wanted = layout();
    ranged_ = wanted.ranged;
    spool_ = std::make_unique<Spool>(std::move(wanted), *fetch(scans), scans.patience());
  }
  return spool_->find(search());
}

void ScanPlan::take_operand(Slot& slot, Operand operand) {
  const Use before = slot.use;
  if (slot.use == Use::kSteady && has_run_ && operand != slot.operand) slot.use = Use::kVarying;
  const bool is_steady_list = slot.term.is_list && slot.use == Use::kSteady;
  if (is_steady_list) list_values_read_ += operand.values.size();
  if (operand.too_long || (is_steady_list && list_values_read_ > kListValuesReadMax)) {
    slot.use = Use::kIgnored;
  }
  if (slot.use != before) spool_.reset();
  slot.operand = std::move(operand);
}

std::unique_ptr<RowCursor> ScanPlan::fetch(OpenScans& scans) const {
  ScanRequest request{columns_};
  for (const auto& [term, use, operand] : slots_) {
    if (use != Use::kSteady) continue;
    if (auto filter = filter_for(term, column_of(term), operand)) {
      request.filters.push_back(*std::move(filter));
    }
  }
  return scans.start(table_, std::move(request));
}

Spool::Layout ScanPlan::layout() const {
  Spool::Layout layout{kinds()};
  for (const auto& [term, use, operand] : slots_) {
    if (use != Use::kVarying) continue;
    if (term.test == Filter::Test::kAmong) {
      layout.key.push_back({place_of(term.column), term.collation});
    } else if (!layout.ranged && (term.is_lower_bound() || term.is_upper_bound())) {
      layout.ranged = place_of(term.column);
    }
  }
  return layout;
}

Spool::Search ScanPlan::search() const {
  Spool::Search search;
  for (const auto& [term, use, operand] : slots_) {
    if (use != Use::kVarying) continue;
    if (term.test == Filter::Test::kAmong) search.key.push_back(&operand.values);
    if (ranged_ != place_of(term.column) || !filter_for(term, column_of(term), operand)) continue;
    if (term.is_lower_bound()) search.at_least = operand.values.front();
    if (term.is_upper_bound()) search.at_most = operand.values.front();
  }
  return search;
}

}  // namespace millrace::sql
