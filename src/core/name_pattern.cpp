#include "core/name_pattern.h"

#include <algorithm>

#include "core/text.h"

namespace millrace {

NamePattern::NamePattern(std::string_view text) : literals_(1) {
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (quoted && text.substr(i, 2) == "\"\"") {
      literals_.back() += text[i++];
    } else if (text[i] == '"') {
      quoted = !quoted;
    } else if (text[i] == '*' && !quoted) {
      literals_.emplace_back();
    } else {
      literals_.back() += text[i];
    }
  }
}

NamePattern NamePattern::exactly(std::string_view name) { return NamePattern(quote(name)); }

bool NamePattern::matches(std::string_view name) const {
  if (is_plain()) return name == literals_.front();
  if (!name.starts_with(literals_.front())) return false;
  name.remove_prefix(literals_.front().size());
  for (std::size_t i = 1; i + 1 < literals_.size(); ++i) {
    const std::size_t found = name.find(literals_[i]);
    if (found == std::string_view::npos) return false;
    name.remove_prefix(found + literals_[i].size());
  }
  return name.ends_with(literals_.back());
}

std::optional<TablePattern> TablePattern::parse(std::string_view text) {
  const std::vector<std::string_view> parts = split_unquoted(text, '.');
  if (parts.size() > 2 || std::ranges::count(text, '"') % 2 != 0 ||
      std::ranges::any_of(parts, &std::string_view::empty)) {
    return std::nullopt;
  }
  TablePattern pattern{std::string(text), std::nullopt, NamePattern(parts.back())};
  if (parts.size() == 2) pattern.schema = NamePattern(parts.front());
  return pattern;
}

bool TablePattern::matches(const TableName& name) const {
  return table.matches(name.table) && (!schema || schema->matches(name.schema));
}

}  // namespace millrace
