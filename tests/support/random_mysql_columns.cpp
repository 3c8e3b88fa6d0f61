#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.h"
#include "support/mysql_installation.h"
#include "support/pattern.h"
#include "support/random_values.h"

// The expressions need an empty sql_mode, under which the server takes zero dates, and replaces
// what a character set cannot hold.
namespace millrace::harness {
namespace {

using RandomColumns = std::vector<RandomColumn>;

std::string in_quotes(const std::string& text) { return "'" + text + "'"; }
std::string binary_literal(const std::string& bytes) { return "x'" + to_hex(bytes) + "'"; }
std::string text_literal(const std::string& text) { return "_utf8mb4 " + binary_literal(text); }

void add_numbers(RandomColumns& columns, RandomValues& r) {
  const auto widths = std::to_array<std::pair<std::string, int>>(
      {{"tinyint", 8}, {"smallint", 16}, {"mediumint", 24}, {"int", 32}, {"bigint", 64}});
  for (const auto& [type, width] : widths) {
    const int bits = width;
    columns.push_back({type, [&r, bits] { return r.signed_integer(bits); }});
    columns.push_back({type + " unsigned", [&r, bits] { return r.unsigned_integer(bits); }});
  }
  for (const int bits : {1, 8, r.between(2, 63), 64}) {
    columns.push_back(
        {fmt::format("bit({})", bits), [&r, bits] { return r.unsigned_integer(bits); }});
  }
  for (const int precision : {1, 9, 15, 19, 30, r.between(1, 65), 65}) {
    for (const int scale : {0, r.between(1, std::min(precision, 30))}) {
      columns.push_back({fmt::format("decimal({},{})", precision, scale),
                         [=, &r] { return r.decimal(precision, scale); }});
    }
  }
  columns.insert(columns.end(),
                 {
                     {"tinyint(1)", [&r] { return r.signed_integer(8); }},
                     {"int(8) zerofill", [&r] { return r.unsigned_integer(32); }},
                     {"decimal(30,4) zerofill", [&r] { return "ABS(" + r.decimal(30, 4) + ")"; }},
                     {"float", [&r] { return r.real32(); }},
                     {"double", [&r] { return r.real64(); }},
                     {"float(9,3)", [&r] { return r.decimal(9, 3); }},
                     {"double(20,5)", [&r] { return r.decimal(20, 5); }},
                 });
}

void add_times(RandomColumns& columns, RandomValues& r, bool odd) {
  // What is out of range, if only by rounding or by its time zone, becomes a zero date.
  const auto date = [&r, odd] {
    if (!odd) return r.date(1, 9998);
    return r.one_in(6) ? r.pick({"0000-00-00", "2021-00-00", "2021-07-00"}) : r.date(0, 9999);
  };
  const auto at_some_time = [&r](const std::string& day) {
    return in_quotes(day + " " + r.clock());
  };
  columns.push_back(
      {"year", [&r] { return r.one_in(8) ? "0" : std::to_string(r.between(1901, 2155)); }});
  columns.push_back({"date", [=] { return in_quotes(date()); }});
  for (int digits = 0; digits <= 6; ++digits) {
    columns.push_back({fmt::format("datetime({})", digits), [=] { return at_some_time(date()); }});
    columns.push_back({fmt::format("timestamp({}) NULL", digits), [=, &r] {
                         if (!odd) return at_some_time(r.date(1971, 2037));
                         return r.one_in(8) ? "0" : at_some_time(r.date(1970, 2038));
                       }});
    columns.push_back({fmt::format("time({})", digits), [&r] {
                         const std::string sign = r.pick({"", "-"});
                         return in_quotes(sign + (r.one_in(4) ? r.pick({"838:59:59", "00:00:00.5",
                                                                        "00:00:00.000001"})
                                                              : r.clock(838)));
                       }});
  }
}

// The log gives a length in one to four bytes, depending on the column's width.
void add_strings(RandomColumns& columns, RandomValues& r, bool odd) {
  const auto binary = std::to_array<std::pair<std::string, int>>({{"binary(6)", 6},
                                                                  {"binary(255)", 255},
                                                                  {"varbinary(255)", 255},
                                                                  {"varbinary(256)", 256},
                                                                  {"tinyblob", 255},
                                                                  {"blob", 300},
                                                                  {"mediumblob", 300},
                                                                  {"longblob", 300}});
  for (const auto& [type, most] : binary) {
    columns.push_back({type, [&r, size = most] { return binary_literal(r.bytes(0, size)); }});
  }
  const auto text = std::to_array<std::pair<std::string, int>>({{"char(6)", 6},
                                                                {"char(255)", 255},
                                                                {"varchar(63)", 63},
                                                                {"varchar(64)", 64},
                                                                {"tinytext", 60},
                                                                {"text", 300},
                                                                {"mediumtext", 300},
                                                                {"longtext", 300}});
  for (const auto& [type, most] : text) {
    columns.push_back({type, [&r, odd, size = most] {
                         return text_literal(odd && r.one_in(10) ? std::string("a\0b", 3)
                                                                 : r.text(size));
                       }});
  }
}

void add_choices(RandomColumns& columns, RandomValues& r) {
  const auto labels = [](int count) {
    std::string list = R"('thé','it''s','a\\b','(x)','2')";
    for (int i = 5; i < count; ++i) list += fmt::format(",'v{}'", i);
    return list;
  };
  for (const int count : {5, 300}) {
    columns.push_back({"enum(" + labels(count) + ")",
                       [&r, count] { return std::to_string(r.between(0, count)); }});
  }
  for (const int count : {5, 9, 17, 33, 64}) {
    columns.push_back({"set(" + labels(count) + ") CHARACTER SET latin1",
                       [&r, count] { return r.unsigned_integer(count); }});
  }
}

// Converted text finds the common characters, and raw bytes the odd corners of the set.
void add_character_sets(RandomColumns& columns, RandomValues& r, SqlClient& server, bool odd) {
  const auto raw = [&r, odd](int width) {
    std::string bytes = r.bytes(1, width);
    if (!odd) std::ranges::replace(bytes, '\0', '0');
    return binary_literal(bytes);
  };
  for (const Row& row : server.run(
           "SELECT character_set_name, maxlen FROM information_schema.character_sets ORDER BY 1")) {
    const std::string name = row[0].value();
    const int width = std::stoi(row[1].value());
    const bool unicode = matches_part(name, "^(utf|ucs)");
    const auto piece = [=, &r] {
      const std::string source = unicode || r.one_in(3) ? text_literal(r.text(4)) : raw(width);
      return fmt::format("CONVERT({} USING {})", source, name);
    };
    for (const char* type : {"char(40)", r.one_in(2) ? "varchar(100)" : "text"}) {
      columns.push_back({fmt::format("{} CHARACTER SET {}", type, name), [=, &r] {
                           return "CONCAT_WS('', " + r.several(1, 10, ", ", piece) + ")";
                         }});
    }
  }
}

void add_geometry(RandomColumns& columns, RandomValues& r) {
  const auto point = [&r] { return r.several(2, 2, " ", [&r] { return r.decimal(9, 6); }); };
  const auto line = [=, &r] { return "(" + r.several(2, 6, ",", point) + ")"; };
  const auto polygon = [=, &r] {
    const std::string start = point();
    return fmt::format("(({0},{1},{0}))", start, r.several(2, 5, ",", point));
  };
  const RandomColumns shapes = {
      {"point", [=] { return "(" + point() + ")"; }},
      {"linestring", line},
      {"polygon", polygon},
      {"multipoint", line},
      {"multilinestring", [=, &r] { return "(" + r.several(1, 3, ",", line) + ")"; }},
      {"multipolygon", [=, &r] { return "(" + r.several(1, 3, ",", polygon) + ")"; }},
      {"geometrycollection", [=] { return "(point(1 2),linestring" + line() + ")"; }},
  };
  for (const RandomColumn& shape : shapes) {
    columns.push_back(
        {shape.type, [=] { return "ST_GeomFromText('" + shape.type + shape.expression() + "')"; }});
  }
  columns.push_back(
      {"geometry", [=] { return "ST_GeomFromText('polygon" + polygon() + "', 3857)"; }});
}

// MySQL's binary JSON widens its offsets above 64 kB, and can hold values of other SQL types.
void add_json(RandomColumns& columns, RandomValues& r) {
  const auto document = [&r] { return "JSON_EXTRACT(" + text_literal(r.json(4)) + ", '$')"; };
  const auto typed = [&r] {
    return r.pick({"CAST(" + r.decimal(30, 10) + " AS DECIMAL(30,10))",
                   "CAST('" + r.date(1, 9999) + "' AS DATE)",
                   "CAST('2024-02-29 " + r.clock() + "' AS DATETIME(6))",
                   "CAST('-" + r.clock(837) + "' AS TIME(6))",
                   testing_mariadb() ? "0" : binary_literal(r.bytes(0, 70))});
  };
  columns.push_back({"json", [&r] { return text_literal(r.json(4)); }});
  columns.push_back(
      {"json", [=, &r] { return "JSON_ARRAY(" + r.several(1, 4, ", ", typed) + ")"; }});
  columns.push_back({"json", [=, &r] {
                       const int padding = r.one_in(4) ? 70'000 : 200;
                       return fmt::format(
                           "JSON_OBJECT('pad', REPEAT('x', {0}), 'n', -70000, 'list', "
                           "JSON_ARRAY(70000, REPEAT('y', {0}), {1}))",
                           padding, document());
                     }});
}

}  // namespace

std::vector<RandomColumn> random_mysql_columns(RandomValues& random, SqlClient& server,
                                               MysqlOddities oddities) {
  const bool odd = oddities == MysqlOddities::kIncluded;
  RandomColumns columns;
  add_numbers(columns, random);
  add_times(columns, random, odd);
  add_strings(columns, random, odd);
  add_choices(columns, random);
  add_character_sets(columns, random, server, odd);
  add_geometry(columns, random);
  add_json(columns, random);
  if (testing_mariadb()) {
    columns.push_back({"uuid", [&random] { return in_quotes(random.uuid()); }});
    columns.push_back({"inet4", [&random] { return in_quotes(random.ipv4()); }});
    columns.push_back({"inet6", [&random] { return in_quotes(random.ipv6()); }});
  }
  if (mysql_meets({"mysql", "9"})) {
    columns.push_back({"vector(4)", [&random] {
                         return "TO_VECTOR('[" + random.several(1, 4, ",", [&random] {
                           return random.signed_integer(16);
                         }) + "]')";
                       }});
  }
  return columns;
}

}  // namespace millrace::harness
