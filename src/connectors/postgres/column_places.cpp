#include "connectors/postgres/column_places.h"

#include <algorithm>
#include <map>
#include <set>

#include "connectors/postgres/shape.h"
#include "core/text.h"

namespace millrace::postgres {
namespace {

constexpr std::string_view kTablesOrder = "=";

std::vector<int> numbers_in(std::string_view order) {
  std::vector<int> numbers;
  for (const std::string_view word : split_unquoted(order, ' '))
    numbers.push_back(parse_number<int>(word).value_or(0));
  return numbers;
}

// By column number. Nothing if a name is unknown or ambiguous.
std::optional<std::map<int, std::size_t>> identify(
    const TableSchema& schema, const std::optional<Transition>& transition,
    const std::vector<pgoutput::RelationColumn>& sent) {
  std::map<std::string_view, std::set<int>> numbers;
  for (const Column* column : schema.source_columns()) numbers[column->name].insert(column->number);
  if (transition) {
    for (const auto& [name, number] : transition->former_columns) numbers[name].insert(number);
  }
  std::map<int, std::size_t> places;
  for (std::size_t place = 0; place < sent.size(); ++place) {
    const std::set<int>& candidates = numbers[sent[place].name];
    if (candidates.size() != 1 || !places.emplace(*candidates.begin(), place).second)
      return std::nullopt;
  }
  return places;
}

// Columns that traded names are out of order.
bool is_in_order(const TableSchema& schema, std::string_view relation,
                 const std::map<int, std::size_t>& by_number) {
  const auto partition = std::ranges::find(schema.partitions, relation, &Partition::id);
  if (partition == schema.partitions.end())
    return std::ranges::is_sorted(by_number, {}, [](const auto& entry) { return entry.second; });
  std::vector<int> numbers;
  if (partition->details == kTablesOrder) {
    for (const Column* column : schema.source_columns()) numbers.push_back(column->number);
  } else {
    numbers = numbers_in(partition->details);
  }
  std::vector<std::size_t> places;
  for (const int number : numbers) {
    if (by_number.contains(number)) places.push_back(by_number.at(number));
  }
  return std::ranges::is_sorted(places);
}

}  // namespace

std::string spell_column_order(std::string numbers) {
  if (std::ranges::is_sorted(numbers_in(numbers))) numbers = kTablesOrder;
  return numbers;
}

bool logs_identity(const TableSchema& schema, const std::optional<Transition>& transition,
                   const std::vector<pgoutput::RelationColumn>& sent) {
  const auto by_number = identify(schema, transition, sent);
  if (!by_number) return false;
  const auto is_logged = [&](const Column& column) {
    return !by_number->contains(column.number) || sent[by_number->at(column.number)].in_identity;
  };
  if (schema.key.empty()) return std::ranges::all_of(schema.columns, is_logged);
  return std::ranges::all_of(schema.key,
                             [&](std::size_t part) { return is_logged(schema.columns[part]); });
}

std::vector<std::size_t> place_columns(const TableSchema& schema,
                                       const std::optional<Transition>& transition,
                                       std::string_view relation,
                                       const std::vector<pgoutput::RelationColumn>& sent) {
  const auto by_number = identify(schema, transition, sent);
  if (!by_number || !is_in_order(schema, relation, *by_number) ||
      !logs_identity(schema, transition, sent))
    return {};
  std::vector<std::size_t> places;
  for (const Column& column : schema.columns) {
    const auto found = by_number->find(column.number);
    if (found == by_number->end()) {
      if (!transition || column.number <= transition->last_old_number) return {};
      places.push_back(kNotSent);
      continue;
    }
    // The changes of type that are followed in place leave the text as it was.
    const pgoutput::RelationColumn& there = sent[places.emplace_back(found->second)];
    const Encoding encoding = Encoding::of(column);
    if (!transition &&
        (there.type_oid != encoding.type_oid || there.type_modifier != encoding.type_modifier))
      return {};
  }
  return places;
}

}  // namespace millrace::postgres
