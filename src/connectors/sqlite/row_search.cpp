#include "connectors/sqlite/row_search.h"

#include <algorithm>
#include <array>
#include <limits>

#include "connectors/sqlite/catalog.h"
#include "connectors/sqlite/target_table.h"
#include "core/text.h"
#include "platform/sqlite_rowid.h"
#include "platform/sqlite_types.h"

namespace millrace::embedded {
namespace {

constexpr std::size_t kParametersMax = 32766;  // SQLite's default limit
constexpr std::size_t kPageRowsMax = 1000;
constexpr std::size_t kPageBytesMax = 4 << 20;
constexpr std::size_t kPlainDoubleBytesMax = 400;

bool is_number(TypeKind kind) {
  return kind == TypeKind::kInteger || kind == TypeKind::kDecimal || kind == TypeKind::kFloat ||
         kind == TypeKind::kDouble;
}

bool has_year(TypeKind kind) {
  return kind == TypeKind::kDate || kind == TypeKind::kTimestamp || kind == TypeKind::kTimestampTz;
}

std::string list_sql(const Column& column, const Bound& bound, std::vector<Value>& values) {
  std::size_t count = 0;
  for (const Value& value : bound.among) {
    if (value.view().is_null()) continue;
    values.emplace_back(sqlite::stored_value(column.type.kind, value.view()));
    ++count;
  }
  return fmt::format("({0} COLLATE BINARY IN ({1}) OR {0} IS NULL AND {2:d})", quote(column.name),
                     placeholders(count), count < bound.among.size());
}

std::string range_sql(const Column& column, const Bound& bound, std::vector<Value>& values) {
  const std::string name = quote(column.name);
  // As text, only the years 1 to 9999 are in order. The others lie beyond every bound.
  const bool dated = has_year(column.type.kind);
  const std::string term =
      dated ? fmt::format(
                  "CASE WHEN {0} GLOB '* BC' OR {0} = '-infinity' THEN '' "
                  "WHEN {0} GLOB '[0-9][0-9][0-9][0-9][0-9]*' THEN 'infinity' ELSE {0} END",
                  name)
            : name;
  std::string sql = name + " IS NOT NULL";
  const auto limit = [&](const std::optional<Value>& end, std::string_view comparison) {
    if (!end) return;
    sql += fmt::format(" AND {} {} ?", term, comparison);
    values.emplace_back(sqlite::stored_value(column.type.kind, end->view()));
  };
  limit(bound.from, ">=");
  limit(bound.to, "<");
  return bound.takes_null ? fmt::format("({} OR {} IS NULL)", sql, name) : sql;
}

bool can_compare(const Column& column, const Bound& bound) {
  const TypeKind kind = column.type.kind;
  if (!bound.among.empty()) {
    return !column.own_type || std::ranges::all_of(bound.among, [](const Value& value) {
      return value.view().is_null() || value.view().kind() == ValueKind::kText;
    });
  }
  if (column.own_type) return false;
  const auto is_text = [&](const std::optional<Value>& end) {
    return end && sqlite::stored_value(kind, end->view()).is_string();
  };
  return has_year(kind) || (is_number(kind) && !is_text(bound.from) && !is_text(bound.to));
}

// Appends a stored value in the form in which it travels.
void append_unstored(RowBatch& rows, TypeKind kind, ValueView stored) {
  if (kind == TypeKind::kDecimal && stored.kind() == ValueKind::kInteger) {
    rows.append(ValueView::text(std::to_string(stored.as_integer())));
  } else if (kind == TypeKind::kDecimal && stored.kind() == ValueKind::kReal) {
    std::array<char, kPlainDoubleBytesMax> digits{};
    const auto printed =
        std::to_chars(digits.begin(), digits.end(), stored.as_real(), std::chars_format::fixed);
    rows.append(ValueView::text({digits.data(), printed.ptr}));
  } else if ((kind == TypeKind::kFloat || kind == TypeKind::kDouble) &&
             stored == ValueView::text("NaN")) {
    rows.append(ValueView::real(std::numeric_limits<double>::quiet_NaN()));
  } else {
    rows.append(stored);
  }
}

// The condition that `pattern` sets, for which this makes sure of an index.
RowCondition indexed_match(sqlite::Connection& connection, const std::string& name,
                           const TableSchema& schema, RowView pattern) {
  RowCondition match{.sql = "1"};
  std::vector<std::string> terms;
  for (std::size_t i = 0; i < schema.columns.size(); ++i) {
    if (pattern[i].is_absent()) continue;
    const Column& column = schema.columns[i];
    const auto folded = [&](const std::string& term) {
      return column.type.kind == TypeKind::kText ? fmt::format("lower(rtrim({}))", term) : term;
    };
    terms.push_back(folded(quote(column.name)));
    match.sql += fmt::format(" AND {} IS {}", terms.back(), folded("?"));
    match.values.emplace_back(sqlite::stored_value(column.type.kind, pattern[i]));
  }
  if (!terms.empty()) ensure_index(connection, name, "match", join(terms));
  return match;
}

// What orders the pages: the rowid, or the key in a table that has none to be named.
struct PageOrder {
  std::string terms;
  int width = 1;
};

PageOrder page_order(Database::Turn& turn, const std::string& name, const TableSchema& schema) {
  std::string rowid = sqlite::rowid_name(schema.columns);
  if (!rowid.empty() && sqlite::has_rowid(turn.connection(), name)) return {std::move(rowid)};
  return {key_list(schema), static_cast<int>(schema.key.size())};
}

Key leading_values(const sqlite::Statement& row, int width) {
  Key values(width);
  for (int i = 0; i < width; ++i) values[i] = Value(row.column(i));
  return values;
}

void bind_all(sqlite::Statement& statement, int& parameter, const std::vector<Value>& values) {
  for (const Value& value : values) statement.bind(++parameter, value.view());
}

}  // namespace

void RowCondition::run(sqlite::Connection& connection, const std::string& head,
                       std::string_view tail) const {
  auto statement = connection.prepare(fmt::format("{} WHERE {}{}", head, sql, tail));
  int parameter = 0;
  bind_all(statement, parameter, values);
  statement.run();
}

bool holds_impossible_date(sqlite::Connection& connection, const std::string& name,
                           const Column& column) {
  return connection.query_integer(
             fmt::format("SELECT 1 FROM {0} WHERE {1} GLOB '[0-9][0-9][0-9][0-9]-*' AND {1} NOT "
                         "GLOB '0000-00-00*' "
                         "AND {1} NOT GLOB '* BC' AND date(substr({1}, 1, 10), '+0 days') IS NOT "
                         "substr({1}, 1, 10) LIMIT 1",
                         quote(name), quote(column.name))) != 0;
}

std::optional<RowCondition> condition_for(sqlite::Connection& connection, const std::string& name,
                                          const TableSchema& schema,
                                          const std::vector<Bound>& bounds) {
  if (bounds.empty()) return std::nullopt;
  RowCondition condition{.sql = "1"};
  for (const Bound& bound : bounds) {
    const std::optional<std::size_t> index = schema.find_column(bound.column);
    if (!index) return std::nullopt;
    const Column& column = schema.columns[*index];
    // MySQL may file an impossible date elsewhere than its text would sort.
    if (!can_compare(column, bound) ||
        (column.type.kind == TypeKind::kDecimal && holds_text(connection, name, column.name)) ||
        (has_year(column.type.kind) && holds_impossible_date(connection, name, column))) {
      return std::nullopt;
    }
    condition.sql += " AND ";
    condition.sql += bound.among.empty() ? range_sql(column, bound, condition.values)
                                         : list_sql(column, bound, condition.values);
  }
  if (condition.values.size() > kParametersMax) return std::nullopt;
  return condition;
}

void find_matching_rows(Database::Turn& turn, const std::string& name, const TableSchema& schema,
                        RowView pattern, const std::function<void(const RowBatch&)>& take) {
  const RowCondition match = indexed_match(turn.connection(), name, schema, pattern);
  const PageOrder order = page_order(turn, name, schema);
  const std::string source = fmt::format("FROM {} WHERE {}", quote(name), match.sql);

  // Rows that `take` adds lie beyond the last match, and are not passed on.
  std::vector<std::string> backwards(order.width);
  for (int i = 0; i < order.width; ++i) backwards[i] = fmt::format("{} DESC", i + 1);
  sqlite::Statement& highest = turn.cached(
      fmt::format("SELECT {} {} ORDER BY {} LIMIT 1", order.terms, source, join(backwards)));
  int parameter = 0;
  bind_all(highest, parameter, match.values);
  if (!highest.step()) return;
  const Key last = leading_values(highest, order.width);
  highest.reset();

  const std::string marks = placeholders(order.width);
  RowBatch rows(schema.columns.size());
  for (Key reached; reached != last; rows.clear()) {
    sqlite::Statement& page = turn.cached(fmt::format(
        "SELECT {0}, {1} {2} AND ({0}) <= ({3}){4} ORDER BY {0}", order.terms, column_list(schema),
        source, marks, reached.empty() ? "" : fmt::format(" AND ({}) > ({})", order.terms, marks)));
    const Key start = reached;
    parameter = 0;
    bind_all(page, parameter, match.values);
    bind_all(page, parameter, last);
    bind_all(page, parameter, start);
    while (rows.size() < kPageRowsMax && rows.memory_bytes() < kPageBytesMax && page.step()) {
      reached = leading_values(page, order.width);
      int index = order.width;
      for (const Column& column : schema.columns) {
        append_unstored(rows, column.type.kind, page.column(index++));
      }
    }
    page.reset();
    if (rows.empty()) return;
    take(rows);
  }
}

}  // namespace millrace::embedded
