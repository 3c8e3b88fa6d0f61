#include "connectors/postgres/destination/counters.h"

#include "core/text.h"

namespace millrace::postgres::destination {
namespace {

// Those of identity columns, and those that defaults draw from.
constexpr const char* kSequencesSql = R"(
    SELECT a.attname, s.seqrelid::regclass, s.seqincrement > 0, s.seqmin, s.seqmax
    FROM pg_attribute a, LATERAL (
      SELECT objid FROM pg_depend
      WHERE refclassid = 'pg_class'::regclass AND refobjid = a.attrelid AND refobjsubid = a.attnum
        AND classid = refclassid AND deptype = 'i'
      UNION
      SELECT refobjid FROM pg_attrdef f JOIN pg_depend d ON d.classid = f.tableoid AND d.objid = f.oid
      WHERE f.adrelid = a.attrelid AND f.adnum = a.attnum AND d.refclassid = 'pg_class'::regclass
    ) used (oid) JOIN pg_sequence s ON s.seqrelid = used.oid
    WHERE a.attrelid = $1::text::oid AND NOT a.attisdropped)";

bool holds_counts(Wire wire) {
  return wire == Wire::kInt2 || wire == Wire::kInt4 || wire == Wire::kInt8 ||
         wire == Wire::kNumeric;
}

}  // namespace

void advance_sequences(Session& session, const Site& site, const TargetCounters& table) {
  const TableName target = parse_target(table.target, site.schema());
  const std::optional<Layout> layout = read_layout(session, target);
  if (!layout) return;
  for (const TextRow& row : session.execute(kSequencesSql, {layout->oid})) {
    const std::string column = row.text(0);
    const std::string sequence = row.text(1);
    const bool rises = row.flag(2);
    std::string taken = "NULL::numeric";
    if (const auto given = table.counters.find(column); given != table.counters.end())
      taken += fmt::format(", {}", given->second);
    if (holds_counts(layout->find(column)->wire))
      taken += fmt::format(", (SELECT {}({}) FROM {})", rises ? "max" : "min", quote(column),
                           sql_name(target));
    // A sequence never goes back: others may draw from it too.
    query_with_scans(session,
                     fmt::format("SELECT setval({}, least(greatest(taken, {}), {})::bigint) "
                                 "FROM {}, (SELECT {}({}) AS taken) t WHERE taken {} last_value",
                                 literal(sequence), row.text(3), row.text(4), sequence,
                                 rises ? "greatest" : "least", taken, rises ? ">=" : "<="));
  }
}

}  // namespace millrace::postgres::destination
