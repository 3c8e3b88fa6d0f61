#include "connectors/postgres/destination/reconciliation.h"

#include "connectors/postgres/destination/refused_value.h"
#include "core/text.h"

// In the SQL here, `t` is the table and `s` is its shadow.
namespace millrace::postgres::destination {
namespace {

constexpr std::string_view kMissing = "t.ctid IS NULL";
constexpr std::string_view kExtra = "s.ctid IS NULL";

}  // namespace

// Each row with its counterpart. In a bag, the nth of some equal rows goes with the nth. A row with
// a wrong hash is a wrong row: no delete would find it.
std::string Reconciliation::pairs() const {
  if (!target_.table().is_bag()) {
    return fmt::format("{} t FULL JOIN {} s ON ({}) = ({})", parking_.all_rows(target_),
                       sql_name(shadow_.name()), target_.columns(target_.identity(), "t."),
                       target_.columns(target_.identity(), "s."));
  }
  const auto numbered = [&](const Store& store) {
    return fmt::format(
        "(SELECT t.*, {0} AS _millrace_image, row_number() OVER (PARTITION BY t.{1}, {0}) "
        "AS _millrace_n FROM {2} t)",
        store.image_of_table(), kHashColumn, parking_.all_rows(store));
  };
  return fmt::format("{} t FULL JOIN {} s USING ({}, _millrace_image, _millrace_n)",
                     numbered(target_), numbered(shadow_), kHashColumn);
}

// By their bytes, since `=` takes 1.0 for 1.00, and some types lack it.
std::string Reconciliation::differs() const {
  const std::string unpaired = fmt::format("{} OR {}", kMissing, kExtra);
  if (target_.table().is_bag()) return '(' + unpaired + ')';
  return fmt::format("({} OR record_image_ne(ROW({}), ROW({})))", unpaired,
                     target_.columns(target_.all(), "t."), target_.columns(target_.all(), "s."));
}

Verdict Reconciliation::compare() {
  const TextRow counts =
      query_with_scans(session_,
                       fmt::format("SELECT count(s.ctid), count(*) FILTER (WHERE {}), count(*) "
                                   "FILTER (WHERE {}), count(*) FILTER (WHERE {}) FROM {}",
                                   kMissing, kExtra, differs(), pairs()))
          .at(0);
  Verdict verdict{counts.integer(0), counts.integer(1), counts.integer(2),
                  counts.integer(3) - counts.integer(1) - counts.integer(2)};
  if (counts.integer(3) == 0) return verdict;
  const std::string sample =
      join_each(target_.table().is_bag() ? target_.all() : target_.table().schema.key,
                " || ', ' || ", [&](std::size_t i) {
                  return fmt::format("coalesce(left(coalesce(s.{0}, t.{0})::text, {1}), 'NULL')",
                                     target_.column(i), Verdict::kSampleValueLengthMax);
                });
  for (const TextRow& row :
       query_with_scans(session_, fmt::format("SELECT {}{} FROM {} WHERE {} LIMIT {}",
                                              target_.table().is_bag() ? "DISTINCT " : "", sample,
                                              pairs(), differs(), Verdict::kSamplesMax)))
    verdict.sample_keys.push_back(row.text(0));
  return verdict;
}

void Reconciliation::repair(const Verdict& verdict) {
  const bool is_bag = target_.table().is_bag();
  try {
    if (verdict.extra + verdict.different > 0) {
      // A key that is spelt differently must go too, since an upsert keeps the one that is there.
      const std::string respelt = is_bag ? "false"
                                         : fmt::format("record_image_ne(ROW({}), ROW({}))",
                                                       target_.columns(target_.identity(), "t."),
                                                       target_.columns(target_.identity(), "s."));
      for (const std::string& place : parking_.places(target_)) {
        query_with_scans(
            session_,
            fmt::format("DELETE FROM {} WHERE (tableoid, ctid) IN (SELECT t.tableoid, t.ctid "
                        "FROM {} WHERE {} OR {})",
                        place, pairs(), kExtra, respelt));
      }
    }
    if (verdict.missing + verdict.different == 0) return;
    // What is left in the shadow is to be written.
    query_with_scans(
        session_, fmt::format("DELETE FROM {} WHERE ctid IN (SELECT s.ctid FROM {} WHERE NOT {})",
                              sql_name(shadow_.name()), pairs(), differs()));
    RowWriter(session_, parking_, target_)
        .upsert(Rows{
            fmt::format("SELECT {} FROM {} s", shadow_.as_rows("s"), sql_name(shadow_.name()))});
  } catch (const Refusal& refusal) {
    blame_values(target_.name(), refusal);
    throw;
  }
}

}  // namespace millrace::postgres::destination
