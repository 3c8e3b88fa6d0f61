#include "connectors/mysql/values/labels.h"

#include <algorithm>

#include "connectors/mysql/values/charset.h"
#include "core/text.h"

namespace millrace::mysql_source {
namespace {

constexpr std::size_t kMaxSetLabels = 64;

char unescape_label(char c) {
  switch (c) {
    case '0': return '\0';
    case 'n': return '\n';
    case 'r': return '\r';
    case 'Z': return '\x1a';
    default: return c;
  }
}

// Takes 'it''s' or x'ff' off the front of `rest`.
std::optional<std::string> take_label(std::string_view& rest) {
  const bool hex = rest.starts_with('x');
  if (hex) rest.remove_prefix(1);
  if (!rest.starts_with('\'')) return std::nullopt;
  std::string label;
  for (std::size_t at = 1; at + 1 < rest.size(); ++at) {
    if (rest[at] == '\\') {
      label += unescape_label(rest[++at]);
    } else if (rest[at] != '\'' || rest[++at] == '\'') {
      label += rest[at];
    } else {
      rest.remove_prefix(at);
      if (!hex) return label;
      std::string bytes;
      return append_from_hex(bytes, label) ? std::optional(bytes) : std::nullopt;
    }
  }
  return std::nullopt;
}

// Empty if the type has none, or is unreadable.
std::vector<std::string> shown_labels(const ColumnFacts& facts) {
  if (facts.data_type != "enum" && facts.data_type != "set") return {};
  std::string_view rest = facts.column_type;
  rest.remove_prefix(std::min(facts.data_type.size(), rest.size()));
  std::vector<std::string> labels;
  while (rest.starts_with(labels.empty() ? '(' : ',')) {
    rest.remove_prefix(1);
    std::optional<std::string> label = take_label(rest);
    if (!label) return {};
    labels.push_back(std::move(*label));
  }
  if (!rest.starts_with(')') || (facts.data_type == "set" && labels.size() > kMaxSetLabels)) {
    return {};
  }
  return labels;
}

// Labels are shown in utf8mb3, which lacks four-byte characters and cannot hold arbitrary bytes.
bool is_doubtful(const ColumnFacts& facts, std::string_view label) {
  return label.find('?') != std::string_view::npos &&
         (facts.charset == "binary" || max_character_bytes(facts.charset) == 4);
}

}  // namespace

// A recursive query's columns take their types from its first part, so a number that the second
// part yields is stored as the ENUM or SET would store it, and comes back as the label.
std::string labels_query(const ColumnFacts& facts, std::string_view quoted_table,
                         std::string_view quoted_column) {
  const std::vector<std::string> labels = shown_labels(facts);
  std::vector<std::string> wanted;
  for (std::size_t index = 0; index < labels.size(); ++index) {
    if (!is_doubtful(facts, labels[index])) continue;
    const std::uint64_t number = facts.data_type == "set" ? std::uint64_t{1} << index : index + 1;
    wanted.push_back(fmt::format("SELECT {} place, CAST({} AS UNSIGNED) n", index + 1, number));
  }
  if (wanted.empty()) return {};
  return fmt::format(
      "WITH RECURSIVE millrace_labels(place, label) AS ("
      "SELECT CAST(0 AS DECIMAL(5)), t.{} FROM (SELECT 1) one LEFT JOIN {} t ON FALSE "
      "UNION ALL SELECT w.place, w.n FROM millrace_labels l JOIN ({}) w WHERE l.place = 0) "
      "SELECT place, label FROM millrace_labels WHERE place > 0",
      quoted_column, quoted_table, join(wanted, " UNION ALL "));
}

std::optional<std::vector<std::string>> exact_labels(const ColumnFacts& facts,
                                                     const QueryRows& corrections) {
  std::vector<std::string> labels = shown_labels(facts);
  const auto doubtful = [&](const std::string& label) { return is_doubtful(facts, label); };
  if (labels.empty() || std::ranges::count_if(labels, doubtful) != std::ssize(corrections)) {
    return std::nullopt;
  }
  for (const std::vector<std::string>& row : corrections) {
    const std::size_t place = row.size() == 2 ? parse_number<std::size_t>(row[0]).value_or(0) : 0;
    if (place == 0 || place > labels.size()) return std::nullopt;
    // MySQL 8 makes the query's column a string, and so returns the number that it was given.
    if (row[1].find_first_not_of("0123456789") == std::string::npos) return std::nullopt;
    labels[place - 1] = row[1];
  }
  return labels;
}

}  // namespace millrace::mysql_source
