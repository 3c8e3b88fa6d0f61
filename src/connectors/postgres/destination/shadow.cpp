#include "connectors/postgres/destination/shadow.h"

#include <algorithm>

#include "connectors/postgres/destination/alteration.h"
#include "connectors/postgres/destination/reconciliation.h"
#include "connectors/postgres/destination/tables.h"
#include "core/text.h"

namespace millrace::postgres::destination {
namespace {

// Whether the table t has nothing that its shadow s lacks, apart from its columns.
constexpr const char* kIsPlainSql = R"(
    SELECT FROM pg_class t, pg_class s
    WHERE t.oid = $1::text::oid AND s.oid = $2::text::oid AND NOT t.relispartition
      AND (t.relkind, t.relowner, t.relacl::text, t.reloptions, t.reltablespace, t.relpersistence,
           t.relam, t.relreplident, t.relrowsecurity, t.reloftype) IS NOT DISTINCT FROM
          (s.relkind, s.relowner, s.relacl::text, s.reloptions, s.reltablespace, s.relpersistence,
           s.relam, s.relreplident, s.relrowsecurity, s.reloftype)
      AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhrelid = t.oid)
      AND NOT EXISTS (SELECT FROM pg_description WHERE objoid = t.oid AND classoid = t.tableoid)
      AND NOT EXISTS (SELECT FROM pg_attribute a JOIN pg_type y ON y.oid = a.atttypid
                      WHERE attrelid = t.oid AND (attacl IS NOT NULL OR attcollation <> typcollation))
      AND NOT EXISTS (
        SELECT FROM pg_depend d
        WHERE (refclassid = t.tableoid AND refobjid = t.oid
               OR refclassid = 'pg_type'::regclass AND refobjid = t.reltype)
          AND NOT EXISTS (SELECT FROM pg_type WHERE tableoid = classid AND oid = objid AND deptype = 'i')
          AND NOT EXISTS (SELECT FROM pg_constraint
                          WHERE tableoid = classid AND oid = objid AND contype IN ('p', 'n'))
          AND NOT EXISTS (SELECT FROM pg_class WHERE tableoid = classid AND oid = objid
                            AND (relkind = 't' OR relkind = 'i' AND starts_with(relname, '_millrace')))))";

bool is_plain(Session& session, const Layout& target, const Layout& shadow,
              const Properties& held) {
  const UniqueIndex* key = target.primary_key();
  const auto is_as_made = [&](const StoredColumn& column) {
    const bool in_key = key != nullptr && std::ranges::count(key->columns, column.name) != 0;
    return column.name == kHashColumn || (held.contains(column.name) && column.not_null == in_key);
  };
  return std::ranges::all_of(target.columns, is_as_made) &&
         !session.execute(kIsPlainSql, {target.oid, shadow.oid}).empty();
}

void rename_shadow(Session& session, Site& site, const FollowedTable& table,
                   const std::optional<Layout>& old, const Layout& shadow) {
  const TableName target = site.target_of(table);
  drop_table(session, site, target);
  session.query(fmt::format("ALTER TABLE {} RENAME TO {}", sql_name(site.shadow_of(table)),
                            quote(target.table)));
  const UniqueIndex* old_key = old ? old->primary_key() : nullptr;
  const UniqueIndex* key = shadow.primary_key();
  if (key == nullptr) return;
  // If the name is taken, the one that the index has will do.
  session.attempt([&] {
    session.query(fmt::format("ALTER INDEX {} RENAME TO {}", sql_name({target.schema, key->name}),
                              quote(old_key != nullptr ? old_key->name : target.table + "_pkey")));
  });
}

// The clauses of ALTER TABLE that give the target the shadow's columns and key.
struct Reshaping {
  std::vector<std::string> clauses;
  bool needs_empty_table = false;
};

void plan_key(const FollowedTable& table, const Layout& target, const Properties& held,
              Reshaping& plan) {
  const bool was_bag = target.find(kHashColumn) != nullptr;
  if (table.is_bag() ? was_bag : target.key_index(table.schema) != nullptr) return;
  plan.needs_empty_table = true;
  const UniqueIndex* old = target.primary_key();
  const auto is_held = [&](const std::string& column) { return held.contains(column); };
  const bool replaces = old != nullptr && std::ranges::all_of(old->columns, is_held);
  if (replaces) {
    std::vector<std::string> first{"DROP CONSTRAINT " + quote(old->name)};
    for (const std::string& column : old->columns) {
      if (!target.find(column)->identity_always)
        first.push_back(fmt::format("ALTER COLUMN {} DROP NOT NULL", quote(column)));
    }
    plan.clauses.insert(plan.clauses.begin(), first.begin(), first.end());
  }
  if (table.is_bag()) return;
  plan.clauses.push_back(
      fmt::format("ADD {} ({})", old == nullptr || replaces ? "PRIMARY KEY" : "UNIQUE",
                  join_each(table.schema.key, ", ",
                            [&](std::size_t i) { return quote(table.schema.columns[i].name); })));
}

Reshaping plan_reshaping(const FollowedTable& table, const Layout& target, const Layout& shadow,
                         const Properties& held) {
  Reshaping plan;
  for (const StoredColumn& column : target.columns) {
    if ((held.contains(column.name) || column.name == kHashColumn) &&
        shadow.find(column.name) == nullptr)
      plan.clauses.push_back("DROP COLUMN " + quote(column.name));
  }
  for (const StoredColumn& column : shadow.columns) {
    const StoredColumn* there = target.find(column.name);
    if (there == nullptr) {
      plan.clauses.push_back(fmt::format("ADD COLUMN {} {}", quote(column.name), column.type));
    } else if (there->type != column.type) {
      plan.clauses.push_back(
          fmt::format("ALTER COLUMN {} TYPE {} USING NULL", quote(column.name), column.type));
      plan.needs_empty_table = true;
    }
  }
  plan_key(table, target, held, plan);
  return plan;
}

void refill_target(Session& session, Site& site, Parking& parking, const FollowedTable& table,
                   const Reshaping& plan) {
  const TableName name = site.target_of(table);
  const std::optional<Refusal> refusal = session.attempt([&] {
    if (plan.needs_empty_table) empty_table(session, name);
    for (const std::string& clause : plan.clauses)
      session.query(fmt::format("ALTER TABLE {} {}", sql_name(name), clause));
  });
  if (refusal) throw_unalterable(name, *refusal);
  site.layouts.forget(name);
  if (table.is_bag()) hash_rows(session, site, name, table);
  const Store target(session, site, table, name);
  const Store shadow(session, site, table, site.shadow_of(table));
  Reconciliation reconciliation(session, parking, target, shadow);
  reconciliation.repair(reconciliation.compare());
  drop_table(session, site, shadow.name());
}

}  // namespace

void make_shadow(Session& session, Site& site, const FollowedTable& table) {
  const TableName target = site.target_of(table);
  std::vector<std::string> types = default_types(site, table.schema);
  if (const std::optional<Layout> layout = read_layout(session, target)) {
    Properties held = Progress(session, site).held_columns(table);
    for (std::size_t i = 0; i < types.size(); ++i) {
      const Column& column = table.schema.columns[i];
      if (const StoredColumn* stored = layout->find(column.name))
        types[i] = next_type(*stored, held[column.name], column, types[i]);
    }
  } else {
    ensure_schema(session, target.schema);
  }
  drop_table(session, site, site.shadow_of(table));
  make_table(session, site, site.shadow_of(table), table, types);
}

void replace_with_shadow(Session& session, Site& site, Parking& parking,
                         const FollowedTable& table) {
  Progress progress(session, site);
  const Properties held = progress.held_columns(table);
  const std::optional<Layout> target = read_layout(session, site.target_of(table));
  const std::shared_ptr<const Layout> shadow = site.layouts.get(session, site.shadow_of(table));
  if (!target || is_plain(session, *target, *shadow, held)) {
    rename_shadow(session, site, table, target, *shadow);
    site.layouts.forget(site.shadow_of(table));
  } else {
    refill_target(session, site, parking, table, plan_reshaping(table, *target, *shadow, held));
  }
  progress.hold(table);
}

}  // namespace millrace::postgres::destination
