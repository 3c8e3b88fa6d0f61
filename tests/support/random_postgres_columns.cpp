#include <fmt/core.h>

#include "core/text.h"
#include "support/random_values.h"

namespace millrace::harness {
namespace {

// Each `expression` here gives a value's input text, which is quoted afterwards.
std::vector<RandomColumn> postgres_inputs(RandomValues& r) {
  const auto or_special = [&r](const std::string& number) {
    return r.one_in(6) ? r.pick({"NaN", "Infinity", "-Infinity", "-0"}) : number;
  };
  const auto moment = [&r](const std::string& time) {
    if (r.one_in(8)) return r.pick({"infinity", "-infinity"});
    return r.one_in(6) ? r.date(1, 4700) + time + " BC"
                       : r.date(1, r.one_in(6) ? 290000 : 2100) + time;
  };
  const auto zoned_clock = [&r] {
    const std::string clock = r.clock();
    return clock + r.pick({"+00", "-15:59", "+05:45", "+01:02:03"});
  };
  const auto bits = [&r](int fewest, int most) {
    return r.several(fewest, most, "", [&r] { return r.pick({"0", "1"}); });
  };
  const auto reals = [&r](int count) {
    return r.several(count, count, ",", [&r] { return r.decimal(12, 6); });
  };
  return {
      {"bool",
       [&r] {
         return r.pick({"t", "f"});
       }},
      {"int2", [&r] { return r.signed_integer(16); }},
      {"int4", [&r] { return r.signed_integer(32); }},
      {"int8", [&r] { return r.signed_integer(64); }},
      {"oid", [&r] { return r.unsigned_integer(32); }},
      {"numeric", [=, &r] { return or_special(r.decimal(80, 40)); }},
      {"numeric(15,4)", [&r] { return r.decimal(15, 4); }},
      {"numeric(19,0)", [&r] { return r.decimal(19, 0); }},
      {"money", [&r] { return r.decimal(16, 2); }},
      {"float4", [=, &r] { return or_special(r.real32()); }},
      {"float8", [=, &r] { return or_special(r.real64()); }},
      {"text", [&r] { return r.text(r.one_in(10) ? 5000 : 30); }},
      {"varchar(20)", [&r] { return r.text(20); }},
      {"char(8)", [&r] { return r.text(8); }},
      {"name", [&r] { return r.text(12); }},
      {"bytea", [&r] { return "\\x" + to_hex(r.bytes(0, 40)); }},
      {"date", [=] { return moment(""); }},
      {"timestamp", [=, &r] { return moment(" " + r.clock()); }},
      {"timestamptz", [=] { return moment(" " + zoned_clock()); }},
      {"time", [&r] { return r.clock(); }},
      {"timetz", zoned_clock},
      {"interval",
       [&r] {
         return join({r.signed_integer(20), "months", r.signed_integer(24), "days", r.clock(9999)},
                     " ");
       }},
      {"uuid", [&r] { return r.uuid(); }},
      {"json", [&r] { return r.json(3); }},
      {"jsonb", [&r] { return r.json(3); }},
      {"inet", [&r] { return r.one_in(2) ? r.ipv6() : r.ipv4() + "/24"; }},
      {"cidr", [&r] { return r.ipv6(); }},
      {"macaddr", [&r] { return to_hex(r.bytes(6, 6)); }},
      {"bit(9)", [=] { return bits(9, 9); }},
      {"varbit", [=] { return bits(0, 70); }},
      {"point", [=] { return reals(2); }},
      {"box", [=] { return reals(4); }},
      {"circle", [=] { return reals(2) + ",1.5"; }},
      {"polygon", [=] { return reals(6); }},
      {"pg_lsn", [&r] { return r.several(2, 2, "/", [&r] { return to_hex(r.bytes(1, 4)); }); }},
      {"tsvector", [&r] { return r.several(0, 4, " ", [&r] { return to_hex(r.bytes(1, 4)); }); }},
      {"int8range", [&r] { return r.one_in(5) ? "empty" : "[" + r.signed_integer(64) + ",)"; }},
      {"tstzrange", [&r] { return "(," + r.date(1, 9999) + "]"; }},
      {"mood",
       [&r] {
         return r.pick({"", "so so", "très bien"});
       }},
      {"amount", [&r] { return r.decimal(30, 5); }},
      {"pair", [=] { return "(" + reals(2) + ")"; }},
  };
}

}  // namespace

std::vector<RandomColumn> random_postgres_columns(RandomValues& random, SqlClient& server) {
  server.run(
      "CREATE TYPE mood AS ENUM ('', 'so so', 'très bien'); CREATE DOMAIN amount AS numeric(30,5);"
      "CREATE TYPE pair AS (a float8, b numeric)");
  std::vector<RandomColumn> columns;
  for (const RandomColumn& input : postgres_inputs(random)) {
    const auto literal = [input] { return quote(input.expression(), '\'') + "::" + input.type; };
    const auto element = [&random, literal] { return random.one_in(8) ? "NULL" : literal(); };
    columns.push_back({input.type, literal});
    columns.push_back(
        {input.type + "[]", [&random, element, type = input.type] {
           const bool square = random.one_in(4);
           const auto line = [&] { return "[" + random.several(2, 2, ",", element) + "]"; };
           return fmt::format(
               "ARRAY[{}]::{}[]",
               square ? random.several(2, 2, ",", line) : random.several(0, 3, ",", element), type);
         }});
  }
  return columns;
}

}  // namespace millrace::harness
