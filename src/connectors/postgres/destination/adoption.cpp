#include "connectors/postgres/destination/adoption.h"

#include <algorithm>
#include <array>

#include "connectors/postgres/destination/progress.h"
#include "connectors/postgres/destination/tables.h"
#include "core/text.h"

namespace millrace::postgres::destination {
namespace {

// PostgreSQL cuts a longer name without a word.
constexpr std::size_t kNameBytesMax = 63;
constexpr auto kSystemColumns =
    std::to_array<std::string_view>({"tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"});

bool is_usable_name(std::string_view name) {
  return !name.empty() && name.size() <= kNameBytesMax && name.find('\0') == std::string_view::npos;
}

// A copy of the source made from its files has its oids too, but not the job's connections.
bool is_the_source(Session& session, const Site& site, const TableSchema& source) {
  return site.job.definition.source_kind == "postgres" &&
         !session
              .query(fmt::format(
                  "SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace "
                  "WHERE c.oid::text = {} AND n.nspname = {} AND c.relname = {} "
                  "AND current_database() = {} AND EXISTS (SELECT FROM pg_stat_activity "
                  "WHERE datname = current_database() AND application_name = {})",
                  literal(source.id), literal(source.name.schema), literal(source.name.table),
                  literal(site.job.options.endpoint.database), literal(kApplicationName)))
              .empty();
}

// As citext does with letter case, and character(n) with trailing spaces.
bool may_merge_keys(const StoredColumn& stored, const Column& column,
                    const std::string& default_type) {
  const bool exact =
      stored.wire == Wire::kText || stored.wire == Wire::kVarchar || stored.wire == Wire::kBytea;
  const bool as_in_source =
      column.source_type == stored.type || column.source_type.ends_with('.' + stored.type);
  return column.type.kind == TypeKind::kText && !exact && !as_in_source &&
         stored.base_type != default_type;
}

std::string obstacle_in_rights(const Session& session, const Site& site, const FollowedTable& table,
                               const Layout& layout) {
  const std::string name = site.target_of(table).qualified();
  const std::string& user = site.server.endpoint().user;
  if (!layout.is_table) {
    return fmt::format("the destination's {} is not a table. Choose another target name.", name);
  }
  if (!layout.writable || layout.filtered_by_policy || (table.is_bag() && !layout.owned)) {
    return fmt::format(
        "{} may not write all of the destination's table {}. Run there: ALTER TABLE {} OWNER TO "
        "{}.",
        user, name, sql_name(site.target_of(table)), quote(user));
  }
  if (layout.has_foreign_keys && !session.is_replica()) {
    return fmt::format(
        "the destination's table {} has foreign keys, which would refuse rows that are copied "
        "before their parents. Add them after FINISH JOB, or run there: GRANT SET ON PARAMETER "
        "session_replication_role TO {}.",
        name, quote(user));
  }
  return hazard_in(layout, site.target_of(table), session);
}

std::string obstacle_in_contents(Session& session, const Site& site, const FollowedTable& table,
                                 const Layout& layout, ExistingTables existing) {
  const TableName target = site.target_of(table);
  if (const std::string how = misfit(layout, table.schema, site); !how.empty()) {
    return fmt::format(R"(the destination's table {} does not fit: {}. Change it, or set )"
                       R"("existing_tables" = "replace".)",
                       target.qualified(), how);
  }
  const bool mergeable = !table.is_bag() || !site.job.options.copies_rows();
  if ((existing == ExistingTables::kMerge && mergeable) || !holds_rows(session, target)) return "";
  return fmt::format(
      R"(the destination's table {} already holds rows{}. Empty it, or set the target property )"
      R"("existing_tables" to "replace"{}.)",
      target.qualified(), mergeable ? "" : ", and there is no key to merge them by",
      mergeable ? R"( or "merge")" : "");
}

}  // namespace

std::string obstacle_in_schema(Session& session, const std::string& schema) {
  if (!is_usable_name(schema) || schema.starts_with("pg_") || schema == "information_schema") {
    return fmt::format(
        "the destination cannot have tables in a schema named {}. Choose another, "
        "of at most {} bytes.",
        schema, kNameBytesMax);
  }
  const TextRow row =
      session
          .execute(
              "SELECT (SELECT has_schema_privilege(oid, 'USAGE') AND has_schema_privilege(oid, "
              "'CREATE') FROM pg_namespace WHERE nspname = $1::text::name), "
              "has_database_privilege(current_database(), 'CREATE'), quote_ident(current_user)",
              {schema})
          .at(0);
  if (row.flag(row.is_null(0) ? 1 : 0)) return "";
  return fmt::format(
      "{} may not make tables in the destination's schema {}. Run there: {}.", row.text(2), schema,
      row.is_null(0)
          ? fmt::format("CREATE SCHEMA {} AUTHORIZATION {}", quote(schema), row.text(2))
          : fmt::format("GRANT USAGE, CREATE ON SCHEMA {} TO {}", quote(schema), row.text(2)));
}

std::string obstacle_in_names(const Site& site, const FollowedTable& table) {
  const std::string name = site.target_of(table).table;
  if (!is_usable_name(name) || name.starts_with(kReservedPrefix)) {
    return fmt::format(
        "the table name {} is reserved, or longer than the destination's {} bytes. Set "
        "table.{}.target_table.",
        name, kNameBytesMax, table.schema.name.table);
  }
  for (const Column& column : table.schema.columns) {
    if (is_usable_name(column.name) && !column.name.starts_with(kReservedPrefix) &&
        std::ranges::count(kSystemColumns, column.name) == 0)
      continue;
    return fmt::format(
        "the name of the column {} of {} is reserved in the destination, or longer than its {} "
        "bytes. Leave it out with exclude_columns.",
        column.name, table.schema.name.qualified(), kNameBytesMax);
  }
  return "";
}

std::string obstacle_to(Session& session, Site& site, const FollowedTable& table,
                        ExistingTables existing) {
  const TableName target = site.target_of(table);
  std::string obstacle = obstacle_in_names(site, table);
  if (obstacle.empty() && target.schema != site.schema())
    obstacle = obstacle_in_schema(session, target.schema);
  if (!obstacle.empty()) return obstacle;
  if (site.job.options.selection.includes(target) && is_the_source(session, site, table.schema)) {
    return fmt::format(
        "the destination is the source's own database, where the job would follow the table {} "
        "that it writes. Choose another schema.",
        target.qualified());
  }
  if (const std::string owner = Progress(session, site).owner_of(target); !owner.empty()) {
    return fmt::format(
        "job {} already writes the table {}. Drop that job, or choose another schema or target "
        "name.",
        owner, target.qualified());
  }
  const std::optional<Layout> layout = read_layout(session, target);
  if (!layout) return "";
  obstacle = obstacle_in_rights(session, site, table, *layout);
  if (!obstacle.empty() || existing == ExistingTables::kReplace) return obstacle;
  return obstacle_in_contents(session, site, table, *layout, existing);
}

std::string caution_about(Session& session, const Site& site, const FollowedTable& table) {
  const std::optional<Layout> layout = read_layout(session, site.target_of(table));
  if (!layout) return "";
  const std::string name = site.target_of(table).qualified();
  std::vector<std::string> cautions;
  if (layout->has_triggers && !session.is_replica()) {
    cautions.push_back(fmt::format(
        "the triggers of the destination's table {} will fire for the job's writes. To keep them "
        "from it, run there: GRANT SET ON PARAMETER session_replication_role TO {}.",
        name, quote(site.server.endpoint().user)));
  }
  for (const std::size_t index : table.schema.key) {
    const Column& column = table.schema.columns[index];
    const StoredColumn* stored = layout->find(column.name);
    if (stored == nullptr ||
        !may_merge_keys(*stored, column, site.default_type(table.schema, index)))
      continue;
    cautions.push_back(fmt::format(
        "the key column {} of the destination's table {} is {}. Rows whose keys it takes for equal "
        "become one; if the source may have such keys, declare it text.",
        column.name, name, stored->type));
  }
  return join(cautions, " Also, ");
}

void adopt_target(Session& session, Site& site, const FollowedTable& table,
                  ExistingTables existing) {
  const std::string obstacle = obstacle_to(session, site, table, existing);
  if (!obstacle.empty()) throw Error(Reason::kDestinationConflict, "{}", obstacle);
  const TableName target = site.target_of(table);
  site.layouts.forget(target);
  std::optional<Layout> layout = read_layout(session, target);
  if (layout && !misfit(*layout, table.schema, site).empty()) {
    if (const auto refusal = session.attempt([&] { drop_table(session, site, target); })) {
      throw Error(Reason::kDestinationConflict,
                  "the destination's table {} does not fit, and cannot be replaced: {}. Change it "
                  "or drop it.",
                  target.qualified(), refusal->words());
    }
    layout.reset();
  }
  if (layout) {
    if (existing == ExistingTables::kReplace) empty_table(session, target);
    if (table.is_bag()) hash_rows(session, site, target, table);
  } else {
    if (target.schema != site.schema()) ensure_schema(session, target.schema);
    make_table(session, site, target, table, default_types(site, table.schema));
  }
  Progress(session, site).hold(table);
}

}  // namespace millrace::postgres::destination
