#include "core/table_selection.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/target_name.h"
#include "core/text.h"

namespace millrace {
namespace {

constexpr std::string_view kIncludeColumns = "include_columns";
constexpr std::string_view kExcludeColumns = "exclude_columns";
constexpr std::string_view kTextColumns = "text_columns";
constexpr std::array kColumnLists{kIncludeColumns, kExcludeColumns, kTextColumns};
constexpr auto kTableSettings = std::to_array<std::string_view>(
    {"target_table", kIncludeColumns, kExcludeColumns, kTextColumns});

std::vector<std::string_view> list_items(std::string_view list) {
  std::vector<std::string_view> items = split_unquoted(list, ',');
  std::erase(items, std::string_view());
  return items;
}

std::vector<TablePattern> table_list(const Properties& properties, std::string_view key,
                                     Findings& findings) {
  std::vector<TablePattern> patterns;
  const auto found = properties.find(key);
  if (found == properties.end()) return patterns;
  for (const std::string_view item : list_items(found->second)) {
    if (auto pattern = TablePattern::parse(item)) {
      patterns.push_back(std::move(*pattern));
    } else {
      findings.problem(
          "{} has '{}'. Write table or schema.table, with double quotes around a name "
          "that holds a dot or a comma.",
          key, item);
    }
  }
  return patterns;
}

bool any_matches(const std::vector<NamePattern>& patterns, std::string_view name) {
  return std::ranges::any_of(patterns, [&](const NamePattern& p) { return p.matches(name); });
}

// Nothing if the pattern has an unknown placeholder.
std::optional<std::string> fill_target_pattern(std::string_view pattern, const TableName& name) {
  std::string filled;
  while (!pattern.empty()) {
    const bool table = pattern.starts_with("{table}");
    if (table || pattern.starts_with("{schema}")) {
      filled += table ? name.table : name.schema;
      pattern.remove_prefix(pattern.find('}') + 1);
    } else if (pattern.front() == '{') {
      return std::nullopt;
    } else {
      filled += pattern.front();
      pattern.remove_prefix(1);
    }
  }
  return filled;
}

std::string did_you_mean(std::string_view word, const std::vector<std::string_view>& candidates) {
  const std::string_view nearest = nearest_word(word, candidates);
  return nearest.empty() || nearest == word ? "" : fmt::format(" Did you mean {}?", nearest);
}

}  // namespace

TableSelection::TableSelection(const JobDefinition& definition, std::string_view default_schema,
                               Findings& findings)
    : included_(table_list(definition.source, "include_tables", findings)),
      excluded_(table_list(definition.source, "exclude_tables", findings)) {
  if (const auto given = definition.source.find("schema"); given != definition.source.end()) {
    for (const std::string_view item : list_items(given->second)) schemas_.emplace_back(item);
  }
  const auto is_star = [](const std::string& item) { return trim(item).ends_with('*'); };
  if (definition.stream && std::ranges::none_of(definition.stream->select_list, is_star)) {
    expressions_ = to_lower(join(definition.stream->select_list) + ' ' + definition.stream->where);
  }
  if (schemas_.empty()) schemas_.push_back(NamePattern::exactly(default_schema));
  for (const auto& [key, value] : definition.source) {
    if (is_table_property(key)) read_setting(key, value, findings);
  }
  if (const auto given = definition.target.find("target_name"); given != definition.target.end()) {
    target_pattern_ = given->second;
  } else if (spans_schemas()) {
    target_pattern_ = "{schema}_{table}";
  }
  if (!definition.target_kind.empty()) target_schema_ = definition.target_database;
  if (target_pattern_.empty() || !fill_target_pattern(target_pattern_, {})) {
    findings.problem(
        "target_name is '{}'. Use a pattern with {{table}} and, if needed, {{schema}}.",
        target_pattern_);
  }
}

void TableSelection::read_setting(const std::string& key, const std::string& value,
                                  Findings& findings) {
  const std::string_view rest = std::string_view(key).substr(key.find('.') + 1);
  const std::size_t dot = rest.rfind('.');
  const std::string_view name = rest.substr(dot + 1);
  auto table =
      dot == std::string_view::npos ? std::nullopt : TablePattern::parse(rest.substr(0, dot));
  if (!table) {
    findings.problem("the property \"{}\" is not of the form table.NAME.setting.", key);
  } else if (std::ranges::find(kTableSettings, name) == kTableSettings.end()) {
    findings.problem("unknown property \"{}\".{}", key,
                     did_you_mean(name, {kTableSettings.begin(), kTableSettings.end()}));
  } else if (name == "target_table" && trim(value).empty()) {
    findings.problem("{} is empty. Give the table's name in the destination.", key);
  } else {
    settings_.push_back({key, std::move(*table), std::string(name), value});
    if (std::ranges::count(kColumnLists, name) == 0) return;
    for (const std::string_view item : list_items(value))
      settings_.back().columns.emplace_back(item);
  }
}

bool TableSelection::matches(const TablePattern& pattern, const TableName& name) const {
  return pattern.matches(name) && (pattern.schema || any_matches(schemas_, name.schema));
}

bool TableSelection::spans_schemas() const {
  std::vector<NamePattern> used = included_.empty() ? schemas_ : std::vector<NamePattern>();
  for (const TablePattern& pattern : included_) {
    if (pattern.schema) {
      used.push_back(*pattern.schema);
    } else {
      used.insert(used.end(), schemas_.begin(), schemas_.end());
    }
  }
  return std::ranges::any_of(used, [&](const NamePattern& schema) {
    return !schema.is_plain() || schema != used.front();
  });
}

// Errs towards yes.
bool TableSelection::may_be_used(const std::string& column) const {
  return !expressions_ || column.find_first_of("\"`") != std::string::npos ||
         expressions_->find(to_lower(column)) != std::string::npos;
}

bool TableSelection::includes(const TableName& name) const {
  const auto match = [&](const TablePattern& pattern) { return matches(pattern, name); };
  const auto keeps_out = [&](const TablePattern& pattern) { return pattern.matches(name); };
  if (name.table.starts_with(kReservedPrefix) || std::ranges::any_of(excluded_, keeps_out)) {
    return false;
  }
  return included_.empty() ? any_matches(schemas_, name.schema)
                           : std::ranges::any_of(included_, match);
}

bool TableSelection::reaches_into(std::string_view schema) const {
  return any_matches(schemas_, schema) ||
         std::ranges::any_of(included_, [&](const TablePattern& pattern) {
           return pattern.schema && pattern.schema->matches(schema);
         });
}

bool TableSelection::names(const TableName& name) const {
  return std::ranges::any_of(included_, [&](const TablePattern& pattern) {
    return pattern.is_plain() && matches(pattern, name);
  });
}

std::string TableSelection::target_name(const TableName& name) const {
  for (const Setting& setting : settings_) {
    if (setting.name == "target_table" && setting.table.matches(name)) {
      const std::string_view given = trim(setting.value);
      if (!target_schema_) return std::string(given);
      return spell_target(parse_target(given, *target_schema_), *target_schema_);
    }
  }
  const auto fill = [&](std::string_view pattern) {
    return fill_target_pattern(pattern, name).value_or(name.table);
  };
  if (!target_schema_) return fill(target_pattern_);
  // A dot in the source's own names separates nothing.
  const TableName pattern = parse_target(target_pattern_, *target_schema_);
  return spell_target({fill(pattern.schema), fill(pattern.table)}, *target_schema_);
}

bool TableSelection::has_list(std::string_view list, const TableName& table) const {
  return std::ranges::any_of(settings_, [&](const Setting& given) {
    return given.name == list && !given.columns.empty() && given.table.matches(table);
  });
}

bool TableSelection::is_listed(std::string_view list, const TableName& table,
                               const std::vector<ColumnAlias>& names) const {
  return std::ranges::any_of(settings_, [&](const Setting& given) {
    const auto is_in_it = [&](const ColumnAlias& alias) {
      return (alias.list.empty() || alias.list == list) && any_matches(given.columns, alias.name);
    };
    return given.name == list && given.table.matches(table) && std::ranges::any_of(names, is_in_it);
  });
}

Properties TableSelection::column_choice(const TableName& table) const {
  Properties choice;
  for (const Setting& given : settings_) {
    if (given.name != kTextColumns && !given.columns.empty() && given.table.matches(table))
      choice[given.key] = given.value;
  }
  return choice;
}

std::vector<ColumnAlias> TableSelection::listings_of(const TableName& table,
                                                     const std::string& column) const {
  std::vector<ColumnAlias> listings;
  for (const std::string_view list : kColumnLists) {
    if (is_listed(list, table, {{column}})) listings.push_back({column, std::string(list)});
  }
  return listings;
}

bool TableSelection::excludes_any(const TableName& table,
                                  const std::vector<std::string>& names) const {
  return std::ranges::any_of(
      names, [&](const std::string& name) { return is_listed(kExcludeColumns, table, {{name}}); });
}

bool TableSelection::leaves_out(const TableName& table,
                                const std::vector<ColumnAlias>& names) const {
  return (has_list(kIncludeColumns, table) && !is_listed(kIncludeColumns, table, names)) ||
         is_listed(kExcludeColumns, table, names);
}

TableSchema TableSelection::project(TableSchema schema, Findings& findings,
                                    const FollowedTable& known,
                                    const std::vector<std::string>& also_out) const {
  std::vector<Column> all = std::exchange(schema.columns, {});
  const std::vector<std::size_t> key = schema.key;
  for (std::size_t index = 0; index < all.size(); ++index) {
    Column& column = all[index];
    const auto key_part = std::ranges::find(key, index);
    const std::vector<ColumnAlias> names = known.names_of(column.name);
    const bool unused = !key.empty() && key_part == key.end() && !may_be_used(column.name) &&
                        !may_be_used(known.identity_of(column.name).first_name);
    if (unused || leaves_out(schema.name, names) ||
        std::ranges::count(also_out, column.name) != 0 ||
        std::ranges::count(known.ignored_columns, column.name) != 0) {
      if (key_part == key.end()) {
        schema.left_out.push_back(std::move(column));
        continue;
      }
      findings.problem("{} is part of the key of {}, so it cannot be left out.", column.name,
                       schema.name.qualified());
    }
    if (to_lower(column.name).starts_with(kReservedPrefix)) {
      findings.problem("the column name {} of {} is reserved. Leave it out with exclude_columns.",
                       column.name, schema.name.qualified());
    }
    if (is_listed(kTextColumns, schema.name, names))
      column.own_type = std::exchange(column.type, {TypeKind::kText});
    if (key_part != key.end()) schema.key[key_part - key.begin()] = schema.columns.size();
    schema.columns.push_back(std::move(column));
  }
  return schema;
}

void TableSelection::check_columns(const TableSchema& schema, Findings& findings) const {
  std::vector<std::string_view> existing;
  existing.reserve(schema.columns.size());
  for (const Column& column : schema.columns) existing.emplace_back(column.name);
  for (const Setting& given : settings_) {
    if (!given.table.is_plain() || !given.table.matches(schema.name)) continue;
    for (const NamePattern& column : given.columns) {
      if (!column.is_plain() || schema.find_column(column.name())) continue;
      findings.problem("{} names the column {}, which {} does not have.{}", given.key,
                       column.name(), schema.name.qualified(),
                       did_you_mean(column.name(), existing));
    }
  }
}

void TableSelection::check_names(const std::vector<TableName>& existing, Findings& findings) const {
  const auto check = [&](std::string_view key, const TablePattern& pattern, bool in_any_schema) {
    const auto match = [&](const TableName& name) {
      return in_any_schema ? pattern.matches(name) : matches(pattern, name);
    };
    if (!pattern.is_plain() || std::ranges::any_of(existing, match)) return;
    std::vector<std::string_view> tables;
    tables.reserve(existing.size());
    for (const TableName& name : existing) tables.emplace_back(name.table);
    findings.problem(
        "{} names the table {}, which the source does not have, or only as a partition.{}", key,
        pattern.text, did_you_mean(pattern.table.name(), tables));
  };
  for (const NamePattern& schema : schemas_) {
    const auto is_in_it = [&](const TableName& name) { return schema.matches(name.schema); };
    if (included_.empty() && schema.is_plain() && std::ranges::none_of(existing, is_in_it)) {
      findings.problem("{} has no table, or does not exist on the source.", schema.name());
    }
  }
  for (const TablePattern& pattern : included_) check("include_tables", pattern, false);
  for (const TablePattern& pattern : excluded_) check("exclude_tables", pattern, true);
  for (const Setting& setting : settings_) check(setting.key, setting.table, true);
}

}  // namespace millrace
