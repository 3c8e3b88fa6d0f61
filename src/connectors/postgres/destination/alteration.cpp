#include "connectors/postgres/destination/alteration.h"

#include <algorithm>

#include "connectors/postgres/destination/adoption.h"
#include "connectors/postgres/destination/progress.h"
#include "connectors/postgres/destination/tables.h"
#include "core/text.h"
#include "platform/log.h"

namespace millrace::postgres::destination {
namespace {

// The clauses of ALTER TABLE that make a change, in order.
struct Alteration {
  std::vector<std::string> clauses;
  bool changes_rows = false;
};

// False if the old rows' value does not fit the column.
bool plan_addition(const Column& column, const std::string& type, const Value& backfill,
                   Alteration& plan) {
  const std::string name = quote(column.name);
  const ValueView value = backfill.view();
  if (value.is_null()) {
    plan.clauses.push_back(fmt::format("ADD COLUMN {} {}", name, type));
    return true;
  }
  if (value.kind() == ValueKind::kText && value.as_string().find('\0') != std::string_view::npos)
    return false;
  // A constant default is given to the old rows without a rewrite, and they keep it.
  const StoredColumn stored{.type = type};
  plan.clauses.push_back(fmt::format("ADD COLUMN {} {} DEFAULT {}", name, type,
                                     ColumnEncoder(stored, column.type.kind).constant(value)));
  plan.clauses.push_back(fmt::format("ALTER COLUMN {} DROP DEFAULT", name));
  return true;
}

std::optional<Alteration> plan_alteration(const Site& site, const Layout& layout,
                                          const TableSchema& before, const TableSchema& after,
                                          const std::vector<ColumnOrigin>& origins) {
  Alteration plan;
  for (const Column& column : before.columns) {
    if (std::ranges::count(origins, column.name, &ColumnOrigin::was) == 0)
      plan.clauses.push_back("DROP COLUMN " + quote(column.name));
  }
  // Columns may trade names, so all step aside before any takes its new one.
  Alteration last;
  for (std::size_t i = 0; i < origins.size(); ++i) {
    const Column& column = after.columns[i];
    const std::string wanted = site.default_type(after, i);
    if (origins[i].was.empty()) continue;
    const std::optional<std::size_t> old = before.find_column(origins[i].was);
    const StoredColumn* stored = layout.find(origins[i].was);
    if (!old || stored == nullptr) return std::nullopt;
    const std::string type = next_type(*stored, site.default_type(before, *old), column, wanted);
    if (type != stored->type) {
      plan.clauses.push_back(fmt::format("ALTER COLUMN {} TYPE {}", quote(stored->name), type));
      plan.changes_rows = true;
    }
    plan.changes_rows |= *old != i;
    if (stored->name == column.name) continue;
    const std::string aside = fmt::format("{}_column_{}", kReservedPrefix, i);
    plan.clauses.push_back(fmt::format("RENAME COLUMN {} TO {}", quote(stored->name), aside));
    last.clauses.push_back(fmt::format("RENAME COLUMN {} TO {}", aside, quote(column.name)));
  }
  for (std::size_t i = 0; i < origins.size(); ++i) {
    if (!origins[i].was.empty()) continue;
    if (!plan_addition(after.columns[i], site.default_type(after, i), origins[i].backfill, last))
      return std::nullopt;
    plan.changes_rows = true;
  }
  plan.changes_rows |= before.columns.size() != after.columns.size();
  plan.clauses.insert(plan.clauses.end(), last.clauses.begin(), last.clauses.end());
  return plan;
}

bool keeps_key(const TableSchema& before, const TableSchema& after,
               const std::vector<ColumnOrigin>& origins) {
  return std::ranges::equal(before.key, after.key, [&](std::size_t a, std::size_t b) {
    return before.columns[a].name == origins[b].was;
  });
}

}  // namespace

std::string next_type(const StoredColumn& stored, std::string_view former_default,
                      const Column& column, const std::string& default_type) {
  const bool stays = stored.type != former_default && can_hold(stored, column, default_type);
  return stays ? stored.type : default_type;
}

void throw_unalterable(const TableName& table, const Refusal& refusal) {
  if (!refusal.is_about_definitions() && !refusal.is_about_values()) throw Refusal(refusal);
  throw Error(Reason::kDestinationConflict,
              "the destination's table {} cannot follow a change of its source: {}. Remove what "
              "stands in the way, and run RESUME JOB.",
              table.qualified(), refusal.words());
}

bool alter_columns(Session& session, Site& site, const TableName& name, const FollowedTable& before,
                   const FollowedTable& after, const std::vector<ColumnOrigin>& origins) {
  if (origins.size() != after.schema.columns.size() || !obstacle_in_names(site, after).empty() ||
      !keeps_key(before.schema, after.schema, origins))
    return false;
  const std::optional<Layout> layout = read_layout(session, name);
  const std::optional<Alteration> plan =
      layout ? plan_alteration(site, *layout, before.schema, after.schema, origins) : std::nullopt;
  if (!plan) return false;
  if (plan->clauses.empty() && !plan->changes_rows) return true;
  site.layouts.forget(name);
  const std::optional<Refusal> refusal = session.attempt([&] {
    for (const std::string& clause : plan->clauses)
      session.query(fmt::format("ALTER TABLE {} {}", sql_name(name), clause));
    if (after.is_bag() && plan->changes_rows) hash_rows(session, site, name, after);
  });
  site.layouts.forget(name);
  if (!refusal) return true;
  // A new copy gets round a name that is taken or a value that does not convert, but not a view.
  if (!refusal->is_about_values() &&
      (!refusal->state().starts_with("42") || refusal->state() == "42501"))
    throw_unalterable(name, *refusal);
  log::info("the table {} cannot be changed in place: {}", name.qualified(), refusal->words());
  return false;
}

KeptColumns drop_held_columns(Session& session, Site& site, const FollowedTable& table,
                              const std::vector<std::string>& names) {
  const Properties held = Progress(session, site).held_columns(table);
  const TableName target = site.target_of(table);
  const std::optional<Layout> layout = read_layout(session, target);
  KeptColumns kept;
  const auto erase = [&](const std::string& name, const std::string& clause) {
    if (!layout || layout->find(name) == nullptr) return false;
    const auto refusal = session.attempt(
        [&] { session.query(fmt::format("ALTER TABLE {} {}", sql_name(target), clause)); });
    site.layouts.forget(target);
    if (!refusal) return true;
    if (!refusal->is_about_definitions() && refusal->state() != "42501") throw Refusal(*refusal);
    kept[name] = refusal->words();
    return false;
  };
  bool some_went = false;
  for (const std::string& name : names)
    some_went |= held.contains(name) && erase(name, "DROP COLUMN " + quote(name));
  // A short value could be guessed from its row's hash. Unlike an UPDATE, this fires no trigger.
  const std::string hash(kHashColumn);
  if (some_went) erase(hash, fmt::format("ALTER COLUMN {} TYPE bigint USING NULL", hash));
  return kept;
}

}  // namespace millrace::postgres::destination
