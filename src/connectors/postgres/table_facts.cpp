#include "connectors/postgres/table_facts.h"

#include <algorithm>
#include <utility>

#include "core/text.h"

namespace millrace::postgres {
namespace {

constexpr int kChecksGeneratedColumnsFrom = 180000;

bool logs_key(const Member& member, const std::vector<std::string>& key) {
  if (member.identity == 'f') return true;
  return member.identity != 'n' && !member.deferrable && !key.empty() &&
         std::ranges::all_of(key, [&](const std::string& column) {
           return std::ranges::count(member.key, column) != 0;
         });
}

std::string obstacle_in_key(const TableFacts& facts, const Server& server) {
  const Member& self = facts.self;
  const std::string name = self.name.qualified();
  if (facts.schema.columns.empty())
    return fmt::format("the table {} has no column. Put it in exclude_tables.", name);
  if (self.keys_may_tie) {
    return fmt::format(
        "the key index of {} has another collation than its columns, whose own is not "
        "deterministic. Give both the same, or put the table in exclude_tables.",
        name);
  }
  for (const std::string& column : self.key) {
    if (facts.schema.find_column(column)) continue;
    return fmt::format(
        "the key of {} has the generated column {}, which the log lacks. Give it a "
        "replica identity index without one, or put it in exclude_tables.",
        name, column);
  }
  for (const Member& member : facts.leaves) {
    if (member.kind != 'r' || !member.logged) {
      return fmt::format(
          "{} is {}, so its changes are not in the log. Change that, or put {} in "
          "exclude_tables.",
          member.name.qualified(), member.logged ? "foreign" : "UNLOGGED", name);
    }
    if (self.key.empty() && !logs_key(member, self.key)) {
      return fmt::format(
          "the table {} has {}, so the log cannot say which row changed. Give it a primary key, "
          "run "
          "ALTER TABLE {} REPLICA IDENTITY FULL, or put it in exclude_tables.",
          name, self.deferrable ? "a deferrable key" : "no key", sql_name(member.name));
    }
    if (!logs_key(member, self.key)) {
      return fmt::format(
          "the replica identity of {} lacks the key ({}). Run ALTER TABLE {} REPLICA "
          "IDENTITY FULL, or DEFAULT if that is its primary key.",
          member.name.qualified(), join(self.key), sql_name(member.name));
    }
    if (member.identity == 'f' && !facts.unlogged_columns.empty() &&
        server.facts().version >= kChecksGeneratedColumnsFrom) {
      return fmt::format(
          "publishing {} would make its updates fail, because its replica identity "
          "has a generated column that the log lacks. Run ALTER TABLE {} REPLICA "
          "IDENTITY DEFAULT.",
          name, sql_name(member.name));
    }
  }
  return "";
}

std::string obstacle_in_rights(const TableFacts& facts, const std::string& user) {
  const TableName& name = facts.self.name;
  if (!facts.readable) {
    return fmt::format(
        "{0} may not read {1}. Run GRANT USAGE ON SCHEMA {2} TO {3}; GRANT SELECT ON "
        "{4} TO {3}.",
        user, name.qualified(), quote(name.schema), quote(user), sql_name(name));
  }
  if (facts.filtered_by_policy) {
    return fmt::format(
        "row-level security would hide rows of {} from the copy. Run ALTER ROLE {} "
        "BYPASSRLS, or put the table in exclude_tables.",
        name.qualified(), quote(user));
  }
  return "";
}

std::string obstacle_in_publication(const TableFacts& facts, const std::string& user,
                                    const LogSettings& log) {
  const TableName& name = facts.self.name;
  if (facts.published == Published::kInPart) {
    return fmt::format(
        "the publication {} leaves out some changes, rows or columns of {}. Its owner must "
        "publish the whole table.",
        log.publication, name.qualified());
  }
  if (log.owns_publication && facts.schema.partitioned &&
      (!facts.self.has_primary_key || facts.self.deferrable)) {
    return fmt::format(
        "{} is partitioned and has no primary key. A new partition would have no replica identity, "
        "and publishing it would make its updates fail. Add a primary key, or publish the table "
        "yourself and set publication_name.",
        name.qualified());
  }
  if (facts.published == Published::kWhole || (log.owns_publication && facts.owned)) return "";
  if (!log.owns_publication) {
    return fmt::format(
        "the publication {} lacks {}. Its owner must run ALTER PUBLICATION {} ADD "
        "TABLE {}.",
        log.publication, name.qualified(), quote(log.publication), sql_name(name));
  }
  return fmt::format(
      "only its owner, {0}, may publish {1}. Run GRANT {2} TO {3}; or have the owner "
      "run CREATE PUBLICATION name FOR TABLE {4}, and set publication_name.",
      facts.owner, name.qualified(), quote(facts.owner), quote(user), sql_name(name));
}

}  // namespace

SourceTable judge_table(TableFacts facts, const Server& server, const LogSettings& log) {
  const std::string& user = server.endpoint().user;
  SourceTable table;
  // Such a key need not be unique in the middle of a statement.
  if (facts.self.deferrable) facts.self.key.clear();
  table.obstacle = obstacle_in_key(facts, server);
  if (table.obstacle.empty()) {
    for (const std::string& column : facts.self.key) {
      facts.schema.key.push_back(facts.schema.find_column(column).value());
    }
    table.obstacle = obstacle_in_rights(facts, user);
  }
  if (table.obstacle.empty()) {
    table.obstacle = obstacle_in_publication(facts, user, log);
    table.skippable = !table.obstacle.empty();
  }
  if (!facts.unlogged_columns.empty()) {
    table.note = fmt::format("Generated columns that the log lacks are left out: {}.",
                             join(facts.unlogged_columns));
  }
  table.schema = std::move(facts.schema);
  return table;
}

}  // namespace millrace::postgres
