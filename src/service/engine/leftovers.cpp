#include "service/engine/leftovers.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/target_name.h"
#include "core/text.h"

namespace millrace {
namespace {

using ExtraKind = TableExtra::Kind;

std::string_view shown_kind(ExtraKind kind) {
  switch (kind) {
    case ExtraKind::kNotNull: return "NOT NULL";
    case ExtraKind::kDefault: return "DEFAULT";
    case ExtraKind::kCounter: return "SEQUENCE";
    case ExtraKind::kIndex:
    case ExtraKind::kUniqueIndex: return "INDEX";
    case ExtraKind::kConstraint: return "CONSTRAINT";
    case ExtraKind::kForeignKey: return "FOREIGN KEY";
    case ExtraKind::kOther: break;
  }
  return "OTHER";
}

std::string quoted_list(const std::vector<std::string>& names) {
  return join_each(names, ", ", [](const std::string& name) { return quote(name); });
}

std::string as_comment(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return "-- " + text;
}

std::set<std::string> not_copied(const FollowedTable& table,
                                 const std::vector<std::string>& columns) {
  std::set<std::string> missing;
  for (const std::string& column : columns) {
    if (!table.schema.find_column(column)) missing.insert(column);
  }
  return missing;
}

class LeftoverWriter {
 public:
  LeftoverWriter(const JobSpec& job, const std::vector<CopiedTable>& tables) : job_(job) {
    for (const CopiedTable& copied : tables) {
      copies_[copied.table.schema.name] = &copied.table;
      const std::string name = place_of(copied.table).table;
      taken_names_.insert({name, name + "_pkey"});
    }
  }

  std::string definition(const FollowedTable& table, const TableExtra& part) {
    const std::string sql = statement(table, part);
    if (part.kind == ExtraKind::kOther) return as_comment(sql);
    const std::string lack = lack_of(table, part);
    return lack.empty() ? sql : as_comment(fmt::format("{} was not copied: {}", lack, sql));
  }

 private:
  TableName place_of(const FollowedTable& table) const {
    if (job_.definition.target_catalog.empty()) return {"", table.target};
    return parse_target(table.target, job_.definition.target_database);
  }

  static std::string sql_of(const TableName& name) {
    return name.schema.empty() ? quote(name.table) : quote(name.schema) + '.' + quote(name.table);
  }

  // The names of indexes and sequences must differ across a schema, which MySQL's need not.
  std::string free_name(const FollowedTable& table, const std::string& own) {
    const std::string prefixed = place_of(table).table + '_' + own;
    std::string name = own;
    for (int attempt = 1; !taken_names_.insert(name).second; ++attempt)
      name = attempt == 1 ? prefixed : fmt::format("{}_{}", prefixed, attempt);
    return name;
  }

  std::string lack_of(const FollowedTable& table, const TableExtra& part) const {
    std::set<std::string> missing = not_copied(table, part.columns);
    if (missing.empty() && part.kind == ExtraKind::kForeignKey) {
      const auto parent = copies_.find(part.parent);
      if (parent == copies_.end()) return "the table " + part.parent.qualified();
      missing = not_copied(*parent->second, part.parent_columns);
    }
    return missing.empty() ? "" : "the column " + *missing.begin();
  }

  std::string statement(const FollowedTable& table, const TableExtra& part) {
    const std::string target = sql_of(place_of(table));
    const std::string alter_column =
        fmt::format("ALTER TABLE {} ALTER COLUMN {}", target, quote(part.name));
    const auto add_constraint = [&](const std::string& clause) {
      return fmt::format("ALTER TABLE {} ADD CONSTRAINT {} {}", target,
                         quote(free_name(table, part.name)), trim(clause));
    };
    switch (part.kind) {
      case ExtraKind::kNotNull: return alter_column + " SET NOT NULL";
      case ExtraKind::kDefault: return alter_column + " SET DEFAULT " + part.clause;
      case ExtraKind::kCounter: return counter(table, part, alter_column);
      case ExtraKind::kIndex:
      case ExtraKind::kUniqueIndex:
        return fmt::format("CREATE {}INDEX {} ON {} {}",
                           part.kind == ExtraKind::kUniqueIndex ? "UNIQUE " : "",
                           quote(free_name(table, part.name)), target, part.clause);
      case ExtraKind::kConstraint: return add_constraint(part.clause);
      case ExtraKind::kForeignKey: return add_constraint(foreign_key(part));
      case ExtraKind::kOther: break;
    }
    return part.clause;
  }

  // Not an identity column, which cannot be nullable or hold MySQL's largest integers.
  std::string counter(const FollowedTable& table, const TableExtra& part,
                      const std::string& alter_column) {
    const TableName place = place_of(table);
    const std::string sequence =
        sql_of({place.schema, free_name(table, fmt::format("{}_{}_seq", place.table, part.name))});
    return fmt::format("CREATE SEQUENCE {} {} OWNED BY {}.{}; {} SET DEFAULT nextval({})", sequence,
                       part.clause, sql_of(place), quote(part.name), alter_column,
                       quote(sequence, '\''));
  }

  std::string foreign_key(const TableExtra& part) const {
    const auto parent = copies_.find(part.parent);
    return fmt::format("FOREIGN KEY ({}) REFERENCES {} ({}) {}", quoted_list(part.columns),
                       sql_of(parent == copies_.end() ? part.parent : place_of(*parent->second)),
                       quoted_list(part.parent_columns), part.clause);
  }

  const JobSpec& job_;
  std::map<TableName, const FollowedTable*> copies_;
  std::set<std::string> taken_names_;
};

}  // namespace

std::vector<Leftover> list_leftovers(const JobSpec& job, const std::vector<CopiedTable>& tables) {
  LeftoverWriter writer(job, tables);
  std::multimap<ExtraKind, Leftover> by_kind;
  for (const auto& [table, extras] : tables) {
    for (const TableExtra& part : extras.parts) {
      const auto is_copied = [&schema = table.schema](const std::string& column) {
        return schema.find_column(column).has_value();
      };
      const bool is_about_left_out = part.kind != ExtraKind::kOther && !part.columns.empty() &&
                                     std::ranges::none_of(part.columns, is_copied);
      if (is_about_left_out) continue;
      by_kind.emplace(part.kind,
                      Leftover{table.schema.name, table.target, std::string(shown_kind(part.kind)),
                               part.name, writer.definition(table, part)});
    }
  }
  std::vector<Leftover> leftovers;
  leftovers.reserve(by_kind.size());
  for (auto& [kind, leftover] : by_kind) leftovers.push_back(std::move(leftover));
  return leftovers;
}

}  // namespace millrace
