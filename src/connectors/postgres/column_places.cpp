#include "connectors/postgres/column_places.h"

#include <algorithm>
#include <map>
#include <set>

#include "connectors/postgres/shape.h"

namespace millrace::postgres {
namespace {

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

}  // namespace

std::vector<std::size_t> place_columns(const TableSchema& schema,
                                       const std::optional<Transition>& transition,
                                       const std::vector<pgoutput::RelationColumn>& sent) {
  const auto by_number = identify(schema, transition, sent);
  if (!by_number) return {};
  // Columns that traded names are out of order. But a partition has numbers of its own.
  const auto place_of = [](const auto& entry) { return entry.second; };
  if (!schema.partitioned && !std::ranges::is_sorted(*by_number, {}, place_of)) return {};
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
  const auto is_logged = [&](std::size_t place) {
    return place == kNotSent || sent[place].in_identity;
  };
  const bool has_identity = schema.key.empty()
                                ? std::ranges::all_of(places, is_logged)
                                : std::ranges::all_of(schema.key, [&](std::size_t column) {
                                    return is_logged(places[column]);
                                  });
  return has_identity ? places : std::vector<std::size_t>();
}

}  // namespace millrace::postgres
