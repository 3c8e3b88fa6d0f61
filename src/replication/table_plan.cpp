#include "replication/table_plan.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/text.h"

namespace millrace {
namespace {

void check_collisions(const std::vector<FollowedTable>& tables, bool ignore_case,
                      Findings& findings) {
  std::map<std::string, const FollowedTable*> by_target;
  for (const FollowedTable& table : tables) {
    const auto [first, fresh] =
        by_target.emplace(ignore_case ? to_lower(table.target) : table.target, &table);
    if (fresh) continue;
    findings.problem(
        "{} and {} would both be copied to {}. Set table.NAME.target_table for one of "
        "them, or target_name for all.",
        first->second->schema.name.qualified(), table.schema.name.qualified(), table.target);
  }
}

void check_bags(std::vector<FollowedTable>& tables, const JobOptions& options, Source& source,
                Findings& findings) {
  for (FollowedTable& table : tables) {
    if (table.state == TableState::kSkipped || !table.is_bag()) continue;
    table.estimate = source.estimate({&table.schema}).at(0);
    if (const std::string why = oversized_bag(table, options); !why.empty())
      findings.problem("{}", why);
  }
}

}  // namespace

FollowedTable plan_table(const SourceTable& found, const JobOptions& options) {
  Findings findings;
  FollowedTable table{.schema = options.selection.project(found.schema, findings),
                      .target = options.selection.target_name(found.schema.name),
                      .note = found.note};
  options.selection.check_columns(found.schema, findings);
  if (!found.obstacle.empty()) findings.problem("{}", found.obstacle);
  if (!findings.problems().empty()) {
    table.state = TableState::kSkipped;
    table.note = join(findings.problems(), " ");
  }
  return table;
}

void estimate_sizes(std::vector<FollowedTable>& tables, Source& source) {
  std::vector<const TableSchema*> schemas;
  schemas.reserve(tables.size());
  for (const FollowedTable& table : tables) schemas.push_back(&table.schema);
  if (schemas.empty()) return;
  const std::vector<TableSize> sizes = source.estimate(schemas);
  for (std::size_t i = 0; i < tables.size(); ++i) tables[i].estimate = sizes.at(i);
}

std::string oversized_bag(const FollowedTable& table, const JobOptions& options) {
  if (!table.is_bag() || table.estimate.bytes <= options.keyless_max_bytes) return "";
  return fmt::format(
      "the table {} has no key and is larger than keyless_max_bytes, and the log must wait "
      "while such a table is read. Give it a primary key, or raise the limit.",
      table.schema.name.qualified());
}

std::string conflict_of(const std::function<void()>& attempt) {
  try {
    attempt();
    return "";
  } catch (const Error& error) {
    if (error.reason() != Reason::kDestinationConflict) throw;
    return error.what();
  }
}

std::vector<FollowedTable> check_tables(const JobOptions& options, Source& source,
                                        Findings& findings) {
  std::vector<TableName> existing;
  const std::vector<SourceTable> found = source.list_tables([&](const TableName& name) {
    existing.push_back(name);
    return options.selection.includes(name);
  });
  const std::size_t earlier_problems = findings.problems().size();
  options.selection.check_names(existing, findings);
  if (found.empty() && findings.problems().size() == earlier_problems) {
    findings.problem(R"(no table matches. Check "schema", "include_tables" and "exclude_tables".)");
  }

  const bool any_followable =
      std::ranges::any_of(found, [](const SourceTable& table) { return table.obstacle.empty(); });
  std::vector<FollowedTable> tables;
  for (const SourceTable& table : found) {
    FollowedTable& planned = tables.emplace_back(plan_table(table, options));
    planned.whole = options.copies_rows();
    if (planned.state != TableState::kSkipped) continue;
    if (table.skippable && any_followable && planned.note == table.obstacle) {
      findings.warning("{} The table is SKIPPED until then.", planned.note);
    } else {
      findings.problem("{}", planned.note);
    }
  }
  check_collisions(tables, options.selection.targets_ignore_case(), findings);
  if (options.copies_rows()) check_bags(tables, options, source, findings);
  return tables;
}

}  // namespace millrace
