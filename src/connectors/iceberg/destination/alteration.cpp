#include "connectors/iceberg/destination/alteration.h"

#include <algorithm>

#include "connectors/iceberg/destination/layout.h"
#include "connectors/iceberg/destination/sheet_rows.h"

namespace millrace::iceberg::destination {
namespace {

bool must_rewrite(const Sheet& sheet, const TableSchema& after,
                  const std::vector<ColumnOrigin>& origins) {
  const auto is_filled = [](const ColumnOrigin& origin) {
    return origin.was.empty() && !origin.backfill.view().is_null();
  };
  // A bag's rows are found by all their values. Those of a column that is left out must go for
  // good.
  const auto must_go = [&](const Field& field) {
    return std::ranges::count(origins, field.name, &ColumnOrigin::was) == 0 &&
           (sheet.key.empty() ||
            std::ranges::count(after.left_out, field.name, &Column::name) != 0);
  };
  return std::ranges::any_of(origins, is_filled) ||
         std::ranges::any_of(sheet.schema.fields, must_go);
}

void copy_rows(Turn& turn, const Target& target, const Sheet& from, const Sheet& to,
               const std::vector<ColumnOrigin>& origins) {
  std::vector<const Field*> sources;
  for (const Field& field : to.schema.fields)
    sources.push_back(lake::find_field(from.schema.fields, field.id));
  RowBatch reshaped(sources.size());
  SheetRows(turn, target, to).add_in_bulk([&](const auto& add) {
    SheetRows(turn, target, from).scan([&](const RowBatch& rows, const Origin& /*origin*/) {
      reshaped.clear();
      for (std::size_t row = 0; row < rows.size(); ++row) {
        for (std::size_t i = 0; i < sources.size(); ++i) {
          reshaped.append(sources[i] != nullptr
                              ? rows.at(row, sources[i] - from.schema.fields.data())
                              : origins[i].backfill.view());
        }
      }
      add(reshaped);
    });
  });
}

void rewrite(Turn& turn, const Target& target, Sheet& sheet, Sheet next,
             const std::vector<ColumnOrigin>& origins) {
  next.id = turn.new_id();
  copy_rows(turn, target, sheet, next, origins);
  SheetRows(turn, target, sheet).clear();
  sheet = std::move(next);
}

// Gives whether the sheet is a new one.
bool reshape(Turn& turn, const Target& target, Sheet& sheet, Sheet next, const TableSchema& after,
             const std::vector<ColumnOrigin>& origins) {
  const bool rewrites = must_rewrite(sheet, after, origins);
  next.stays_local = sheet.stays_local;
  next.id = sheet.id;
  if (rewrites) {
    rewrite(turn, target, sheet, std::move(next), origins);
  } else {
    sheet = std::move(next);
  }
  return rewrites;
}

}  // namespace

bool alter_target(Turn& turn, Target& target, const FollowedTable& after,
                  const std::vector<ColumnOrigin>& origins) {
  Sheet& sheet = after.shadowed ? target.shadow.value() : target.rows;
  const std::optional<Sheet> next =
      evolve(sheet, after.schema, origins, turn.site().job().definition, target.last_column_id);
  if (!next) return false;
  if (target.expected) reshape(turn, target, *target.expected, *next, after.schema, origins);
  const bool was_rewritten = reshape(turn, target, sheet, *next, after.schema, origins);
  if (after.shadowed) return true;
  target.replaces_all = target.replaces_all || was_rewritten;
  target.touch();
  return true;
}

void erase_fields(Turn& turn, Target& target, const std::vector<std::string>& names) {
  const Sheet& sheet = target.rows;
  Sheet next{.schema = {.identifier_ids = sheet.schema.identifier_ids}, .key = sheet.key};
  for (std::size_t i = 0; i < sheet.schema.fields.size(); ++i) {
    const Field& field = sheet.schema.fields[i];
    if (const auto part = std::ranges::find(sheet.key, i); part != sheet.key.end()) {
      next.key[part - sheet.key.begin()] = next.schema.fields.size();
    } else if (std::ranges::count(names, field.name) != 0) {
      continue;
    }
    next.schema.fields.push_back(field);
  }
  if (next.schema.fields.size() == sheet.schema.fields.size() || next.schema.fields.empty()) return;
  rewrite(turn, target, target.rows, std::move(next), {});
  target.replaces_all = target.is_urgent = true;
  target.touch();
}

}  // namespace millrace::iceberg::destination
