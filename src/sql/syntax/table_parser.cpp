#include "sql/syntax/table_parser.h"

#include <algorithm>
#include <array>
#include <functional>
#include <initializer_list>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "sql/syntax/job_parser.h"

namespace millrace::sql {
namespace {

constexpr int kUnsignedBigintDigits = 20;

constexpr auto kTypeNames = std::to_array<std::pair<std::string_view, TypeKind>>({
    {"bool boolean", TypeKind::kBoolean},
    {"tinyint smallint mediumint int integer bigint year bit", TypeKind::kInteger},
    {"decimal dec numeric largeint", TypeKind::kDecimal},
    {"float", TypeKind::kFloat},
    {"double real", TypeKind::kDouble},
    {"date", TypeKind::kDate},
    {"time", TypeKind::kTime},
    {"datetime timestamp", TypeKind::kTimestamp},
    {"timestamptz", TypeKind::kTimestampTz},
    {"binary varbinary tinyblob blob mediumblob longblob bytea", TypeKind::kBinary},
    {"json jsonb", TypeKind::kJson},
    {"char character varchar tinytext text mediumtext longtext string enum set uuid",
     TypeKind::kText},
});

bool accept_any_of(TokenCursor& in, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](auto phrase) { return in.accept_unlisted(phrase); });
}

// Sizes, or an enumeration's labels, which count as 0.
std::vector<int> parse_type_arguments(TokenCursor& in) {
  std::vector<int> sizes;
  if (!in.accept_unlisted("(")) return sizes;
  do {
    const auto size = parse_number<int>(in.peek().text);
    if (!size && !in.peek().is_string()) in.fail("a size");
    in.take();
    sizes.push_back(size.value_or(0));
  } while (in.accept(","));
  in.expect(")");
  return sizes;
}

ColumnType parse_column_type(TokenCursor& in) {
  const std::string word = to_lower(in.peek().text);
  const auto* known = std::ranges::find_if(kTypeNames, [&](const auto& entry) {
    return std::ranges::count(split_unquoted(entry.first, ' '), word) != 0;
  });
  if (known == kTypeNames.end()) in.fail("a type, such as BIGINT or TEXT");
  in.take();
  accept_any_of(in, {"PRECISION", "VARYING"});
  const std::vector<int> sizes = parse_type_arguments(in);
  bool is_unsigned = false;
  while (accept_any_of(in, {"UNSIGNED", "ZEROFILL"})) is_unsigned = true;
  if (is_unsigned && word == "bigint") return {TypeKind::kDecimal, kUnsignedBigintDigits};
  if (known->second != TypeKind::kDecimal || sizes.empty()) return {known->second};
  return {TypeKind::kDecimal, sizes[0], sizes.size() > 1 ? sizes[1] : 0};
}

std::string parse_default(TokenCursor& in) {
  if (in.peek().is_string()) return quote(in.take().value(), '\'');
  for (const char* word : {"NULL", "TRUE", "FALSE", "CURRENT_TIMESTAMP"}) {
    if (in.accept_unlisted(word)) return word;
  }
  const std::string sign = in.accept_unlisted("-") ? "-" : "";
  if (!parse_number<double>(in.peek().text)) in.fail("a constant");
  return sign + std::string(in.take().text);
}

// Text is always UTF-8, and compared byte for byte.
bool skip_remark(TokenCursor& in) {
  if (!accept_any_of(in, {"COMMENT", "CHARACTER SET", "CHARSET", "COLLATE", "ENGINE"})) {
    return false;
  }
  in.accept_unlisted("=");
  if (!in.peek().is_name()) in.fail("a name or a string");
  in.take();
  return true;
}

void set_primary_key(CreateTable& table, std::vector<std::string> key) {
  if (!table.key.empty()) {
    throw Error(Reason::kInvalid, "table {} has two primary keys. Write PRIMARY KEY (a, b).",
                table.name.table);
  }
  table.key = std::move(key);
}

void parse_column_definition(TokenCursor& in, CreateTable& table) {
  ColumnDefinition column{in.name("a column name"), parse_column_type(in)};
  while (true) {
    if (in.accept("NOT NULL")) {
      column.nullable = false;
    } else if (in.accept("PRIMARY KEY")) {
      set_primary_key(table, {column.name});
    } else if (in.accept("DEFAULT")) {
      column.default_value = parse_default(in);
    } else if (!in.accept_unlisted("NULL") && !skip_remark(in)) {
      break;
    }
  }
  table.columns.push_back(std::move(column));
}

std::vector<IndexPart> parse_index_parts(TokenCursor& in) {
  std::vector<IndexPart> parts;
  in.expect("(");
  do {
    IndexPart& part = parts.emplace_back(IndexPart{in.name("a column name")});
    part.descending = !in.accept_unlisted("ASC") && in.accept("DESC");
  } while (in.accept(","));
  in.expect(")");
  return parts;
}

void parse_table_element(TokenCursor& in, CreateTable& table) {
  if (in.accept_unlisted("CONSTRAINT") && !in.peek().is("PRIMARY")) in.name("a constraint name");
  if (in.accept("PRIMARY KEY (")) return set_primary_key(table, parse_column_names(in));
  const bool unique = in.accept_unlisted("UNIQUE");
  if (!accept_any_of(in, {"KEY", "INDEX"}) && !unique) return parse_column_definition(in, table);
  CreateIndex index{.table = table.name, .unique = unique};
  if (!in.peek().is("(")) index.name = in.name("an index name");
  index.parts = parse_index_parts(in);
  if (index.name.empty()) {
    index.name =
        table.name.table + '_' + join_each(index.parts, "_", std::mem_fn(&IndexPart::column));
  }
  table.indexes.push_back(std::move(index));
}

}  // namespace

CreateTable parse_create_table(TokenCursor& in) {
  CreateTable table{.if_not_exists = in.accept("IF NOT EXISTS")};
  table.name = in.table_name();
  in.expect("(");
  do {
    parse_table_element(in, table);
  } while (in.accept(","));
  in.expect(")");
  while (in.accept_unlisted("DEFAULT") || skip_remark(in)) {
  }
  return table;
}

DropTable parse_drop_table(TokenCursor& in) {
  const bool if_exists = in.accept("IF EXISTS");
  return {in.table_name(), if_exists};
}

CreateIndex parse_create_index(TokenCursor& in, bool unique) {
  CreateIndex index{.unique = unique, .if_not_exists = in.accept("IF NOT EXISTS")};
  index.name = in.name("an index name");
  in.expect("ON");
  index.table = in.table_name();
  index.parts = parse_index_parts(in);
  return index;
}

DropIndex parse_drop_index(TokenCursor& in) {
  DropIndex index{.if_exists = in.accept("IF EXISTS")};
  index.table = in.table_name();
  index.name = std::exchange(index.table.table, "");
  if (index.table.database.empty() && in.accept("ON")) index.table = in.table_name();
  return index;
}

}  // namespace millrace::sql
