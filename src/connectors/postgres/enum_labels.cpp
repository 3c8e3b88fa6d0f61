#include "connectors/postgres/enum_labels.h"

#include <algorithm>
#include <span>

#include "connectors/postgres/nested_text.h"
#include "connectors/postgres/type_catalog.h"
#include "core/error.h"
#include "core/text.h"

namespace millrace::postgres {
namespace {

bool has_only(const std::set<std::string, std::less<>>& labels, std::string_view text,
              const Shape& shape, std::span<const std::size_t> path) {
  if (path.empty()) return labels.contains(text);
  const auto fits = [&](const std::optional<std::string>& part) {
    return !part || has_only(labels, *part, shape.parts.at(path.front()), path.subspan(1));
  };
  ByteReader in(text);
  if (shape.kind == Shape::Kind::kComposite) {
    for (std::size_t field = 0; in.byte() != ')'; ++field) {
      const std::optional<std::string> value = take_field(in);
      if (field == path.front()) return fits(value);
    }
    return false;
  }
  for (in.take(text.find('{')); !in.empty();) {
    if (take_if(in, '{') || take_if(in, '}') || take_if(in, shape.delimiter)) continue;
    if (!fits(take_element(in, shape.delimiter))) return false;
  }
  return true;
}

}  // namespace

EnumLabels::EnumLabels(const Column& column) : shape_(Encoding::of(column).shape) {
  for (const std::string_view word : split_unquoted(column.version, ' ')) {
    if (!word.starts_with(TypeCatalog::kLabelMark)) continue;
    const std::vector<std::string_view> parts = split_unquoted(word, '/');
    std::vector<std::size_t> path;
    for (const std::string_view index : std::span(parts).subspan(1))
      path.push_back(parse_number<std::size_t>(index).value());
    auto& labels = labels_[path];
    if (std::string label; append_from_hex(label, parts.front().substr(1)))
      labels.insert(std::move(label));
  }
}

bool EnumLabels::cover(std::string_view text) const try {
  return std::ranges::all_of(labels_, [&](const auto& place) {
    return has_only(place.second, text, shape_, place.first);
  });
} catch (const Error&) {
  // A composite has other fields now.
  return false;
}

bool may_have_reused_label(const TableSchema& before, const TableSchema& after, std::uint32_t xid) {
  return std::ranges::any_of(before.columns, [&](const Column& old) {
    const auto now = std::ranges::find(after.columns, old.number, &Column::number);
    if (now == after.columns.end()) return false;
    const std::vector<std::string_view> known = split_unquoted(old.version, ' ');
    const auto is_new_and_later = [&](std::string_view word) {
      const std::optional<std::uint32_t> writer = TypeCatalog::writer_of(word);
      // Transaction ids wrap around.
      return writer && static_cast<std::int32_t>(*writer - xid) >= 0 &&
             std::ranges::count(known, word) == 0;
    };
    return std::ranges::count_if(split_unquoted(now->version, ' '), is_new_and_later) > 1;
  });
}

}  // namespace millrace::postgres
